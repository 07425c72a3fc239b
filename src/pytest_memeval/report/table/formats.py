"""The formats in which a table is written, by the ending of a file's name."""

from collections.abc import Callable

from pytest_memeval.report.render import markdown, terminal
from pytest_memeval.report.table import chart, latex, spreadsheet
from pytest_memeval.report.table.figures import Table
from pytest_memeval.report.table.grids import blocks_of


def as_text(table: Table, transposed: bool, width: int = 10_000) -> str:
    lines = terminal.render(blocks_of(table, transposed=transposed), width)
    return "".join(f"{line}\n" for line in lines)


def _as_markdown(table: Table, transposed: bool) -> str:
    return markdown.render("", blocks_of(table, transposed=transposed))


def _as_latex(table: Table, transposed: bool) -> str:
    return "".join(latex.render(blocks_of(table, transposed=transposed)))


# Each takes a table, and whether engines go across.
FORMATS: dict[str, Callable[[Table, bool], str]] = {
    ".md": _as_markdown,
    ".markdown": _as_markdown,
    ".csv": lambda table, _: spreadsheet.render(table),
    ".tex": _as_latex,
    ".svg": lambda table, _: chart.render(table),
    ".txt": as_text,
}
