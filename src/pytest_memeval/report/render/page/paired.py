"""Each engine's results, lined up with those of the first report or of its baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_memeval.cases.result import UNMET
from pytest_memeval.report.envelope.grouping import axis_order, grouped, pool_of
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.changes import other_changes
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.report.statistics.comparison import Change, change_in, compare_reports
from pytest_memeval.report.statistics.metrics import PASS_RATE, SCORED
from pytest_memeval.report.statistics.pairing import Pair, incomparable, pair_results

# In the order in which they are shown.
FLIPS = ("errored", "regressed", "undecided", "newly_passing", "newly_unsupported")


@dataclass(frozen=True)
class Line:
    # None for all of them.
    axis: str | None
    change: Change
    # The result of the comparison's test. A baseline has none.
    status: str | None = None


@dataclass(frozen=True, kw_only=True)
class Paired:
    # None for a baseline, which holds outcomes and no replies.
    earlier: Series | None
    later: Series
    pairs: Sequence[Pair]
    lines: Sequence[Line]
    flips: Mapping[str, Sequence[Pair]]
    others: Sequence[Change] = ()
    # How many probes have no partner: later ones, and earlier ones.
    new: int
    dropped: int = 0


def pair_series(reports: Mapping[str, Report], series: Sequence[Series]) -> list[Paired]:
    first, *later = reports.values()
    tested = {(id(s.arm.report), s.pool, s.arm.engine): s for s in series if s.arm.tested}
    found = [paired for report in later for paired in _with_report(first, report, tested)]
    last = [one for one in tested.values() if one.arm.report is [first, *later][-1]]
    return found or [paired for one in last if (paired := _with_baseline(one))]


def _with_report(
    first: Report, report: Report, tested: Mapping[tuple[int, str, str], Series]
) -> Iterator[Paired]:
    if any(incomparable(first, report)):
        return
    for comparison in compare_reports(first, report):
        pairing, pool = comparison.pairing, pool_of(comparison.pairing.suite.name)
        earlier = tested.get((id(first), pool, pairing.earlier_engine or ""))
        later = tested.get((id(report), pool, pairing.engine))
        if not (pairing.pairs and earlier and later):
            continue
        # With several runs a probe flips on balance, and one of its runs stands for it.
        shown = {(_flip(pair), pair[1].id): pair for pair in reversed(pairing.pairs)}
        flips = comparison.flips()
        yield Paired(
            earlier=earlier,
            later=later,
            pairs=pairing.pairs,
            lines=[Line(t.axis, t.change, t.finding.status) for t in comparison.tests],
            flips={k: [shown[k, id] for id in flips[k]] for k in FLIPS if k in flips},
            others=list(other_changes(pairing, everything=False)),
            new=len(pairing.unpaired),
            dropped=len({result.id for result in pairing.dropped}),
        )


def _with_baseline(series: Series) -> Paired | None:
    probes = series.arm.probes
    recorded = [p.model_copy(update={"outcome": p.recorded}) for p in probes if p.recorded]
    if not (pairs := pair_results(recorded, probes)):
        return None
    axes = grouped((pair for pair in pairs if pair[1].axis), lambda pair: pair[1].axis)
    parts = {None: pairs} | {axis: axes[axis] for axis in sorted(axes, key=axis_order)}
    changes = {axis: change_in(part, PASS_RATE) for axis, part in parts.items()}
    # Its gate holds each run to its own entry, so no flip makes up for another.
    flips = grouped(pairs, _flip)
    return Paired(
        earlier=None,
        later=series,
        pairs=pairs,
        lines=[Line(axis, change) for axis, change in changes.items() if change],
        flips={kind: flips[kind] for kind in FLIPS if kind in flips},
        new=len({probe.id for probe in probes if not probe.recorded}),
    )


def _flip(pair: Pair) -> str | None:
    before, after = (result.outcome for result in pair)
    if after == "errored":
        return "errored"
    if before == "passed" and after in UNMET:
        return "regressed" if after == "failed" else "undecided"
    if before in SCORED and after == "unsupported":
        return "newly_unsupported"
    return "newly_passing" if after == "passed" and before in (*UNMET, "unsupported") else None
