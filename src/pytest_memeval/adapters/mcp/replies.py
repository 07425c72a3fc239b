"""Reading a tool's reply as the mapping says. One that does not fit is an error, never a miss."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pytest_memeval.adapters.mcp.connection import Reply
from pytest_memeval.adapters.mcp.settings import Read, Store
from pytest_memeval.adapters.mcp.templates import filled
from pytest_memeval.errors import EngineError
from pytest_memeval.redact import redact
from pytest_memeval.text import one_line

# It keeps its type, since it is sent back.
Id = str | int


class Misfit(EngineError):
    """The reply is not as the mapping says."""


@dataclass(frozen=True)
class Item:
    text: str
    ids: tuple[str, ...] = ()
    score: float | None = None
    time: datetime | None = None
    scope: str | None = None


def excerpt(reply: Reply) -> str:
    return one_line(redact(reply.text or json.dumps(reply.structured)), 300)


def stored_ids(call: Store, reply: Reply) -> list[Id]:
    if call.pattern:
        if ids := [found["id"] for found in re.finditer(call.pattern, reply.text)]:
            return ids
        raise Misfit("`pattern` does not match")
    found = _at(_data(reply, call.id), call.id or "", "id")
    if not all(isinstance(id, Id) for id in found):
        raise Misfit(f"`id` must name a text or a whole number{_fields(found[0])}")
    return found


def next_cursor(path: str, reply: Reply) -> object:
    """The last page may lack the field."""
    with suppress(Misfit):
        return next(iter(_at(_data(reply, path), path, "cursor")), None)
    return None


def items_of(call: Read, reply: Reply, values: Mapping[str, object]) -> list[Item]:
    if call.pattern or call.after:
        return _prose_items(call, reply.text, values)
    data = _data(reply, call.items)
    if call.items:
        rows = _at(data, call.items, "items")
    elif isinstance(data, Mapping) and call.text.partition(".")[0] not in data:
        raise Misfit(f"set `items` to the field that holds the memories{_fields(data)}")
    else:
        rows = data if isinstance(data, list) else [data]
    return [item for row in rows if (item := _item(call, row)).text.strip()]


def _prose_items(call: Read, text: str, values: Mapping[str, object]) -> list[Item]:
    if call.after:
        _, found, text = text.partition(str(filled(call.after, values)))
        if not found:
            raise Misfit("`after` is not in it. If it means that nothing was found, set `empty`")
    if not text.strip():
        return []
    if not call.pattern:
        return [Item(text.strip())]
    rows = [found.groupdict() for found in re.finditer(call.pattern, text)]
    if not rows:
        raise Misfit("`pattern` does not match. If it means that nothing was found, set `empty`")
    return [_from_fields({k: [v] for k, v in row.items() if v is not None}) for row in rows]


def _item(call: Read, row: object) -> Item:
    paths = {name: getattr(call, name) for name in ("id", "score", "time", "scope")}
    paths = {name: path for name, path in paths.items() if path}
    if isinstance(row, str) and not paths:
        return Item(row)
    fields = {"text": _at(row, call.text, "text")}
    return _from_fields(fields | {name: _at(row, path, name) for name, path in paths.items()})


def _from_fields(fields: Mapping[str, list[Any]]) -> Item:
    if nested := next((v for v in fields.get("text", ()) if isinstance(v, Mapping)), None):
        raise Misfit(f"`text` names an object, not a text{_fields(nested)}")
    score, time, scope = (next(iter(fields.get(k, ())), None) for k in ("score", "time", "scope"))
    try:
        return Item(
            "\n".join(map(str, fields.get("text", ()))),
            tuple(map(str, fields.get("id", ()))),
            None if score is None else float(score),
            None if time is None else _time(time),
            None if scope is None else str(scope),
        )
    except (ValueError, TypeError, OverflowError, OSError):
        raise Misfit("`score` must name a number, and `time` an ISO date or seconds") from None


def _time(value: str | float) -> datetime:
    if not isinstance(value, str):
        return datetime.fromtimestamp(value, UTC)
    time = datetime.fromisoformat(value)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _data(reply: Reply, path: str | None) -> object:
    data = reply.structured
    if data is None:
        # Without a schema, Python's SDK sends each member of a list as a block.
        blocks = [_parsed(block) for block in reply.blocks]
        return blocks[0] if len(blocks) == 1 else blocks
    # With one, it wraps whatever is no object in {"result": ...}.
    wrapped = isinstance(data, Mapping) and list(data) == ["result"]
    if wrapped and (path or "").partition(".")[0] != "result":
        return _parsed(data["result"])
    return data


def _parsed(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _at(data: object, path: str, key: str) -> list[Any]:
    """The values at a dotted path. Each list on the way gives all its members."""
    found = _spread([data])
    for name in path.split("."):
        for holder in found:
            if not isinstance(holder, Mapping) or name not in holder:
                raise Misfit(f"it has no field {name!r}, which `{key}` names{_fields(holder)}")
        found = _spread([holder[name] for holder in found])
    return found


def _spread(values: list[Any]) -> list[Any]:
    members = (m for value in values for m in (value if isinstance(value, list) else [value]))
    return [member for member in members if member is not None]


def _fields(holder: object) -> str:
    if not isinstance(holder, Mapping):
        return " (it is no JSON object: for prose, use `pattern` or `empty`)"
    return f" (its fields are {one_line(', '.join(map(str, holder)), 200)})"
