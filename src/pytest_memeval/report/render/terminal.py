"""The scorecard, as plain lines for a terminal."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.blocks import MISSING, Block, Grid, Heading, Listing, Note
from pytest_memeval.report.render.digest import cause_blocks, digests, step_blocks
from pytest_memeval.report.render.overview import overview, verdict_note
from pytest_memeval.text import one_line, printable

_LONGEST_NOTE = 2000
_AFTER_COUNT = re.compile(r"(?<=[0-9]) (?=[a-z])")


def scorecard(report: Report, width: int = 80) -> list[str]:
    """Only probe ids and commands, which must be pasted whole, can be wider than `width`."""
    return render([*overview(report), *cause_blocks(digests(report)), verdict_note(report)], width)


def closing(report: Report) -> list[str]:
    """The last lines of a run: what to type next."""
    return render(step_blocks(report, digests(report)))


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
            case Listing():
                lines += _listing(block, width)
        previous = block
    return lines


def _wrapped(text: str, width: int, first: str = "", others: str = "  ") -> list[str]:
    # A count stays with what it counts. No text has a NUL of its own after `one_line`.
    text = _AFTER_COUNT.sub("\0", one_line(text, _LONGEST_NOTE))
    lines = textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=others, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def _listing(listing: Listing, width: int) -> Iterator[str]:
    yield f"{listing.label}:"
    names = [one_line(name, width // 2) for name, _ in listing.entries]
    column = max(map(len, names)) + 4
    for name, (_, text) in zip(names, listing.entries, strict=True):
        yield from _wrapped(text, width, f"  {name}".ljust(column), " " * column)


def _grid(grid: Grid, width: int) -> Iterator[str]:
    """Columns that do not fit go on below, under the same row names."""
    names, *columns = zip(grid.header, *grid.rows, strict=True)
    start = _aligned(names, width // 2, str.ljust)
    figures = [
        _aligned(column, min(grid.widest, width - len(start[0]) - 2), str.rjust)
        for column in columns
    ]
    spare = width - sum(len(column[0]) for column in (start, *figures))
    gap = " " if len(figures) <= spare < 2 * len(figures) else "  "
    parts = [[start]]
    for column in figures:
        if len(gap.join(other[0] for other in (*parts[-1], column))) > width:
            parts.append([start])
        parts[-1].append(column)
    for number, part in enumerate(parts):
        rows = list(zip(*part, strict=True))
        if number:
            yield ""
            rows = [row for row in rows if any(cell.strip() != MISSING for cell in row[1:])]
        yield from (gap.join(row).rstrip() for row in rows)


def _aligned(cells: Sequence[str], most: int, pad: Callable[[str, int], str]) -> list[str]:
    shown = [one_line(cell, most) for cell in cells]
    width = max(map(len, shown))
    return [pad(cell, width) for cell in shown]
