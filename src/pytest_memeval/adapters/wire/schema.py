"""The JSON Schema of the extension's messages, made from the types that the codec reads."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, get_args, get_origin

from pytest_memeval.adapters.wire.codec import members
from pytest_memeval.adapters.wire.protocol import (
    ARGUMENTS,
    B2,
    EXTENSION,
    METHODS,
    REFUSED,
    UNSUPPORTED,
    Allowance,
    Failure,
    Offer,
    Paid,
)
from pytest_memeval.contract import (
    CONTRACT_VERSION,
    FEATURES,
    Event,
    Evidence,
    Fact,
    Grant,
    Query,
    Request,
    Scope,
)

Schema = dict[str, Any]

_PLAIN: dict[Any, Schema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    dict: {"type": "object"},
    datetime: {"type": "string", "format": "date-time"},
}


def wire_schema() -> Schema:
    contract = (Scope, Event, Fact, Query, Request, Grant, Evidence)
    records = (*contract, Offer, Allowance, Paid, Failure)
    definitions = {kind.__name__: _record(kind) for kind in records}
    definitions["Offer"]["properties"] |= {
        "version": {"const": CONTRACT_VERSION},
        "methods": {"type": ["array", "null"], "items": {"enum": list(METHODS)}},
        "features": {"type": ["array", "null"], "items": {"enum": list(FEATURES)}},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"pytest-memeval wire protocol, version {CONTRACT_VERSION}",
        "description": "One line on stdio, or the body of one HTTP request or response. "
        "Unknown fields are ignored.",
        "anyOf": [_ref("request"), _ref("reply")],
        "$defs": {
            "request": {"oneOf": [_hello(), _shutdown(), *map(_call, METHODS)]},
            "reply": {"anyOf": [_ref("hello_ack"), _shutdown_ack(), _success(), _failure()]},
            "hello_ack": _hello_ack(),
            **definitions,
        },
    }


def _hello() -> Schema:
    on_stdio = {
        "owner": _of(dict),
        "paths": _object({f"{name}_dir": _of(str) for name in ("state", "config", "artifact")}),
        "capabilities_requested": _of(Sequence[str]),
        "config_overrides": _of(dict),
    }
    return _request("hello", {"contract_version": {"const": B2}}, on_stdio)


def _shutdown() -> Schema:
    return _request("shutdown", {})


def _call(method: str) -> Schema:
    required = {"id": _of(int)}
    if method in ARGUMENTS:
        name, kind = ARGUMENTS[method]
        required[name] = _of(kind)
    if method == "reset":
        about = (
            "Each scope that this client has written to or named in a grant since its last reset."
        )
        required["scopes"] = {**_of(Sequence[Scope]), "description": about}
    return _request(f"{EXTENSION}.{method}", required, {"allowance": _of(Allowance)})


def _request(op: str, required: Schema, optional: Schema | None = None) -> Schema:
    client = {**_of(str), "description": "Over HTTP: the same from a hello to its shutdown."}
    fields = _object({"op": {"const": op}, **required}, {"client": client, **(optional or {})})
    return {"title": op, **fields}


def _hello_ack() -> Schema:
    return _object(
        {"op": {"const": "hello_ack"}, "ok": {"const": True}, EXTENSION: _of(Offer)},
        {
            "contract_version": {"const": B2},
            "identity": _object({}, {"id": _of(str), "version": _of(str)}),
        },
    )


def _shutdown_ack() -> Schema:
    return _object({"op": {"const": "shutdown_ack"}, "ok": {"const": True}})


def _success() -> Schema:
    results = {
        "query, export": {"type": "array", "items": {"anyOf": [_of(Evidence), _of(str)]}},
        "answer": _of(str),
        "metadata, usage": _of(dict),
        "answer, to abstain, and every other method": {"type": "null"},
    }
    result = {"anyOf": [{"title": title, **schema} for title, schema in results.items()]}
    return _object({"id": _of(int), "ok": {"const": True}}, {"result": result, "paid": _of(Paid)})


def _failure() -> Schema:
    about = f"`{UNSUPPORTED}` skips probes, `{REFUSED}` declines a write, any other is a fault."
    error = {**_of(Failure), "description": about}
    return _object({"ok": {"const": False}, "error": error}, {"id": _of(int), "paid": _of(Paid)})


def _record(kind: Any) -> Schema:
    # To the codec, null in an optional field is the same as no field.
    return _object(
        {name: _of(member) for name, member, required in members(kind) if required},
        {name: _of(member | None) for name, member, required in members(kind) if not required},
    )


def _of(kind: Any) -> Schema:
    if kind in _PLAIN:
        return dict(_PLAIN[kind])
    if isinstance(kind, type):
        return _ref(kind.__name__)
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Literal:
        return {"enum": list(inner)}
    if origin is Sequence:
        return {"type": "array", "items": _of(inner[0])}
    return {"anyOf": [_of(inner[0]), {"type": "null"}]}


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    properties = {**required, **(optional or {})}
    return {"type": "object", "properties": properties, "required": list(required)}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}
