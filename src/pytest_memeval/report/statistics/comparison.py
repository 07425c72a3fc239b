"""What changed between two reports, and whether it is more than chance."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import fsum

from pytest_memeval.cases.result import Result
from pytest_memeval.report.envelope.grouping import axis_order, cluster_of, grouped
from pytest_memeval.report.envelope.report import Interval, Report
from pytest_memeval.report.statistics.metrics import SCORED, clusters_of, values_of
from pytest_memeval.report.statistics.pairing import Pair, Pairing, pair_reports
from pytest_memeval.report.statistics.significance import (
    COVERAGE_LEVEL,
    SCORES_LEVEL,
    Finding,
    drop_p_value,
    find_drops,
)


@dataclass(frozen=True, kw_only=True)
class Change:
    """One metric, over the probes that both reports measured."""

    metric: str
    before: float
    after: float
    interval: Interval | None
    pairs: int
    # The total change in each case. Cases are played apart, so their noise is independent.
    by_case: Sequence[float]


@dataclass(frozen=True, kw_only=True)
class Test:
    # None for the whole suite.
    axis: str | None
    change: Change
    finding: Finding


@dataclass(frozen=True)
class Comparison:
    pairing: Pairing
    # The whole suite first. Empty if no probe was measured in both reports.
    tests: Sequence[Test]
    # Why the later report's skips are more than chance, if they are.
    lost_coverage: str | None
    # Whether the earlier report judged scenarios by the rules of 0.1, and the later did not.
    predates_reading: bool = False

    def flips(self) -> dict[str, list[str]]:
        """Probe ids by what happened to them. With several runs, by the balance of those."""
        kinds = ("regressed", "newly_passing", "undecided", "newly_unsupported", "errored")
        found: dict[str, list[str]] = {kind: [] for kind in kinds}
        for id, pairs in sorted(grouped(self.pairing.pairs, lambda pair: pair[1].id).items()):
            outcomes = [(before.outcome, after.outcome) for before, after in pairs]
            gain = sum(SCORED[b] - SCORED[a] for a, b in outcomes if a in SCORED and b in SCORED)
            if gain:
                loss = "regressed" if ("passed", "failed") in outcomes else "undecided"
                found["newly_passing" if gain > 0 else loss].append(id)
            if sum(map(_coverage_change, pairs)) < 0:
                found["newly_unsupported"].append(id)
            if any(now == "errored" for _, now in outcomes):
                found["errored"].append(id)
        found["new_or_changed"] = self.pairing.unpaired
        return {kind: ids for kind, ids in found.items() if ids}


def compare_reports(earlier: Report, later: Report) -> list[Comparison]:
    pairings = list(pair_reports(earlier, later))
    is_older = earlier.schema_version == 1 < later.schema_version
    shares = max(1, sum(bool(pairing.pairs) for pairing in pairings))
    return [
        Comparison(
            p,
            _tests(p, SCORES_LEVEL / shares),
            _lost_coverage(p, COVERAGE_LEVEL / shares),
            is_older and p.suite.kind == "lifecycle",
        )
        for p in pairings
    ]


def change_in(pairs: Sequence[Pair], metric: str) -> Change | None:
    olds, news = (values_of([pair[side] for pair in pairs], metric) for side in (0, 1))
    rows = [
        (result, old, new)
        for (_, result), old, new in zip(pairs, olds, news, strict=True)
        if old is not None and new is not None
    ]
    if not rows:
        return None
    clusters = clusters_of([result for result, _, _ in rows])
    cases = grouped(rows, lambda row: _case_of(row[0])).values()
    return Change(
        metric=metric,
        before=fsum(old for _, old, _ in rows) / len(rows),
        after=fsum(new for _, _, new in rows) / len(rows),
        interval=clusters.change_interval([new - old for _, old, new in rows]),
        pairs=len(rows),
        by_case=[fsum(new - old for _, old, new in case) for case in cases],
    )


def _case_of(result: Result) -> Hashable:
    # Histories that share a store are one case, but each has a cluster of its own.
    return result.case, cluster_of(result)


def _coverage_change(pair: Pair) -> int:
    before, after = (result.outcome for result in pair)
    return 0 if "errored" in (before, after) else (after in SCORED) - (before in SCORED)


def _lost_coverage(pairing: Pairing, level: float) -> str | None:
    """Leaving the denominator must not pass for holding steady.

    A probe can also be skipped for what a reply held, and so by chance.
    """
    cases = grouped(pairing.pairs, lambda pair: _case_of(pair[1])).values()
    changes = [sum(map(_coverage_change, case)) for case in cases]
    if pairing.lost_capabilities and min(changes, default=0) < 0:
        return f"the engine no longer has {', '.join(pairing.lost_capabilities)}"
    p_value = drop_p_value(changes)
    return f"beyond chance (p={p_value:.2g}, limit {level:.2g})" if p_value <= level else None


def _tests(pairing: Pairing, level: float) -> list[Test]:
    metric = pairing.suite.deciding_metric
    if not (whole := change_in(pairing.pairs, metric)):
        return []
    by_axis = grouped(pairing.pairs, lambda pair: pair[1].axis)
    axes = {
        axis: change
        for axis in sorted(by_axis, key=axis_order)
        # A lone axis is the whole suite again.
        if axis and len(by_axis) > 1 and (change := change_in(by_axis[axis], metric))
    }
    pooled, findings = find_drops(whole.by_case, {a: c.by_case for a, c in axes.items()}, level)
    return [
        Test(axis=None, change=whole, finding=pooled),
        *(Test(axis=axis, change=axes[axis], finding=findings[axis]) for axis in axes),
    ]
