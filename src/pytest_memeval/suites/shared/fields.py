"""Taking fields from a record, with errors that name the file, the record and the field."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from typing import Any, TypeVar, cast

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.shared.dates import parse_time
from pytest_memeval.text import encodable, one_line

Choice = TypeVar("Choice", bound=str)

_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
_SEPARATORS = re.compile(r"[\W_]+")
_PLAIN_ID = re.compile(r"[A-Za-z0-9_.-]{1,80}")
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9_.-]+")


class Fields:
    """A JSON object. `where` starts each error, such as "data.json: record 3"."""

    __slots__ = ("values", "where")

    def __init__(self, values: object, where: str) -> None:
        if not isinstance(values, dict):
            raise InputError(f"{where}: is {_kind(values)}, but must be an object.")
        self.values: dict[str, Any] = values
        self.where = where

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")

    def refuse_unknown(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(f"unknown field {one_line(key, 40)!r}. {suggest(key, keys)}")

    def named(self, name: str) -> "Fields":
        return Fields(self.values, f"{self.where} ({one_line(name, 60)})")

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def spelling(self, *keys: str) -> str:
        """Which of these names for one field it uses. If none, the first."""
        filled = (key for key in keys if self.has(key))
        return next(filled, None) or next((key for key in keys if key in self.values), keys[0])

    def get(self, key: str) -> Any:
        if (value := self.values.get(key)) is None:
            raise self.error(f"the field {key!r} is missing. Add it, or download the file again.")
        return value

    def nested(self, key: str) -> Any:
        """Copies made from tables keep a list or an object as JSON text."""
        if isinstance(value := self.get(key), str) and value.lstrip().startswith(("[", "{")):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        return value

    def text(self, key: str, default: str | None = None) -> str:
        """A string, or a number as one."""
        value = self.values.get(key)
        if isinstance(value, str):
            return encodable(value)
        if value is None and default is not None:
            return default
        return self._as_text(key, self.get(key))

    def filled(self, key: str) -> str:
        if not (text := self.text(key)).strip():
            raise self.error(f"{key!r} is empty. Fill it in.")
        return text

    def texts(self, key: str, *, optional: bool = False) -> list[str]:
        """A list of strings. One alone need not be in a list."""
        if optional and not self.has(key):
            return []
        values = self.nested(key)
        return [self._as_text(key, v) for v in (values if isinstance(values, list) else [values])]

    def flag(self, key: str) -> bool:
        value = self.values.get(key)
        if value is None or isinstance(value, bool):
            return bool(value)
        word = str(value).strip().lower()
        if word not in ("true", "false", "1", "0"):
            raise self._wrong(key, value, "true or false")
        return word in ("true", "1")

    def choice(self, key: str, choices: Collection[Choice], default: str | None = None) -> Choice:
        word = self.text(key, default).strip().lower()
        if choice := matching(word, choices):
            return choice
        raise self.error(f"{key!r} is {one_line(word, 40)!r}. {suggest(word, choices)}")

    def time(self, key: str) -> datetime:
        return self.as_time(key, self.text(key))

    def as_time(self, key: str, text: str) -> datetime:
        try:
            return parse_time(text)
        except ValueError:
            raise self.error(
                f"{key!r} is {one_line(text, 40)!r}, which is not a date that can be read in just "
                "one way. Write it like 2024-03-15 or 2024-03-15T14:30:00Z."
            ) from None

    def items(self, key: str) -> list[Any]:
        if not isinstance(value := self.nested(key), list):
            raise self._wrong(key, value, "a list")
        return value

    def child(self, key: str) -> "Fields":
        return Fields(self.nested(key), f"{self.where}, {key}")

    def children(self, key: str) -> Iterator["Fields"]:
        return objects(self.items(key), f"{self.where}, {key}")

    def _as_text(self, key: str, value: object) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self._wrong(key, value, "text")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return encodable(str(value))

    def _wrong(self, key: str, value: object, wanted: str) -> InputError:
        return self.error(f"{key!r} holds {_kind(value)}, but must hold {wanted}.")


def matching(word: str, choices: Collection[Choice]) -> Choice | None:
    """The choice that `word` spells, whatever its letter case and separators."""
    if word in choices:
        return cast(Choice, word)
    return next((choice for choice in choices if _letters(choice) == _letters(word)), None)


def _letters(word: str) -> str:
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", word).lower())


def objects(values: object, where: str) -> Iterator[Fields]:
    if not isinstance(values, list):
        raise InputError(f"{where}: is {_kind(values)}, but must be a list.")
    return (Fields(value, f"{where}[{place}]") for place, value in enumerate(values))


def plain_id(name: str) -> str:
    """`name` if it can be part of a node id, else a likeness that no other name shares."""
    name = name.strip()
    if _PLAIN_ID.fullmatch(name):
        return name
    digest = sha256(name.encode(errors="replace")).hexdigest()[:6]
    return f"{_NOT_PLAIN.sub('_', name)[:60]}-{digest}"


def refuse_repeats(ids: Iterable[str], where: object, what: str) -> None:
    seen: dict[str, int] = {}
    for number, name in enumerate(ids, 1):
        if (first := seen.setdefault(name, number)) != number:
            raise InputError(
                f"{where}: {what}s {first} and {number} both have the id "
                f"{one_line(name, 60)!r}. Remove one, or give each its own."
            )


def _kind(value: object) -> str:
    return "null" if value is None else _KINDS.get(type(value), "a number")
