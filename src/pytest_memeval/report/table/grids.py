"""A table as blocks of text, for the terminal, Markdown and LaTeX."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pytest_memeval.report.compose.status import STATUS_REASONS
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.render.blocks import (
    MISSING,
    Block,
    Grid,
    Heading,
    Note,
    count,
    milliseconds,
    share,
    signed,
    span,
)
from pytest_memeval.report.table.figures import Cell, Table
from pytest_memeval.report.table.rows import Played

_WIDEST = 60


@dataclass(frozen=True, kw_only=True)
class Look:
    # Whether the engines go across.
    transposed: bool = False
    with_costs: bool = True


def blocks_of(table: Table, look: Look) -> Iterator[Block]:
    title, names = headings(table)
    # Where all of a column's figures have one n, it is said once.
    sizes = [{cell.n for cell in cells if cell.n} for cells in zip(*table.cells, strict=True)]
    figures = [
        [
            row.name,
            *(figure(cell, table, with_n=len(n) > 1) for cell, n in zip(line, sizes, strict=True)),
        ]
        for row, line in zip(table.rows, table.cells, strict=True)
    ]
    if any(len(n) == 1 for n in sizes):
        figures.append(["n", *(count(min(n)) if len(n) == 1 else "" for n in sizes)])
    yield Heading(title, "95% intervals in brackets")
    yield _grid([["engine", *names], *figures], look.transposed)
    if table.against:
        changes = [
            [row.name, *(difference(cell, table) for cell in line)]
            for row, line in zip(table.rows, table.cells, strict=True)
            if row is not table.against
        ]
        yield Heading(f"Difference from {table.against.name}", "over the probes that both scored")
        yield _grid([["engine", *names], *changes], look.transposed)
    if look.with_costs:
        yield Heading("Status and cost", "of whole suites")
        yield costs_of(table)
    yield from notes_of(table)


def headings(table: Table) -> tuple[str, list[str]]:
    """What all columns share, and the rest of each one's title."""
    words = [(column.suite, column.metric, column.part) for column in table.columns]
    varies = [len(set(same)) > 1 for same in zip(*words, strict=True)]
    if not any(varies):
        varies[2 if words[0][2] else 1] = True
    elif varies[0] and not varies[2]:
        # A suite's name alone would not say what was measured.
        varies[1] = True
    shared = [word for word, own in zip(words[0], varies, strict=True) if word and not own]
    shared += [f"{dimension} {value}" for dimension, value in table.where.items()]
    names = [" ".join(w for w, own in zip(one, varies, strict=True) if own and w) for one in words]
    return ", ".join(shared) or "Suites", names


def figure(cell: Cell, table: Table, *, with_n: bool = True) -> str:
    parts = [
        share(cell.value),
        cell.at_most is not None and f"to {share(cell.at_most)}",
        cell.interval and f"({span(cell.interval)})",
        with_n and cell.n and f"n={cell.n:,}",
    ]
    return " ".join(part for part in parts if isinstance(part, str)) + _marks(cell, table)


def difference(cell: Cell, table: Table) -> str:
    if not (change := cell.change):
        return MISSING
    interval = f" ({' to '.join(map(signed, change.interval))})" if change.interval else ""
    return (
        f"{signed(change.after - change.before)}{interval} n={change.pairs:,}{_marks(cell, table)}"
    )


def notes_of(table: Table) -> Iterator[Note]:
    for number, note in enumerate(table.notes, 1):
        yield Note(f"[{number}]", note)
    if any(cell.at_most is not None for line in table.cells for cell in line):
        yield Note("A to B", "Undecided probes count as failures in A, and as passes in B.")
    plays = list(_plays(table))
    codes = dict.fromkeys(code for _, played in plays for code in played.suite.status_reasons)
    whose = {c: tuple(name for name, one in plays if c in one.suite.status_reasons) for c in codes}
    for names, same in grouped(codes, whose.__getitem__).items():
        label = "preliminary" if len(names) == len(plays) else f"preliminary ({'; '.join(names)})"
        yield Note(label, why_preliminary(same))


def why_preliminary(codes: Sequence[str]) -> str:
    return "; ".join(STATUS_REASONS.get(code, code) for code in codes)


def _marks(cell: Cell, table: Table) -> str:
    numbers = sorted(table.notes.index(note) + 1 for note in cell.notes)
    return f" [{','.join(map(str, numbers))}]" if numbers else ""


def _grid(lines: Sequence[Sequence[str]], transposed: bool) -> Grid:
    if transposed:
        lines = list(zip(["", *lines[0][1:]], *lines[1:], strict=True))
    return Grid(lines[0], lines[1:], widest=_WIDEST)


def _plays(table: Table) -> Iterator[tuple[str, Played]]:
    for suite in table.suites:
        for row in table.rows:
            if suite in row.played:
                yield f"{row.name}, {suite}" if table.suites[1:] else row.name, row.played[suite]


def _whole(number: float | None) -> str:
    return MISSING if number is None else f"{number:,.0f}"


def _times(operation: str) -> Callable[[Played], str]:
    return lambda played: "/".join(map(milliseconds, played.seconds(operation))).replace("-/-", "-")


_COSTS: dict[str, Callable[[Played], str]] = {
    "status": lambda played: played.suite.status,
    "runs": lambda played: str(played.report.run.runs),
    "context tokens": lambda played: _whole(played.context_tokens),
    "engine tokens": lambda played: _whole(played.engine_tokens),
    "ingest ms p50/p95": _times("ingest"),
    "query ms p50/p95": _times("query"),
}


def costs_of(table: Table) -> Grid:
    plays = list(_plays(table))
    costs = {
        title: shown
        for title, shown in _COSTS.items()
        if any(shown(played) != MISSING for _, played in plays)
    }
    lines = [[name, *(shown(played) for shown in costs.values())] for name, played in plays]
    return Grid(["engine", *costs], lines, widest=_WIDEST)
