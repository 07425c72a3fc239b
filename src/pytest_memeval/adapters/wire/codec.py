"""Messages as lines of JSON, and the contract's types as JSON values."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from datetime import UTC, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from pytest_memeval.contract import Scope
from pytest_memeval.redact import redact
from pytest_memeval.text import one_line

Message = dict[str, Any]

MOST_MESSAGE_BYTES = 64 * 2**20
TOO_LARGE = f"a message larger than the limit of {MOST_MESSAGE_BYTES // 2**20} MiB"

_JSON_NAMES: dict[Any, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
    NoneType: "null",
}


class Malformed(ValueError):
    """A message breaks the protocol. Reads on from "The engine sent ..."."""


class Member(NamedTuple):
    name: str
    kind: Any
    required: bool


def dump_message(message: Mapping[str, Any]) -> bytes:
    """One line of ASCII, which no reader's encoding or idea of a line end can break."""
    return json.dumps(message, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def load_message(line: bytes) -> Message:
    if len(line) > MOST_MESSAGE_BYTES:
        raise Malformed(TOO_LARGE)
    try:
        message = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Malformed(f"text that is not UTF-8: {excerpt(line)}") from None
    except RecursionError:
        raise Malformed("JSON that is nested too deeply") from None
    except ValueError:
        raise Malformed(f"text that is not JSON: {excerpt(line)}") from None
    if not isinstance(message, dict):
        raise Malformed(f"JSON that is not an object: {excerpt(line)}")
    return message


def excerpt(line: bytes) -> str:
    return f"`{one_line(redact(line[:2000].decode(errors='replace')), 120)}`"


def encode(value: Any) -> Any:
    """A value of the contract's types as JSON. An unset field is null, but for a `project`."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Sequence):
        return [encode(item) for item in value]
    # An engine that has no projects may take a scope's fields to be exactly these.
    if isinstance(value, Scope) and value.project is None:
        return {"user": value.user, "workspace": value.workspace}
    return {name: encode(getattr(value, name)) for name, _, _ in members(value.__class__)}


def decode(kind: Any, value: object, place: str) -> Any:
    """`value` as the annotation `kind`. Unknown fields are ignored, and null means unset."""
    if kind in _JSON_NAMES:
        return _plain(kind, value, place)
    if kind is datetime:
        return _time(value, place)
    if is_dataclass(kind):
        return _record(kind, _plain(dict, value, place), place)
    origin, inner = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None else decode(inner[0], value, place)
    if origin is Literal:
        if value not in inner:
            raise Malformed(f"a message whose `{place}` is none of: {', '.join(inner)}")
        return value
    items = enumerate(_plain(list, value, place))
    return tuple(decode(inner[0], item, f"{place}[{number}]") for number, item in items)


def take(message: Mapping[str, Any], name: str, kind: Any) -> Any:
    return decode(kind, message.get(name), name)


@cache
def members(kind: Any) -> tuple[Member, ...]:
    hints = get_type_hints(kind)
    return tuple(Member(f.name, hints[f.name], f.default is MISSING) for f in fields(kind))


def _record(kind: Any, values: Message, place: str) -> object:
    return kind(
        **{
            name: decode(member, values.get(name), f"{place}.{name}")
            for name, member, required in members(kind)
            if required or values.get(name) is not None
        }
    )


def _plain(kind: type, value: Any, place: str) -> Any:
    if type(value) is kind:
        return value
    # Most languages do not tell 3 from 3.0.
    if kind is float and type(value) is int and abs(value) < 1e300:
        return float(value)
    if kind is int and type(value) is float and value.is_integer():
        return int(value)
    found = "missing or null" if value is None else _JSON_NAMES[type(value)]
    raise Malformed(f"a message whose `{place}` is {found}, where it must be {_JSON_NAMES[kind]}")


def _time(value: object, place: str) -> datetime:
    text = _plain(str, value, place)
    try:
        time = datetime.fromisoformat(text.upper())
    except ValueError:
        raise Malformed(
            f"a message whose `{place}` is not an ISO 8601 time, such as 2025-01-31T09:00:00Z"
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
