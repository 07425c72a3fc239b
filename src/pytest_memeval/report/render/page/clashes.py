"""Which figures of several runs may not be compared, by the rule that `memeval table` follows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from pytest_memeval.report.envelope.grouping import Slice, slice_fields
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.page.markup import Markup, tag
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.report.statistics.comparability import mismatches, why_incomparable, within


class Clashes:
    def __init__(self, reports: Mapping[str, Report], series: Sequence[Series]) -> None:
        self._sentences = []
        # The pairs of reports that clash anywhere. No other pair needs a closer look.
        self._pairs: set[tuple[int, int]] = set()
        for (first, one), (second, other) in combinations(reports.items(), 2):
            if found := [*mismatches(one, other), *_pooled_apart(one, other, series)]:
                self._sentences += [f"From {first} to {second}, {phrase}." for phrase in found]
                self._pairs |= {(id(one), id(other)), (id(other), id(one))}

    def banner(self) -> Markup | None:
        if not self._sentences:
            return None
        return tag(
            "div",
            tag("strong", "These runs are not comparable."),
            " Each figure that this affects is marked.",
            tag("ul", (tag("li", sentence) for sentence in self._sentences)),
            class_="card clash",
            role="note",
        )

    def mark(
        self, measured: Sequence[Series], suites: Sequence[str], part: Slice, metric: str
    ) -> Markup | None:
        """For a row in which each of `measured` has a figure."""
        reports = {id(one.arm.report): one.arm.report for one in measured}
        clash = any(
            _differ(reports[one], reports[other], suite, part, metric)
            for one, other in combinations(reports, 2)
            if (one, other) in self._pairs
            for suite in suites
        )
        return tag("span", "not comparable", class_="badge apart") if clash else None


def _differ(one: Report, other: Report, suite: str, part: Slice, metric: str) -> bool:
    where = slice_fields(part)
    asked = [bool(within((p for p in r.probes if p.suite == suite), where)) for r in (one, other)]
    if not all(asked):
        return any(asked)
    return bool(why_incomparable(one, other, suite, where=where, metric=metric))


def _pooled_apart(one: Report, other: Report, series: Sequence[Series]) -> Iterator[str]:
    """The user's own probes count toward the axes of `lifecycle`, if a run has any."""
    first, second = (
        {s.pool: {suite.name for suite in s.arm.suites} for s in series if s.arm.report is report}
        for report in (one, other)
    )
    for pool, suites in first.items():
        if names := sorted(suites ^ second.get(pool, suites)):
            yield f"only one has {' and '.join(names)}, which counts toward the same axes"
