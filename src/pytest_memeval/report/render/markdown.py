"""The summary, as Markdown for a pull request or a job summary."""

import re
from collections.abc import Iterable, Sequence

from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.blocks import Block, Grid, Heading, Listing, Note
from pytest_memeval.report.render.digest import cause_blocks, digests, step_blocks
from pytest_memeval.report.render.overview import overview, verdict_note
from pytest_memeval.text import one_line, printable

_LONGEST_TEXT = 2000
# An underscore inside a word is no emphasis, and is left readable.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
# What GitHub would turn into a link, a mention or a reference, even if escaped.
_LIVE = re.compile(r"(?<!\w)@(?=\w)|#(?=\d)|:(?=//)|(?<=www)\.|@(?=[\w-]+\.)", re.IGNORECASE)


def summary(report: Report) -> str:
    verdict = "passed" if report.verdict.passed else "failed"
    found = digests(report)
    lead = [verdict_note(report), *cause_blocks(found), *step_blocks(report, found)]
    return render(f"memeval: {verdict} ({report.status})", [*lead, *overview(report)])


def render(title: str, blocks: Iterable[Block]) -> str:
    parts = [f"## {escape(title)}\n"] if title else []
    previous: Block | None = None
    for block in blocks:
        if parts and not (
            isinstance(block, Note | Listing) and isinstance(previous, Note | Listing)
        ):
            parts.append("\n")
        match block:
            case Heading(heading, detail):
                parts.append(f"### {escape(heading or 'Result')}\n")
                parts.append(f"\n{escape(detail)}\n" if detail else "")
            case Grid(header, rows):
                rule = "|:--|" + "--:|" * (len(header) - 1) + "\n"
                parts += [_row(header), rule, *map(_row, rows)]
            case Note(label, text, items):
                if label:
                    parts.append(f"- **{escape(label)}:** {escape(text)}".rstrip() + "\n")
                parts.append(_fenced(items) if items else "")
            case Listing(label, entries):
                parts.append(f"- **{escape(label)}:**\n")
                parts += [f"  - {escape(name)}: {escape(text)}\n" for name, text in entries]
        previous = block
    return "".join(parts)


def escape(text: str) -> str:
    """`text` as one line that renders as itself."""
    escaped = _MARKUP.sub(r"\\\g<0>", one_line(text, _LONGEST_TEXT))
    return _LIVE.sub(r"\g<0>&#8203;", escaped)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |\n"


def _fenced(items: Sequence[str]) -> str:
    text = printable("\n".join(items))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "".join(f"  {line}\n" for line in (fence, *text.split("\n"), fence))
