"""The rows of a table: each engine, control and variant in the reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pytest_memeval.cases.result import SUT_ARM, Result
from pytest_memeval.errors import InputError
from pytest_memeval.report.envelope.grouping import arm_key, cluster_of, grouped
from pytest_memeval.report.envelope.report import Metric, Report, SuiteInfo


@dataclass(frozen=True)
class Source:
    report: Report
    # What tells it from the other reports.
    label: str
    # Whether the user chose the label, which then names its engine's row.
    named: bool = False


@dataclass(frozen=True)
class Played:
    """One suite, as one row played it."""

    report: Report
    suite: SuiteInfo
    # (suite, engine, arm)
    key: tuple[str, str, str]
    # Those of a cluster are side by side.
    results: Sequence[Result]

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """Of the whole suite."""
        return {m.name: m for m in self.report.metrics if arm_key(m) == self.key and not m.slice}

    @property
    def not_run(self) -> int:
        return sum(c.not_run for c in self.report.counts if arm_key(c) == self.key and not c.slice)

    @property
    def context_tokens(self) -> float | None:
        rows = (row for row in self.report.usage if arm_key(row) == self.key)
        return next((row.context_tokens_mean for row in rows), None)

    @property
    def engine_tokens(self) -> int | None:
        """What the engine's own model calls took. None if it does not say."""
        for bill in self.report.engine_bill:
            if arm_key(bill) == self.key and not bill.slice:
                return bill.input_tokens + bill.output_tokens
        totals = next((row.totals for row in self.report.usage if arm_key(row) == self.key), {})
        spent = [totals[name] for name in ("input_tokens", "output_tokens") if name in totals]
        return int(sum(spent)) if spent else None

    def seconds(self, operation: str) -> tuple[float | None, float | None]:
        """The median and the 95th percentile."""
        rows = (row for row in self.report.latency if arm_key(row) == self.key)
        return next(((r.p50, r.p95) for r in rows if r.operation == operation), (None, None))


@dataclass
class Row:
    name: str
    # Of the first report that it is in.
    label: str
    # An engine's runs of different suites share a row only if this is equal.
    setup: object
    played: dict[str, Played] = field(default_factory=dict)


def rows_of(sources: Sequence[Source]) -> list[Row]:
    """In the order given, each report's controls after its engines."""
    rows = [row for source in sources for row in _rows_in(source)]
    for first, *others in grouped(rows, lambda row: row.name).values():
        suites = [suite for row in (first, *others) for suite in row.played]
        if len(set(suites)) == len(suites) and all(row.setup == first.setup for row in others):
            for row in others:
                first.played, row.played = first.played | row.played, {}
        else:
            for row in (first, *others):
                row.name = f"{row.name} ({row.label})"
    rows = [row for row in rows if row.played]
    if twice := next((n for n, same in grouped(rows, lambda r: r.name).items() if same[1:]), None):
        raise InputError(
            f"Two rows would be called {twice!r}. Give each report a NAME= of its own."
        )
    return rows


def _rows_in(source: Source) -> Iterator[Row]:
    report = source.report
    suites = {suite.name: suite for suite in report.suites}
    arms = grouped(sorted(report.probes, key=cluster_of), lambda probe: (probe.engine, probe.arm))
    tested = [engine for engine, arm in arms if arm == SUT_ARM]
    for engine, arm in sorted(arms, key=lambda key: (key[1] != SUT_ARM, key)):
        name = engine
        described = [
            row.metadata for row in report.engines if (row.engine, row.arm) == (engine, arm)
        ]
        setup: object = (described, report.run.settings.get("engines", {}).get(engine))
        if source.named and engine in tested:
            name, setup = f"{engine} ({source.label})" if tested[1:] else source.label, None
        played = {
            suite: Played(report, suites[suite], (suite, engine, arm), results)
            for suite, results in grouped(arms[engine, arm], lambda probe: probe.suite).items()
        }
        name = name if arm in (SUT_ARM, engine) else f"{name}/{arm}"
        yield Row(name, source.label, setup, played)
