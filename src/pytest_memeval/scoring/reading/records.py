"""JSON and XML in a text, as one kind of tree."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any

# Deeper or longer markup is read as plain text.
MOST_DEPTH = 24
_MOST_PYTHON = 100_000
_MOST_FALSE_STARTS = 50


@dataclass(slots=True)
class Record:
    """An object or an element. Keys may repeat, and an element's own text has the key ""."""

    pairs: list[tuple[str, "Node"]] = field(default_factory=list)


Node = str | list["Node"] | Record

_JSON_START = re.compile(r"""(?m)(?:^|(?<=[}\]:]))[ \t,]*(?=\{\s*["'}]|\[\s*["'{\[\]])""")
_DECODER = json.JSONDecoder(
    object_pairs_hook=lambda pairs: Record(pairs), parse_int=str, parse_float=str, strict=False
)
_NAME = r"[A-Za-z_][\w.:-]{0,60}"
_TAG = re.compile(rf"<(/?)({_NAME})((?:\s[^<>]{{0,2000}})?)(/?)>")
_ATTRIBUTE = re.compile(rf"""({_NAME})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_INLINE = re.compile(r"</?(?:(del|s|strike)|b|i|em|strong|code|u|mark)>|<\?xml[^<>]*>", re.I)
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")


def trees_in(text: str) -> Iterator[Node]:
    """`text` in order: its trees, and as strings, what lies between them."""
    start = text.lstrip()[:1]
    if (
        ("</" in text or "/>" in text)
        and start not in "{"
        and not text.lstrip().startswith(('["', "[{", "[\n"))
    ):
        tree = _xml(text)
        if any(key for key, _ in tree.pairs):
            yield from (Record([(key, node)]) if key else node for key, node in tree.pairs)
            return
        text = "".join(node for _, node in tree.pairs if isinstance(node, str))
    done = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (found := _JSON_START.search(text, done)):
        at = found.end()
        while (parsed := _json(text, at)) is None:
            false_starts += 1
            later = _JSON_START.search(text, at + 1)
            if later is None or false_starts >= _MOST_FALSE_STARTS:
                yield text[done:]
                return
            found, at = later, later.end()
        yield text[done : found.start()]
        yield parsed[0]
        done = parsed[1]
    yield text[done:]


def _json(text: str, at: int) -> tuple[Node, int] | None:
    """Also the `repr` of a list or a dict, which is what `str(hits)` gives."""
    try:
        value, end = _DECODER.raw_decode(text, at)
        return _node(value, 0), end
    except (ValueError, RecursionError):
        pass
    for end in (len(text), text.find("\n", at)):
        if at < end < at + _MOST_PYTHON:
            try:
                with warnings.catch_warnings(action="ignore"):
                    return _node(ast.literal_eval(text[at:end].strip(" ,\n")), 0), end
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                pass
    return None


def _node(value: Any, depth: int) -> Node:
    if depth > MOST_DEPTH:
        raise ValueError("too deep")
    if isinstance(value, Record | dict):
        pairs = value.pairs if isinstance(value, Record) else value.items()
        return Record([(str(key), _node(one, depth + 1)) for key, one in pairs])
    if isinstance(value, list | tuple):
        return [_node(one, depth + 1) for one in value]
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return str(value)


def _xml(text: str) -> Record:
    """Engines seldom escape what they wrap, so a tag counts only if it is closed somewhere."""
    text = _INLINE.sub(lambda found: "~~" if found[1] else "", _CDATA.sub("", text))
    tags = list(_TAG.finditer(text))
    closed = {tag[2].lower() for tag in tags if tag[1]}
    root, done = Record(), 0
    opened: list[tuple[str, Record]] = [("", root)]

    def add_text(end: int) -> None:
        if (between := text[done:end]).strip():
            opened[-1][1].pairs.append(("", unescape(between) if opened[1:] else between))

    for tag in tags:
        name, is_empty = tag[2].lower(), tag[0].endswith("/>")
        if tag[1]:
            if name not in (names := [name for name, _ in opened]):
                continue
            add_text(tag.start())
            del opened[len(names) - 1 - names[::-1].index(name) :]
        elif (is_empty or name in closed) and len(opened) <= MOST_DEPTH:
            add_text(tag.start())
            attributes = _ATTRIBUTE.findall(tag[3].rstrip("/"))
            element = Record([(key, unescape("".join(value))) for key, *value in attributes])
            opened[-1][1].pairs.append((tag[2], element))
            if not is_empty:
                opened.append((name, element))
        else:
            continue
        done = tag.end()
    add_text(len(text))
    return root
