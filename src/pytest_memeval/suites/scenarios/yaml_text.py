"""Reading YAML with every scalar left as the text that was typed, and with line numbers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text
from pytest_memeval.text import one_line

MOST_BYTES = 8_000_000
MOST_LEVELS = 16
# Both count what aliases repeat.
MOST_NODES = 500_000
MOST_CHARACTERS = 2 * MOST_BYTES

_TOO_DEEP = f"nested more than {MOST_LEVELS} levels deep. Flatten it"
_HASH = re.compile(r"[ \t]+#[^\s#]")
_HALF = re.compile(r"\\(?:u|U0000)[dD][89a-fA-F]")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Mapping(dict[str, Any]):
    lines: dict[str | int, int]


class _List(list[Any]):
    lines: dict[str | int, int]


def read_yaml(path: Path) -> Any:
    """Mappings, lists and strings. A value left empty is None."""
    text = read_text(path, limit=MOST_BYTES)
    try:
        return _Tree(path, text).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        if "end of stream" in str(error.problem) or "expected ':'" in str(error.problem):
            mark = error.context_mark or mark
        place = f"{path}:{mark.line + 1 if mark else 1}"
        # libyaml reads ahead, so its own limit can come before ours.
        if "nesting" in str(error.problem):
            raise InputError(f"{place}: {_TOO_DEEP}.") from None
        raise InputError(
            f"{place}: not valid YAML: {error.problem}. Indent with spaces, and put quotes around "
            "text that holds ': ' or starts with punctuation."
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(int(error.character))))) + 1
        raise InputError(f"{path}:{line}: holds a control character. Remove it.") from None


def line_of(tree: object, place: Sequence[str | int]) -> int:
    """The line of the deepest key or item along `place`. Parts that name nothing are skipped."""
    line = 1
    for part in place:
        if isinstance(tree, _Mapping | _List) and part in tree.lines:
            line, tree = tree.lines[part], tree[part]  # type: ignore[index]
    return line


def _paired(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class _Tree:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        # libyaml refuses the escape for half an emoji, and so also a whole one as JSON writes it.
        self._has_halves = bool(_HALF.search(text))
        loader = yaml.BaseLoader if self._has_halves else _LOADER
        self._events: Iterator[Any] = yaml.parse(text, Loader=loader)
        self._lines = re.split("[\n\x85\u2028\u2029]", text)
        self._anchors: dict[str, tuple[object, int, int]] = {}
        self._nodes = self._characters = 0

    def document(self) -> object:
        found = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 1)) is not None:
                if found is not None:
                    raise self._error(event, "a second document. List them under `scenarios`")
                found = node
        return found

    def _node(self, event: Any, level: int) -> object:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if level > MOST_LEVELS:
            raise self._error(event, _TOO_DEEP)
        if event.tag and not event.tag.endswith(":str"):
            raise self._error(event, "text that starts with '!' needs quotes around it")
        nodes, characters = self._nodes, self._characters
        node: object
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value))
            self._check_not_cut(event)
            value = _paired(event.value) if self._has_halves else event.value
            node = value if value or event.style else None
        else:
            self._count(event, 1, 0)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = self._list(level) if is_list else self._mapping(level)
        if event.anchor:
            self._anchors[event.anchor] = node, self._nodes - nodes, self._characters - characters
        return node

    def _check_not_cut(self, event: Any) -> None:
        """YAML would read "Room #17" as "Room"."""
        end = event.end_mark
        if event.value and not event.style and _HASH.match(self._lines[end.line], end.column):
            advice = "Put quotes around the text, or a space after the '#' if it is one"
            raise self._error(event, f"to YAML, this '#' starts a comment. {advice}")

    def _alias(self, event: Any) -> object:
        if event.anchor not in self._anchors:
            raise self._error(event, "this alias has no anchor. Quote text that starts with '*'")
        node, nodes, characters = self._anchors[event.anchor]
        self._count(event, nodes, characters)
        return node

    def _list(self, level: int) -> _List:
        items = _List()
        items.lines = {}
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.lines[len(items)] = event.start_mark.line + 1
            items.append(self._node(event, level + 1))
        return items

    def _mapping(self, level: int) -> _Mapping:
        mapping = _Mapping()
        mapping.lines = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._node(event, level + 1)
            if not isinstance(key, str):
                raise self._error(event, "a key must be a word. Quote text that starts with '{'")
            if key in mapping:
                raise self._error(
                    event,
                    f"the key {one_line(key, 40)!r} repeats the one on line {mapping.lines[key]}. "
                    "Remove one, or start a new item with '- '",
                )
            mapping.lines[key] = event.start_mark.line + 1
            mapping[key] = self._node(next(self._events), level + 1)
        return mapping

    def _count(self, event: Any, nodes: int, characters: int) -> None:
        self._nodes += nodes
        self._characters += characters
        if self._nodes > MOST_NODES or self._characters > MOST_CHARACTERS:
            raise self._error(
                event,
                f"with its aliases expanded, the file passes the limit of {MOST_NODES:,} values "
                f"or {MOST_CHARACTERS:,} characters. Use fewer aliases, or split it",
            )

    def _error(self, event: Any, message: str) -> InputError:
        return InputError(f"{self._path}:{event.start_mark.line + 1}: {message}.")
