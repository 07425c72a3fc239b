"""The lines of the scorecard: one for each axis, engine and arm."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_memeval.cases.result import SUT_ARM, ProbeIdentity, Result
from pytest_memeval.report.envelope.grouping import axis_order, cluster_of, grouped, pool_of
from pytest_memeval.report.envelope.report import AxisFigure
from pytest_memeval.report.statistics.metrics import (
    PASS_RATE,
    SCORED,
    at_most,
    clusters_of,
    mean,
    rounded,
    tally,
    values_of,
)


def axis_figures(
    probes: Sequence[ProbeIdentity], baseline: Mapping[tuple[str, str], str]
) -> Iterator[AxisFigure]:
    for pool in grouped(probes, lambda probe: pool_of(probe.suite)).values():
        suites = list(dict.fromkeys(probe.suite for probe in pool))
        for (engine, arm), on_arm in grouped(pool, lambda p: (p.engine, p.arm)).items():
            axes = grouped(sorted(on_arm, key=cluster_of), lambda probe: probe.axis)
            for axis in sorted(axes, key=axis_order):
                results = [probe for probe in axes[axis] if isinstance(probe, Result)]
                column = values_of(results, PASS_RATE)
                scored = [r for r, value in zip(results, column, strict=True) if value is not None]
                values = [value for value in column if value is not None]
                yield AxisFigure(
                    suites=suites,
                    engine=engine,
                    arm=arm,
                    axis=axis,
                    pass_rate=mean(values),
                    at_most=at_most(scored),
                    interval=rounded(clusters_of(scored).interval(values)),
                    baseline=_recorded_rate(axes[axis], baseline) if arm == SUT_ARM else None,
                    counts=tally(axes[axis]),
                )


def _recorded_rate(
    probes: Sequence[ProbeIdentity], baseline: Mapping[tuple[str, str], str]
) -> float | None:
    outcomes = [baseline.get(key) for key in {(probe.engine, probe.id) for probe in probes}]
    return mean([SCORED[outcome] for outcome in outcomes if outcome in SCORED])
