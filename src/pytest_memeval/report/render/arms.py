"""A report's figures, gathered for each engine and arm: one column of a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from pytest_memeval.cases.result import SUT_ARM, Result
from pytest_memeval.report.envelope.grouping import Slice, arm_key, grouped, pool_of
from pytest_memeval.report.envelope.report import AxisFigure, Counts, Metric, Report, Row, SuiteInfo

R = TypeVar("R", bound=Row)

# A custom data set may give every question a type of its own.
_MOST_TYPES = 20


@dataclass(frozen=True)
class Arm:
    """One engine or control, on one pool of suites."""

    report: Report
    suites: Sequence[SuiteInfo]
    engine: str
    name: str
    axes: dict[str | None, AxisFigure]

    @property
    def tested(self) -> bool:
        return self.name == SUT_ARM

    def stands_beside(self, tested: "Arm") -> bool:
        """A control is an engine of its own, or another way to answer for one engine."""
        return not self.tested and self.engine in (self.name, tested.engine)

    @cached_property
    def probes(self) -> list[Result]:
        places = {(suite.name, self.engine, self.name) for suite in self.suites}
        return [probe for probe in self.report.probes if arm_key(probe) in places]

    def is_excused(self, failure: Result) -> bool:
        # A report of version 1 names no excuses.
        return bool(failure.excuse) or self.report.verdict.passed

    def own(self, rows: Iterable[R], suite: str) -> list[R]:
        return [r for r in rows if (r.suite, r.engine, r.arm) == (suite, self.engine, self.name)]

    def metric(self, suite: str, name: str, part: Slice = None) -> Metric | None:
        return self._metrics.get((suite, name, part))

    def value(self, suite: str, name: str, part: Slice = None) -> float | None:
        row = self.metric(suite, name, part)
        return row.value if row else None

    def wholes(self, suite: str) -> list[Metric]:
        """The metrics of the whole suite, its headline first."""
        return [row for key, row in self._metrics.items() if key[0] == suite and not row.slice]

    def counts(self, suite: str, part: Slice = None) -> Counts | None:
        return self._counts.get((suite, part))

    def question_types(self, suite: SuiteInfo) -> list[tuple[str, str]]:
        """The slices by which a benchmark's results are usually given."""
        parts = [part for name, part in self._counts if name == suite.name and part]
        types = [part for part in parts if part[0] == suite.stratum != "axis"]
        return types if suite.kind == "benchmark" and len(types) <= _MOST_TYPES else []

    @cached_property
    def _counts(self) -> dict[tuple[str, Slice], Counts]:
        return {
            (row.suite, next(iter(row.slice.items()), None)): row
            for suite in self.suites
            for row in self.own(self.report.counts, suite.name)
        }

    @cached_property
    def _metrics(self) -> dict[tuple[str, str, Slice], Metric]:
        return {
            (row.suite, row.name, next(iter(row.slice.items()), None)): row
            for suite in self.suites
            for row in self.own(self.report.metrics, suite.name)
        }


def arms_of(report: Report) -> Iterator[Arm]:
    """By pool of suites, and in each, the engines under test first."""
    for (_, engine, arm), rows in grouped(
        report.axes, lambda row: (pool_of(row.suites[0]), row.engine, row.arm)
    ).items():
        suites = [suite for suite in report.suites if suite.name in rows[0].suites]
        yield Arm(report, suites, engine, arm, {row.axis: row for row in rows})


def pools_of(arms: Iterable[Arm]) -> list[list[Arm]]:
    return list(grouped(arms, lambda arm: pool_of(arm.suites[0].name)).values())
