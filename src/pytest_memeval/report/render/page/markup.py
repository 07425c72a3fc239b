"""Building HTML so that text stays text: whatever is not Markup is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeAlias

from pytest_memeval.text import printable


class Markup(str):
    """HTML that `tag` made."""


Content: TypeAlias = "str | Iterable[Content] | None"

_VOID = ("meta", "input", "link")


def joined(content: Content) -> Markup:
    if isinstance(content, Markup):
        return content
    if content is None or isinstance(content, str):
        return Markup(escape(printable(content or ""), quote=False))
    return Markup("".join(map(joined, content)))


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """`class_="a"` is class="a", and `aria_label` is aria-label. None leaves one out."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(printable(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{pairs}>" + ("" if name in _VOID else f"{joined(content)}</{name}>"))


def table(
    caption: str, header: Iterable[Content], rows: Iterable[Iterable[Content]], style: str = ""
) -> Markup:
    """The first cell of a row names it. A wide table scrolls, by keyboard too."""

    def row(cells: Iterable[Content]) -> Markup:
        name, *others = cells
        return tag("tr", tag("th", name, scope="row"), (tag("td", cell) for cell in others))

    head = tag("thead", tag("tr", (tag("th", cell, scope="col") for cell in header)))
    whole = tag("table", head, tag("tbody", map(row, rows)), class_=style or None)
    return tag("div", whole, class_="scroll", role="region", aria_label=caption, tabindex=0)


def folded(summary: Content, *content: Content) -> Markup:
    return tag("details", tag("summary", summary), content, class_="fold")


def phrases(texts: Sequence[Content], style: str) -> Markup:
    """A list with commas, whose lines break between its phrases."""
    listed = [*([text, ","] for text in texts[:-1]), *texts[-1:]]
    return tag("div", ([tag("span", text), " "] for text in listed), class_=f"phrases {style}")


def badge(word: str) -> Markup:
    return tag("span", word, class_=f"badge {word}")


def minor(*content: Content) -> Markup:
    return tag("span", content, class_="minor")
