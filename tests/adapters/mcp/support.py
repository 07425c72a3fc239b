"""Mappings of the notes server."""

import shlex
import sys
from pathlib import Path

import pytest

from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import InputError

SERVER = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("notes.py"))])
SCRATCH = f"{SERVER} {{store}}/notes.json"
FIELDS = {"items": "notes", "id": "id"}
PLAIN = {
    "command": SCRATCH,
    "ingest": {"tool": "save", "arguments": {"text": "{text}"}, "id": "note.id"},
    "query": {"tool": "find", "arguments": {"query": "{text}", "limit": "{top_k}"}, **FIELDS},
}
FORGET = {"tool": "delete", "arguments": {"id": "{id}"}}


def changed(table, **arguments):
    return {**table, "arguments": {**table.get("arguments", {}), **arguments}}


SCOPED = {
    "command": SCRATCH,
    "ingest": changed(PLAIN["ingest"], user="{scope}"),
    "query": changed(PLAIN["query"], user="{scope}"),
    "export": {"tool": "list", "arguments": {"user": "{scope}", "offset": "{offset}"}, **FIELDS},
    "forget": changed(FORGET, user="{scope}"),
    "write": {},
}


def opened(mapping, **more):
    return open_engine("mcp", {k: v for k, v in {**mapping, **more}.items() if v is not None})


def refusal(mapping, **more):
    with pytest.raises(InputError) as caught, opened(mapping, **more):
        pass
    return str(caught.value)
