"""The scorecard's tables of outcomes: by axis, and for a benchmark by question type."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_memeval.report.envelope.report import AxisFigure, Counts, Interval, Tally
from pytest_memeval.report.render.arms import Arm
from pytest_memeval.report.render.blocks import NO_AXIS, Grid, count, share, span
from pytest_memeval.report.statistics.metrics import PASS_RATE

_ALWAYS = {"passed": "pass", "failed": "fail"}
_IF_ANY = {
    "undecided": "undecided",
    "errored": "error",
    "unsupported": "skip",
    "not_run": "not run",
}


@dataclass(frozen=True)
class _Line:
    name: str
    counts: Tally
    rate: float | None
    at_most: float | None
    interval: Interval | None
    controls: Sequence[float | None]
    # Only an axis has one.
    baseline: str = ""


def outcome_grids(arm: Arm, controls: Sequence[Arm]) -> Iterator[Grid]:
    suite = arm.suites[0]
    axes = [_axis_line(row, controls) for row in arm.axes.values()]
    named = [line for line, axis in zip(axes, arm.axes, strict=True) if axis]
    totals = [
        _slice_line(f"all of {s.name}" if arm.suites[1:] else "all", total, arm, controls)
        for s in arm.suites
        if (total := arm.counts(s.name))
    ]
    types = [
        _slice_line(part[1], counts, arm, controls)
        for part in arm.question_types(suite)
        if (counts := arm.counts(suite.name, part))
    ]
    if suite.stratum and types:
        yield _grid(suite.stratum.replace("_", " "), [*types, *totals], controls)
        if named:
            yield _grid("axis", named, controls)
    elif len(axes) == len(totals) == 1:
        yield _grid("axis", named or totals, controls)
    else:
        yield _grid("axis", [*axes, *totals], controls)


def _axis_line(row: AxisFigure, controls: Sequence[Arm]) -> _Line:
    beside = [control.axes.get(row.axis) for control in controls]
    rates = [other.pass_rate if other else None for other in beside]
    name = row.axis or NO_AXIS
    return _Line(
        name, row.counts, row.pass_rate, row.at_most, row.interval, rates, share(row.baseline)
    )


def _slice_line(name: str, counts: Counts, arm: Arm, controls: Sequence[Arm]) -> _Line:
    place = counts.suite, PASS_RATE, next(iter(counts.slice.items()), None)
    row = arm.metric(*place)
    rates = [control.value(*place) for control in controls]
    if row is None:
        return _Line(name, counts, None, None, None, rates)
    return _Line(name, counts, row.value, row.at_most, row.interval, rates)


def _grid(title: str, lines: Sequence[_Line], controls: Sequence[Arm]) -> Grid:
    occurring = {k: v for k, v in _IF_ANY.items() if any(getattr(x.counts, k) for x in lines)}
    columns = _ALWAYS | occurring
    recorded = any(line.baseline not in ("", share(None)) for line in lines)
    rows = [
        [
            line.name,
            *(count(getattr(line.counts, column)) for column in columns),
            share(line.rate) + (f" to {share(line.at_most)}" if line.at_most else ""),
            span(line.interval),
            *([line.baseline] if recorded else []),
            *map(share, line.controls),
        ]
        for line in lines
    ]
    header = [title, *columns.values(), "rate", "95% CI", *(["baseline"] if recorded else [])]
    return Grid([*header, *(control.name for control in controls)], rows)
