"""Taking a text's layout apart: records, headings, lists and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_memeval.scoring.reading.passages import (
    TEXT_KEYS,
    TITLE_KEYS,
    Passage,
    is_qualifier,
    is_section,
    spaced,
)
from pytest_memeval.scoring.reading.records import MOST_DEPTH, Node, Record, trees_in

Path = tuple[str, ...]

_FENCE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*$")
_DIFF = re.compile(r"(?s)```diff\n.*?```")
_BULLET = re.compile(
    r"(?:(?:[-*+>•·‣◦▪–—]|\(?\d{1,3}[.)]|\[\d{1,3}\]|#\d{1,3}[.:)]?|\[[ xX]\])\s+)+"
)
_HEADING = re.compile(
    r"(?P<level>#{1,6})\s+(?P<a>.+)|(?:\*\*|__)(?P<b>[^*_]{1,60})(?:\*\*|__):?"
    r"|[=-]{2,}\s*(?P<c>[^=-]{1,60})[=-]{2,}|[\[<](?P<d>[A-Za-z_ ]{1,40})[\]>]:?"
)
_RULE = re.compile(r"[-=_*|:+\s{}\[\],#]*")
_FIELD = re.compile(r"""["'*]*([A-Za-z][\w ]{0,30}?)["'*]*\s*[:=][\s*]*(.*)""")
_MOST_TITLE_WORDS = 4
_PROSE_WORDS = 4
_MOST_FIELDS = 50
# A heading's rank: `#` to `######`, then other titles, then labels by their indentation.
_TITLE, _LABEL = 7, 8


def passages_of(text: str, headings: Path = (), fields: Path = (), depth: int = 0) -> list[Passage]:
    lines = _Lines(headings, fields, depth)
    text = _DIFF.sub(lambda diff: re.sub(r"(?m)^- ?(\w.*)", r"~~\1~~", diff[0]), text)
    for node in trees_in(_FENCE.sub("", text)) if depth < MOST_DEPTH else [text]:
        if isinstance(node, str):
            for line in node.splitlines():
                lines.add(line)
        else:
            lines.add_tree(node)
    return lines.finish()


def _walk(node: Node, headings: Path, fields: Path, depth: int) -> Iterator[Passage]:
    if isinstance(node, str):
        yield from passages_of(node, headings, fields, depth + 1)
    elif isinstance(node, Record):
        yield from _record(node, headings, fields, depth + 1)
    elif (
        len(node) == 3
        and all(isinstance(one, str) and one.count(" ") < 2 for one in node)
        and "_" in str(node[1])
    ):
        # A graph's triple.
        yield Passage(" ".join(map(str, node)), headings, fields)
    else:
        for one in node:
            yield from _walk(one, headings, fields, depth + 1)


def _record(record: Record, headings: Path, inherited: Path, depth: int) -> Iterator[Passage]:
    pairs = list(_flattened(record))
    keys = Counter(key for key, _ in pairs)
    below: list[tuple[str, Node]] = []
    short: list[tuple[str, str]] = []
    for key, node in pairs:
        if isinstance(node, str) and keys[key] == 1 and not _is_prose(key, node):
            short.append((key, node))
        else:
            below.append((key, node))
    own = tuple(f"{spaced(key)}: {value}" for key, value in short)
    content = [(key, value) for key, value in short if not is_qualifier(key)]
    if not any(isinstance(node, str) for _, node in below):
        titles = [value for key, value in short if below and key.lower() in TITLE_KEYS]
        listed = [f"{spaced(k)}: {v}" for k, v in content if v not in titles]
        if listed or (own and not below):
            text = ", ".join(listed or own)
            is_frame = not listed and not any(key.lower() in ("from", "to") for key in keys)
            yield Passage(text, headings, (*inherited, *own), is_record=True, is_frame=is_frame)
        headings = (*headings, *titles)
        own = tuple(f"{spaced(key)}: {value}" for key, value in short if is_qualifier(key))
    for key, node in below:
        is_plain = not key or key.lower() in TEXT_KEYS
        path = headings if is_plain else (*headings, spaced(key))
        yield from _walk(node, path, (*inherited, *own), depth)


def _flattened(record: Record) -> Iterator[tuple[str, Node]]:
    """An element that holds only text is a value, and `metadata` is part of its record."""
    for key, node in record.pairs:
        if isinstance(node, Record) and [name for name, _ in node.pairs] in ([], [""]):
            node = node.pairs[0][1] if node.pairs else "null" if is_qualifier(key) else []
        if isinstance(node, Record) and key.lower() in (
            "metadata",
            "meta",
            "attributes",
            "validity",
        ):
            yield from _flattened(node)
        elif isinstance(node, list) and is_qualifier(key) and all(isinstance(n, str) for n in node):
            yield key, " - ".join(map(str, node)) or "null"
        else:
            yield key, node


def _is_prose(key: str, value: str) -> bool:
    if key.lower() in TEXT_KEYS - {"value"} or not key:
        return True
    return (value.count(" ") >= _PROSE_WORDS - 1 or "\n" in value) and not is_qualifier(key)


@dataclass
class _Heading:
    rank: int
    text: str
    is_used: bool = False
    # Whether the lines under it are bullets or indented, once there is one.
    has_list: bool = False


class _Lines:
    """Reads plain text and Markdown, line by line."""

    def __init__(self, headings: Path, fields: Path, depth: int) -> None:
        self._outer, self._fields, self._depth = headings, fields, depth
        self._passages: list[Passage] = []
        self._open: list[_Heading] = []
        self._columns: list[str] | None = None
        # The line above and its indentation, if this line may go on from it.
        self._last: Passage | None = None
        self._indent = 0
        self._waiting: Path = ()

    def add(self, line: str) -> None:
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        bullet = _BULLET.match(text)
        text = text[bullet.end() :] if bullet else text
        if _RULE.fullmatch(text):
            self._break(text)
        elif text.startswith("|") and text.count("|") > 2:
            self._add_row(text)
        elif bullet and text[0] in "{[" and any(not isinstance(n, str) for n in trees_in(text)):
            self._passages += passages_of(text, self._use(), self._fields, self._depth + 1)
        elif not self._add_heading(text, indent, bool(bullet)):
            self._add_text(text, indent, bool(bullet))

    def add_tree(self, node: Node) -> None:
        self._last = None
        self._passages += _walk(node, self._use(), self._fields, self._depth)

    def finish(self) -> list[Passage]:
        self._flush()
        self._close(0)
        return self._passages

    def _break(self, text: str) -> None:
        last = self._last
        self._flush()
        if last and len(text) > 2 and set(text) in ({"="}, {"-"}) and _is_title(last.text):
            self._passages.pop()
            self._close(_TITLE)
            self._open.append(_Heading(_TITLE, last.text))
        elif "|" not in text:
            self._columns = None
            if self._open and self._open[-1].is_used:
                self._close(_LABEL)
        self._last = None

    def _add_heading(self, text: str, indent: int, is_bullet: bool) -> bool:
        if (found := _HEADING.fullmatch(text)) and not (is_bullet and ":" not in text):
            rank = len(found["level"] or "") or (_LABEL + indent + 1 if is_bullet else _TITLE)
            text = found["a"] or found["b"] or found["c"] or found["d"]
        elif text.endswith(":") and not self._is_field(text, indent):
            rank = _LABEL + indent + is_bullet
        elif not is_bullet and _is_title(text) and ":" not in text and is_section(text):
            rank = _TITLE
        else:
            return False
        self._flush()
        self._close(rank)
        self._open.append(_Heading(rank, text.strip(" *_:#")))
        self._last = self._columns = None
        return True

    def _is_field(self, text: str, indent: int) -> bool:
        """Such as an `invalid_at:` that is left empty."""
        return bool(self._last) and "_" in text and is_qualifier(text[:-1])

    def _add_text(self, text: str, indent: int, is_bullet: bool) -> None:
        last, field = self._last, _FIELD.fullmatch(text)
        is_nested = last is not None and indent > self._indent
        has_room = len(last.fields if last else self._waiting) < _MOST_FIELDS
        if field and has_room and is_qualifier(field[1]) and _is_short(field):
            note = f"{spaced(field[1])}: {field[2].strip(',')}"
            if last and (is_nested or not is_bullet):
                last.fields += (note,)
                return
            # It opens a record, whose text is still to come.
            if is_bullet:
                self._flush()
            self._waiting, self._last = (*self._waiting, note), None
            return
        if is_bullet:
            self._flush()
        if last and not is_bullet and not field and _wraps(last.text, text, is_nested):
            last.text += f" {text}"
            return
        self._leave_lists(indent, is_bullet)
        headings = self._use()
        if last and is_nested:
            last.after = last.after or text
            if _is_title(last.text) and ":" not in last.text:
                self._open.append(_Heading(_LABEL + self._indent + 1, last.text, True, True))
                last.is_frame, headings = True, (*headings, last.text)
        fields, self._waiting = (*self._fields, *self._waiting), ()
        self._last, self._indent = Passage(text, headings, fields), indent
        self._passages.append(self._last)

    def _flush(self) -> None:
        """Fields that no text followed are a record of their own."""
        if waiting := self._waiting:
            is_frame = all(re.match(r".*\b(?:\w*id|score|rank|count):", f, re.I) for f in waiting)
            fields = (*self._fields, *waiting)
            text = ", ".join(waiting)
            self._passages.append(Passage(text, self._use(), fields, True, is_frame))
            self._waiting = ()

    def _leave_lists(self, indent: int, is_bullet: bool) -> None:
        """A label such as "Before:" ends with the list under it."""
        depth = _LABEL + indent + is_bullet
        while self._open and (label := self._open[-1]).rank >= _LABEL:
            if not label.is_used:
                label.has_list = depth > label.rank
            if not label.has_list or depth > label.rank:
                break
            self._open.pop()

    def _add_row(self, text: str) -> None:
        cells = [cell.strip() for cell in text.strip("|").split("|")]
        headings = self._use()
        if self._columns is None:
            self._columns = cells
            self._passages.append(Passage(text, headings, is_frame=True))
            return
        own = (f"{key}: {cell or 'null'}" for key, cell in zip(self._columns, cells, strict=False))
        self._passages.append(Passage(text, headings, (*self._fields, *own), is_record=True))

    def _use(self) -> Path:
        for heading in self._open:
            heading.is_used = True
        return (*self._outer, *(heading.text for heading in self._open[-MOST_DEPTH:]))

    def _close(self, rank: int) -> None:
        while self._open and self._open[-1].rank >= rank:
            heading = self._open.pop()
            if not heading.is_used:
                is_frame = _is_title(heading.text)
                self._passages.append(Passage(heading.text, self._outer, is_frame=is_frame))


def _is_title(text: str) -> bool:
    return text.count(" ") < _MOST_TITLE_WORDS and not text.endswith((".", "!", "?", "。"))


def _is_short(field: re.Match[str]) -> bool:
    """In "User: I live in Oxmere", the key is a speaker and the rest a statement."""
    key, value = field[1].lower(), field[2]
    if key in ("user", "event", "state", "query", "current", "latest", "active", "outdated"):
        return value.strip('",').lower() in ("true", "false", "yes", "no")
    is_flag = key.endswith(("ed", "stale", "obsolete", "historical", "valid"))
    if is_flag and not re.match(r"\W*(?:\d|true|false|yes|no\b|null|none)", value, re.I):
        return False
    return sum(word.isalpha() for word in value.split()) < _PROSE_WORDS


def _wraps(above: str, text: str, is_nested: bool) -> bool:
    """Whether a line only goes on with the sentence above it."""
    is_open = above[-1].isalnum() or above[-1] == ","
    is_loose = above.endswith((" in", " at", " to", " the", " is", " and", " of", " for", " from"))
    return is_open and (is_loose or (text[0].islower() and (is_nested or len(above) > 60)))
