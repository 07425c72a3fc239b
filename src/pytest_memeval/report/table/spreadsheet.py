"""A table as CSV: a line for each row, and every number in a field of its own."""

import csv
import io
import re
from collections.abc import Iterator

from pytest_memeval.report.table.figures import Cell, Table
from pytest_memeval.report.table.grids import why_preliminary
from pytest_memeval.report.table.rows import Played
from pytest_memeval.text import one_line

Field = str | float | None

_LONGEST_TEXT = 2000
# What a spreadsheet would run as a formula, or turn into a number or a date.
_LIVE = re.compile(r"[=+\-@＝＋－＠]|[0-9][0-9.,:/%eE+\- ]*\Z")


def render(table: Table) -> str:
    lines = [dict(_fields(table, place)) for place in range(len(table.rows))]
    header = list(dict.fromkeys(name for line in lines for name in line))
    file = io.StringIO()
    # All text is quoted, so that none is split where the separator is a semicolon.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_inert, header))
    writer.writerows([_inert(line.get(name)) for name in header] for line in lines)
    text = file.getvalue()
    # Excel needs the mark to read UTF-8.
    return text if text.isascii() else f"\ufeff{text}"


def _fields(table: Table, place: int) -> Iterator[tuple[str, Field]]:
    row = table.rows[place]
    yield "engine", row.name
    where = "".join(f" {dimension}={value}" for dimension, value in table.where.items())
    for column, cell in zip(table.columns, table.cells[place], strict=True):
        for name, value in _of_cell(cell, table).items():
            yield f"{column.title}{where} {name}".rstrip(), value
    for suite in table.suites:
        if suite in row.played:
            yield from ((f"{suite} {k}", v) for k, v in _of_play(row.played[suite]).items())


def _of_cell(cell: Cell, table: Table) -> dict[str, Field]:
    low, high = cell.interval or (None, None)
    fields: dict[str, Field] = {"": cell.value, "low": low, "high": high, "n": cell.n}
    if any(other.at_most is not None for line in table.cells for other in line):
        fields["at most"] = cell.value if cell.at_most is None else cell.at_most
    if table.against:
        change = cell.change
        low, high = (change and change.interval) or (None, None)
        fields |= {
            f"difference from {table.against.name}": change.after - change.before
            if change
            else None,
            "difference low": low,
            "difference high": high,
            "pairs": change.pairs if change else None,
        }
    return fields | {"notes": " ".join(cell.notes)}


def _of_play(played: Played) -> dict[str, Field]:
    fields: dict[str, Field] = {
        "status": played.suite.status,
        "status reasons": why_preliminary(played.suite.status_reasons),
        "runs": played.report.run.runs,
        "context tokens": played.context_tokens,
        "engine tokens": played.engine_tokens,
    }
    for operation in ("ingest", "query"):
        for name, seconds in zip(("p50", "p95"), played.seconds(operation), strict=True):
            fields[f"{operation} ms {name}"] = None if seconds is None else round(seconds * 1000, 3)
    return fields


def _inert(field: Field) -> Field:
    if not isinstance(field, str):
        return field
    text = one_line(field, _LONGEST_TEXT)
    return f"'{text}" if _LIVE.match(text) else text
