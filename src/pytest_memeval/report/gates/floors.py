"""Floors: the `fail_under` setting."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from math import fsum

from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import LEAK_RATE, SUT_ARM, Result
from pytest_memeval.cases.suite import Suite
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.grouping import grouped, pool_of
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.gates.ceilings import FIGURES
from pytest_memeval.report.statistics.metrics import (
    ANSWER_PREFIX,
    PASS_RATE,
    RETRIEVAL_METRIC,
    metric_names,
    values_of,
)
from pytest_memeval.scoring.formula import CUTOFFS
from pytest_memeval.settings.model import Settings
from pytest_memeval.text import plural

# A mean that equals its floor must not miss it by the rounding of a sum.
_ROUNDING = 1e-12


def check_floors(settings: Settings, suites: Sequence[Suite]) -> None:
    for key, floor in settings.fail_under.items():
        if problem := _problem(key, floor, settings, suites):
            raise InputError(f"--memeval-fail-under={key}={floor:g}: {problem}")


def _split(key: str) -> tuple[str, str]:
    """[SUITE:]NAME"""
    suite, _, name = key.strip().lower().rpartition(":")
    return suite, name.replace("-", "_")


def _problem(key: str, floor: float, settings: Settings, suites: Sequence[Suite]) -> str | None:
    only, name = _split(key)
    names = {suite.name for suite in suites} | set(RESERVED_SUITES)
    if only and only not in names:
        return f"this run has no suite {only!r}. {suggest(only, names)}"
    if name in FIGURES:
        return f"less is better here, so set a ceiling: --memeval-fail-over={key}={floor:g}."
    if name == LEAK_RATE:
        return "less is better here, and a leak already fails its probe."
    if ".stale_first@" in name:
        return f"less is better here. Set a floor for {name.replace('stale', 'current')}."
    if not 0 <= floor <= 1:
        return "a floor is a share from 0 to 1, such as 0.9."
    suites = [suite for suite in suites if only in ("", suite.name)]
    known = {*AXES, PASS_RATE, *(suite.headline for suite in suites)}
    known.update(own for suite in suites for own in suite.protocols if own.isidentifier())
    if name in known or (name.startswith(ANSWER_PREFIX) and settings.answer.mode != "none"):
        return None
    if name.startswith(ANSWER_PREFIX):
        return "this run gives no answers. Set `mode` under [answer]."
    if match := RETRIEVAL_METRIC.fullmatch(name):
        deepest = max((suite.top_k for suite in suites if suite.kind == "benchmark"), default=0)
        if not deepest:
            return "only a public benchmark has retrieval metrics. Add --memeval-suite."
        if (k := int(match["k"])) > deepest:
            return f"top-k is {deepest}. Raise --memeval-top-k."
        # An official profile may have further depths.
        known_depth = k in CUTOFFS or any(suite.top_k == k for suite in suites)
        if known_depth or settings.profile == "official":
            return None
        return f"K must be top-k or one of {', '.join(map(str, CUTOFFS))}."
    # Which other metrics a suite has shows only once it has run.
    if "." in name:
        return None
    return f"{name!r} is no axis or metric. {suggest(name, known)}"


def floor_gates(report: Report, key: str, floor: float) -> Iterator[Gate]:
    """One for each engine under test, and each pool of suites that has the axis or metric."""
    only, name = _split(key)
    metric = PASS_RATE if name in AXES else name
    tested = [probe for probe in report.probes if probe.arm == SUT_ARM]
    if not tested:
        yield _nothing_measured(key, None, None, "no probe ran")
    for engine, results in grouped(tested, lambda result: result.engine).items():
        results = [r for r in results if only in ("", r.suite)]
        if name in AXES:
            results = [result for result in results if result.axis == name]
        pools = grouped(results, lambda result: pool_of(result.suite)).values()
        having = [p for p in pools if metric == PASS_RATE or any(metric in r.scores for r in p)]
        for pool in having:
            yield _gate(key, metric, floor, pool)
        if not having:
            near = get_close_matches(name, metric_names(results), n=1) if metric == name else []
            hint = "".join(f" (the nearest is {other})" for other in near)
            yield _nothing_measured(key, None, engine, f"no probe that ran measures {name}{hint}")


def _gate(key: str, metric: str, floor: float, results: Sequence[Result]) -> Gate:
    suite, engine = "+".join(dict.fromkeys(r.suite for r in results)), results[0].engine
    if skipped := sum(result.skipped for result in results if result.suite not in RESERVED_SUITES):
        why = f"pytest skipped {skipped:,} of its {plural(len(results), 'probe')}"
        return _nothing_measured(key, suite, engine, why)
    values = [value for value in values_of(results, metric) if value is not None]
    if not values:
        why = f"too few of its {plural(len(results), 'probe')} could be scored"
        return _nothing_measured(key, suite, engine, why)
    value = fsum(values) / len(values)
    met = value >= floor - _ROUNDING
    # Enough digits that the figure on screen never seems to contradict the verdict.
    digits = next((n for n in range(3, 13) if (round(value, n) >= floor) == met), 13)
    counted = plural(len(values), "probe")
    if len(values) < len(results):
        counted = f"{len(values):,} of {plural(len(results), 'probe')} scored"
    return Gate(
        kind="floor",
        name=key,
        suite=suite,
        engine=engine,
        status="passed" if met else "failed",
        message=f"{value:.{digits}f} {'meets' if met else 'is under'} the floor of {floor:.12g} "
        f"({counted}).",
    )


def _nothing_measured(key: str, suite: str | None, engine: str | None, why: str) -> Gate:
    return Gate(
        kind="floor",
        name=key,
        suite=suite,
        engine=engine,
        status="failed",
        message=f"Nothing to measure: {why}.",
    )
