"""The formats in which a table is written, by the ending of a file's name."""

from collections.abc import Callable

from pytest_memeval.report.render import markdown, terminal
from pytest_memeval.report.table import chart, latex, spreadsheet
from pytest_memeval.report.table.figures import Table
from pytest_memeval.report.table.grids import Look, blocks_of


def as_text(table: Table, look: Look, width: int = 10_000) -> str:
    lines = terminal.render(blocks_of(table, look), width)
    return "".join(f"{line}\n" for line in lines)


def _as_markdown(table: Table, look: Look) -> str:
    return markdown.render("", blocks_of(table, look))


def _as_latex(table: Table, look: Look) -> str:
    return "".join(latex.render(blocks_of(table, look)))


FORMATS: dict[str, Callable[[Table, Look], str]] = {
    ".md": _as_markdown,
    ".markdown": _as_markdown,
    ".csv": lambda table, _: spreadsheet.render(table),
    ".tex": _as_latex,
    ".svg": chart.render,
    ".txt": as_text,
}
