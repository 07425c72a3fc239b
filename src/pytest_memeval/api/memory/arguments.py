"""Python arguments as the keys of a scenario's step, so that both follow the same rules."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import date, timedelta
from typing import TypeVar

from pydantic import BaseModel

from pytest_memeval.contract import Event, Fact
from pytest_memeval.errors import InputError
from pytest_memeval.tables import read_table
from pytest_memeval.text import one_line

T = TypeVar("T", bound=BaseModel)

# The key of a method's first argument, which has another name in Python.
_FIRST_KEY = re.compile(r"(?<=\(\): )(say|write|ask|noise|after): ")


def validated(model: type[T], keys: Mapping[str, object], method: str) -> T:
    """Raises InputError."""
    given = {key: _as_typed(value) for key, value in keys.items() if value is not None}
    try:
        return read_table(model, given, f"{method}()")
    except InputError as error:
        raise InputError(_FIRST_KEY.sub("", str(error), count=1)) from None


def ids_of(given: Iterable[object], told: Collection[Event | Fact], method: str) -> list[str]:
    """Raises InputError unless each is among `told`."""
    ids = []
    for one in given:
        if not isinstance(one, Event | Fact) or one not in told:
            raise InputError(
                f"{method}(): give what tell() or write() returned in this test, "
                f"not {one_line(repr(one), 60)}."
            )
        ids.append(one.id)
    return ids


def _as_typed(value: object) -> object:
    """As someone would have typed it into a file."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.days} days {value.seconds + value.microseconds / 1e6:.2f} seconds"
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, Mapping):
        return {key: _as_typed(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_as_typed(item) for item in value]
    return value
