"""Splitting a Markdown or HTML document into sections, and finding one by a label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
# A heading of this level or above starts a section.
_SECTION_LEVEL = 2
_WORD = re.compile(r"[^\W_]+")
_NUMBERING = re.compile(r"^(?:\d+ )+")
_SILENT = ("script", "style", "title")
_BLOCKS = ("p", "div", "br", "hr", "tr", "ul", "ol", "table", "pre", "blockquote", "section")
_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}


@dataclass
class Section:
    lines: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    has_body: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def split_sections(markdown: str) -> list[Section]:
    """A heading with nothing under it stays with the section that follows."""
    sections, fenced = [Section()], False
    for line in markdown.split("\n"):
        fenced ^= line.lstrip().startswith("```")
        if heading := None if fenced else _HEADING.fullmatch(line):
            if len(heading[1]) <= _SECTION_LEVEL and sections[-1].has_body:
                sections.append(Section())
            sections[-1].headings.append(heading[2])
        elif _WORD.search(line):
            sections[-1].has_body = True
        sections[-1].lines.append(line)
    return [section for section in sections if section.text]


def find_section(sections: Sequence[Section], label: str) -> int | None:
    """The one section with this heading, else with a heading or else a text that holds it."""
    wanted = _plain(label.removeprefix("Header:"))
    if not wanted or wanted.isdigit():
        return None
    headings = [[_plain(heading) for heading in section.headings] for section in sections]
    for matches in (
        [wanted in found for found in headings],
        [any(f" {wanted} " in f" {heading} " for heading in found) for found in headings],
    ):
        if any(matches):
            return _only(matches)
    return _only([f" {wanted} " in f" {_plain(section.text)} " for section in sections])


def html_to_markdown(html: str) -> str:
    """The text that a browser would show, with headings, list items and cells marked."""
    reader = _TextReader()
    # A browser reads `<![` as the start of a comment. HTMLParser may raise on it.
    closed, mark, rest = html.replace("<![", "<! [").rpartition(">")
    # It also takes quadratic time over tags that never close.
    reader.feed(closed + mark + rest.replace("<", "&lt;"))
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.parts).split("\n"))
    return "\n".join(filter(None, lines))


def _only(matches: Sequence[bool]) -> int | None:
    return matches.index(True) if sum(matches) == 1 else None


def _plain(text: str) -> str:
    return _NUMBERING.sub("", " ".join(_WORD.findall(text.casefold())))


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._silent = self._preformatted = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._silent |= tag in _SILENT
        self._preformatted |= tag == "pre"
        if tag in _HEADINGS:
            self.parts.append(f"\n{_HEADINGS[tag]} ")
        elif tag == "li":
            self.parts.append("\n- ")
        elif tag in ("td", "th"):
            self.parts.append(" | ")
        elif tag in _BLOCKS:
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self._silent &= tag not in _SILENT
        self._preformatted &= tag != "pre"
        if tag in _HEADINGS or tag in _BLOCKS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._silent:
            self.parts.append(data if self._preformatted else data.replace("\n", " "))
