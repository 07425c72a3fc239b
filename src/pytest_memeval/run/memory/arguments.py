"""Python arguments as the keys of a scenario's step, so that both follow the same rules."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, timedelta
from typing import TypeVar

from pydantic import BaseModel

from pytest_memeval.contract import Event, Fact
from pytest_memeval.errors import InputError
from pytest_memeval.tables import read_table
from pytest_memeval.text import one_line

__tracebackhide__ = True

T = TypeVar("T", bound=BaseModel)

_REFERENCES = ("supersedes", "forget", "rests_on")


def validated(
    model: type[T], keys: Mapping[str, object], method: str, told: Collection[Event | Fact]
) -> T:
    """`told` is what the keys may refer to. Raises InputError."""
    given = {
        key: _ids(value, method, told) if key in _REFERENCES else _as_typed(value)
        for key, value in keys.items()
        if value is not None
    }
    return read_table(model, given, f"{method}()")


def _as_typed(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.days} days {value.seconds + value.microseconds / 1e6:.2f} seconds"
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return value


def _ids(value: object, method: str, told: Collection[Event | Fact]) -> object:
    if value == "all":
        return value
    several = isinstance(value, Iterable) and not isinstance(value, str)
    items = list(value) if isinstance(value, Iterable) and several else [value]
    ids = [item.id for item in items if isinstance(item, Event | Fact) and item in told]
    if len(ids) < len(items):
        stranger = next(i for i in items if not isinstance(i, Event | Fact) or i not in told)
        raise InputError(
            f"{method}(): give what tell() or write() returned in this test, "
            f"not {one_line(repr(stranger), 60)}."
        )
    return ids if several else ids[0]
