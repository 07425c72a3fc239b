"""A table as an SVG chart: a panel for each column, with a dot and an interval for each row."""

import textwrap
from collections.abc import Iterator

from pytest_memeval.report.render.page.markup import Markup, tag
from pytest_memeval.report.table.figures import Cell, Table
from pytest_memeval.report.table.grids import Look, costs_of, difference, figure, notes_of
from pytest_memeval.text import one_line

# In pixels. The font has one width for all letters, so text can be measured without it.
_LETTER, _LINE, _MARGIN, _SCALE = 7.3, 20, 16, 320
_LONGEST_NAME = 60
_DOT, _FAINT = "#1f5fa8", "#d0d4da"


def render(table: Table, look: Look) -> str:
    names = [one_line(row.name, _LONGEST_NAME) for row in table.rows]
    labels = [[_label(cell, table) for cell in line] for line in table.cells]
    left = 2 * _MARGIN + _LETTER * max(map(len, names))
    right = left + _SCALE + _MARGIN
    width = round(right + _LETTER * max(len(text) for line in labels for text in line) + _MARGIN)
    letters = int((width - 2 * _MARGIN) / _LETTER)
    marks: list[Markup] = []
    y = _MARGIN
    where = "".join(f", {dimension} {value}" for dimension, value in table.where.items())
    for place, column in enumerate(table.columns):
        cells = [line[place] for line in table.cells]
        title = one_line(column.title + where, letters)
        marks.append(_text(title, _MARGIN, y := y + _LINE, font_weight="bold"))
        # Scores lie between 0 and 1, but a suite may also count things.
        ends = [0, 1, *(end for cell in cells for end in cell.interval or [cell.value or 0])]
        low, high = min(ends), max(ends)
        marks += _frame(left, y + 6, y + _LINE * len(cells) + 6, low, high)
        for name, cell, line in zip(names, cells, labels, strict=True):
            y += _LINE
            marks += [_text(name, _MARGIN, y), _text(line[place], right, y)]
            marks += _dot(cell, left, y - 4, low, high)
        y += _LINE + _MARGIN
    for note in _footer(table, look):
        marks += [_text(line, _MARGIN, y := y + _LINE) for line in textwrap.wrap(note, letters)]
    height = y + _MARGIN
    chart = tag(
        "svg",
        tag("title", "; ".join(column.title for column in table.columns)),
        tag("rect", width="100%", height="100%", fill="white"),
        marks,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        font_family="DejaVu Sans Mono, Menlo, Consolas, monospace",
        font_size=12,
        role="img",
    )
    return f"{chart}\n"


def _label(cell: Cell, table: Table) -> str:
    return figure(cell, table) + (f", diff. {difference(cell, table)}" if cell.change else "")


def _footer(table: Table, look: Look) -> Iterator[str]:
    yield "Lines are 95% intervals. A hollow dot has a note."
    if table.against:
        yield one_line(f"diff.: the paired difference from {table.against.name}.", 200)
    costs = costs_of(table)
    for name, *cells in costs.rows if look.with_costs else ():
        parts = (f"{title} {cell}" for title, cell in zip(costs.header[1:], cells, strict=True))
        yield one_line(f"{name}: {', '.join(parts)}", 2000)
    yield from (one_line(f"{note.label}: {note.text}", 2000) for note in notes_of(table))


def _text(text: str, x: float, y: float, **attributes: object) -> Markup:
    return tag("text", text, x=round(x, 1), y=y, **attributes)


def _frame(left: float, top: float, bottom: float, low: float, high: float) -> Iterator[Markup]:
    for step in (0, 0.25, 0.5, 0.75, 1):
        x = round(left + step * _SCALE, 1)
        yield tag("line", x1=x, x2=x, y1=top, y2=bottom, stroke=_FAINT)
        yield _text(f"{low + step * (high - low):.3g}", x, bottom + 14, text_anchor="middle")


def _dot(cell: Cell, left: float, y: float, low: float, high: float) -> Iterator[Markup]:
    def x(value: float) -> float:
        return round(left + (value - low) / (high - low) * _SCALE, 1)

    if cell.interval:
        start, end = map(x, cell.interval)
        yield tag("line", x1=start, x2=end, y1=y, y2=y, stroke=_DOT, stroke_width=2)
    if cell.value is not None:
        fill = "white" if cell.notes else _DOT
        yield tag("circle", cx=x(cell.value), cy=y, r=4, fill=fill, stroke=_DOT, stroke_width=2)
