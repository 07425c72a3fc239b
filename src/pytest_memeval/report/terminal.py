"""The scorecard, as plain lines for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator

from pytest_memeval.report.envelope import Report
from pytest_memeval.report.layout import Block, Grid, Heading, Note
from pytest_memeval.report.overview import overview
from pytest_memeval.text import one_line, printable

_GAP = "  "
_LONGEST_NOTE = 2000
_WIDEST_FIGURE = 16


def scorecard(report: Report, width: int = 80) -> list[str]:
    """Only probe ids and commands, which must be pasted whole, can be wider than `width`."""
    return render(overview(report), width)


def render(blocks: Iterable[Block], width: int = 80) -> list[str]:
    width = max(width, 40)
    lines: list[str] = []
    previous: Block | None = None
    for block in blocks:
        if lines and (isinstance(block, Heading) or isinstance(previous, Grid)):
            lines.append("")
        match block:
            case Heading(title, detail):
                lines += _wrapped(f"{title} ({detail})" if detail else title, width)
            case Grid():
                lines += _grid(block, width)
            case Note(label, text, items):
                lines += _wrapped(f"{label}: {text}" if label else text, width)
                lines += [f"  {line}" for item in items for line in printable(item).split("\n")]
        previous = block
    return lines


def _wrapped(text: str, width: int) -> list[str]:
    text = one_line(text, _LONGEST_NOTE)
    return textwrap.wrap(text, width, subsequent_indent="  ", break_on_hyphens=False)


def _grid(grid: Grid, width: int) -> Iterator[str]:
    """Columns that do not fit go on below, under the same row names."""
    rows = [grid.header, *grid.rows]
    names = [one_line(row[0], width // 2) for row in rows]
    name_width = max(map(len, names))
    start = [name.ljust(name_width) for name in names]
    lines = start
    for column in range(1, len(grid.header)):
        cells = [one_line(row[column], _WIDEST_FIGURE) for row in rows]
        column_width = max(map(len, cells))
        if len(lines[0]) + len(_GAP) + column_width > width:
            yield from (*(line.rstrip() for line in lines), "")
            lines = start
        lines = [f"{a}{_GAP}{b.rjust(column_width)}" for a, b in zip(lines, cells, strict=True)]
    yield from (line.rstrip() for line in lines)
