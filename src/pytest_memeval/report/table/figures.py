"""The cells of a table: each figure, its paired difference, and what to know before quoting it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_memeval.cases.result import Result
from pytest_memeval.cases.suite import LABELLED_BY
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.report.envelope.report import Interval
from pytest_memeval.report.statistics.comparability import Where, why_incomparable, within
from pytest_memeval.report.statistics.comparison import Change, change_in
from pytest_memeval.report.statistics.metrics import (
    PASS_RATE,
    at_most,
    clusters_of,
    mean,
    rounded,
    values_of,
)
from pytest_memeval.report.statistics.pairing import pair_results
from pytest_memeval.report.table.columns import Choice, Column, columns_of
from pytest_memeval.report.table.rows import Played, Row, Source, rows_of


@dataclass(frozen=True, kw_only=True)
class Cell:
    value: float | None = None
    # The pass rate if every undecided probe passed.
    at_most: float | None = None
    interval: Interval | None = None
    n: int = 0
    change: Change | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Table:
    rows: Sequence[Row]
    columns: Sequence[Column]
    # By row, then by column.
    cells: Sequence[Sequence[Cell]]
    where: Where
    against: Row | None

    @property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(column.suite for column in self.columns))

    @cached_property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(n for line in self.cells for cell in line for n in cell.notes))


def tabulate(sources: Sequence[Source], choice: Choice) -> Table:
    rows = rows_of(sources)
    if not rows:
        raise InputError("The reports hold no results. Give those of runs that asked something.")
    columns = columns_of(rows, choice)
    rows = [row for row in rows if any(column.suite in row.played for column in columns)]
    named = {row.name: row for row in rows}
    if choice.against is not None and choice.against not in named:
        advice = suggest(choice.against, named)
        raise InputError(f"--against: the table has no row {choice.against!r}. {advice}")
    against = named.get(choice.against or "")
    by_column = [_cells(column, rows, against) for column in columns]
    cells = list(zip(*by_column, strict=True))
    return Table(rows=rows, columns=columns, cells=cells, where=choice.where, against=against)


class _Figure:
    def __init__(self, row: Row, played: Played, column: Column) -> None:
        self.row, self.played = row, played
        self.results = within(played.results, column.where)
        values = values_of(self.results, column.metric)
        self.values = [value for value in values if value is not None]
        self.scored: list[Result] = [
            result for result, value in zip(self.results, values, strict=True) if value is not None
        ]


def _cells(column: Column, rows: Sequence[Row], against: Row | None) -> list[Cell]:
    figures = {
        row.name: _Figure(row, row.played[column.suite], column)
        for row in rows
        if column.suite in row.played
    }
    # Every figure is checked against one: that of the chosen row, or else the topmost.
    measured = [figure for figure in figures.values() if figure.values]
    yardstick = min(measured, key=lambda figure: figure.row is not against, default=None)
    return [
        _cell(figures[row.name], yardstick, column, against) if row.name in figures else Cell()
        for row in rows
    ]


def _cell(figure: _Figure, yardstick: _Figure | None, column: Column, against: Row | None) -> Cell:
    notes = list(_caveats(figure, column))
    change = None
    if yardstick and yardstick is not figure:
        if reasons := _reasons(yardstick, figure, column):
            notes.insert(0, f"Not comparable with {yardstick.row.name}: {'; '.join(reasons)}.")
        if yardstick.row is against:
            change = change_in(pair_results(yardstick.results, figure.results), column.metric)
    return Cell(
        value=mean(figure.values),
        at_most=at_most(figure.scored) if column.metric == PASS_RATE else None,
        interval=rounded(clusters_of(figure.scored).interval(figure.values)),
        n=len(figure.values),
        change=change,
        notes=notes,
    )


def _reasons(yardstick: _Figure, figure: _Figure, column: Column) -> list[str]:
    if not figure.results:
        return []
    reports = yardstick.played.report, figure.played.report
    reasons = why_incomparable(*reports, column.suite, where=column.where, metric=column.metric)
    theirs, ours = ({result.id for result in one.scored} for one in (yardstick, figure))
    if ours and ours != theirs and not reasons:
        return ["some probes could be scored for only one of the two"]
    return reasons


def _caveats(figure: _Figure, column: Column) -> Iterator[str]:
    if models := figure.played.suite.details.get(LABELLED_BY):
        yield f"The data is model-labelled, by {' and '.join(models)}."
    if figure.played.not_run:
        yield "The run ended early. Probes that it did not reach are left out."
    if any(result.outcome == "errored" for result in figure.results):
        yield "Probes that errored are left out."
    whole = figure.played.metrics.get(column.metric)
    if whole and figure.values:
        if whole.basis in ("text", "mixed"):
            yield "Evidence without source ids was traced by its text."
        if whole.bypassed:
            yield "For some of the suite's probes, k covers every candidate."
