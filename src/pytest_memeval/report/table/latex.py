"""A table as LaTeX that needs no package, to be taken in with \\input."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pytest_memeval.report.render.blocks import Block, Grid, Heading, Note
from pytest_memeval.text import one_line

_LONGEST_TEXT = 2000
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # After a line's end these would be read as its options, and ` makes ligatures.
        **{character: f"{{{character}}}" for character in "[*`"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)
_LIGATURE = re.compile(r"([-'])(?=\1)")


def render(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(title, detail):
                yield f"\\noindent\\textbf{{{escape(title)}}} ({escape(detail)})\\par\\smallskip\n"
            case Grid(header, rows):
                yield f"\\noindent\\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}\n\\hline\n"
                yield from (_row(header), "\\hline\n", *map(_row, rows))
                yield "\\hline\n\\end{tabular}\\par\\medskip\n"
            case Note(label, text):
                yield f"\\noindent{{\\footnotesize {escape(label)}: {escape(text)}\\par}}\n"


def escape(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", one_line(text, _LONGEST_TEXT).translate(_ESCAPES))


def _row(cells: Sequence[str]) -> str:
    return f"{' & '.join(map(escape, cells))} \\\\\n"
