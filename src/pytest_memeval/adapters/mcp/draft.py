"""A first mapping for a server, guessed from the names and schemas of its tools."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pytest_memeval.adapters.mcp.presets import PRESETS
from pytest_memeval.adapters.mcp.settings import PLACEHOLDERS
from pytest_memeval.text import encodable, one_line

Tool = Mapping[str, Any]

# Words in a tool's name, the likeliest first.
_VERBS = {
    "ingest": "remember store add save ingest create retain insert put write memorize",
    "query": "search recall query retrieve find lookup",
    "export": "list export all dump",
    "forget": "forget delete remove erase",
}
# Words that rule a tool out, since it could destroy data. Only `forget` may have the first row.
_ERASING = {"forget", "delete", "remove", "erase", "clear", "reset", "drop", "purge", "wipe"}
_SCOPE = "user_id user userid namespace scope owner tenant tenant_id collection bank_id group_id"
_TEXT = "text content memory message fact note information data observation"
_ID = "id memory_id note_id key uuid"
# For each table: a placeholder -> the arguments that usually take it.
_ARGUMENTS = {
    "ingest": {"text": _TEXT, "id": _ID, "scope": _SCOPE, "time": "time timestamp created_at date"},
    "query": {
        "text": "query q question text search search_query",
        "top_k": "limit top_k k n n_results max_results count",
        "scope": _SCOPE,
    },
    "export": {"scope": _SCOPE, "page": "page", "offset": "offset"},
    "forget": {"id": f"{_ID} ids memory_ids", "scope": _SCOPE},
}
_NEEDED = {"ingest": "text", "query": "text", "forget": "id"}


def preset_for(tools: Mapping[str, Tool]) -> str | None:
    for name, preset in PRESETS.items():
        calls = (preset.settings.get(table, {}) for table in PLACEHOLDERS)
        if {call["tool"] for call in calls if call} <= tools.keys():
            return name
    return None


def described(tool: Tool) -> str:
    schema = tool.get("inputSchema", {})
    required = schema.get("required") or ()
    names = [name if name in required else f"{name}?" for name in _properties(schema, schema)]
    return one_line(f"{tool['name']}({', '.join(names)})", 98)


def draft(address: Mapping[str, str], tools: Mapping[str, Tool]) -> str:
    """The table [engines.mcp], as TOML."""
    lines = ["[engines.mcp]", *(f"{key} = {_toml(value)}" for key, value in address.items())]
    if preset := preset_for(tools):
        return "\n".join([*lines, f"preset = {_toml(preset)}", ""])
    if "command" in address:
        lines += [
            "# Point the server at a scratch store. {store} is a new, empty folder, here or above.",
            '# env = { DATA_DIR = "{store}" }',
        ]
    tables = {name: _guess(name, tools) for name in _VERBS}
    ingest = tables["ingest"] or {}
    has_ids = "id" in ingest or "{id}" in ingest.get("arguments", {}).values()
    for name, table in tables.items():
        if table and not has_ids:
            table.pop("id", None)
        if table and (has_ids or name != "forget"):
            lines += ["", f"[engines.mcp.{name}]", *_lines(name, table, tools[table["tool"]])]
        elif name in ("ingest", "query"):
            lines += ["", f"[engines.mcp.{name}]", "# No tool looked right. Name one."]
            lines += ['tool = ""', 'arguments = { text = "{text}" }']
    lines += ["", "# If the tool of `ingest` keeps a text as it is, it can also write facts."]
    return "\n".join([*lines, "# [engines.mcp.write]", ""])


def _guess(table: str, tools: Mapping[str, Tool]) -> dict[str, Any] | None:
    for verb in _VERBS[table].split():
        for name, tool in sorted(tools.items(), key=lambda pair: len(pair[0])):
            words = set(_snake(name).split("_"))
            if verb not in words or (words & _ERASING and table != "forget"):
                continue
            arguments = _arguments(table, tool.get("inputSchema", {}))
            if table not in _NEEDED or f"{{{_NEEDED[table]}}}" in json.dumps(arguments):
                fields = _fields(table, tool.get("outputSchema") or {})
                return {"tool": name, "arguments": arguments, **fields}
    return None


def _arguments(table: str, schema: Tool) -> dict[str, Any]:
    takes = _properties(schema, schema)
    arguments: dict[str, Any] = {}
    for placeholder, usual in _ARGUMENTS[table].items():
        if name := _first(usual, takes):
            value = f"{{{placeholder}}}"
            arguments[name] = [value] if takes[name].get("type") == "array" else value
    return arguments


def _fields(table: str, schema: Tool) -> dict[str, str]:
    fields = _properties(schema, schema)
    if table == "ingest":
        return {"id": name} if (name := _first(_ID, fields)) else {}
    lists = [name for name, field in fields.items() if field.get("type") == "array"]
    if table == "forget" or not lists:
        return {}
    item = _properties(fields[lists[0]].get("items"), schema)
    usual = {"text": _TEXT, "id": _ID, "score": "score similarity relevance"}
    named = {key: name for key, names in usual.items() if (name := _first(names, item))}
    return {"items": lists[0], **named}


def _lines(name: str, table: Mapping[str, Any], tool: Tool) -> Iterator[str]:
    yield from (f"{key} = {_toml(value)}" for key, value in table.items())
    for needed in tool.get("inputSchema", {}).get("required") or ():
        if needed not in table["arguments"]:
            yield f"# Add the argument {one_line(str(needed), 60)}, which the tool needs."
    if name in ("query", "export") and "items" not in table:
        yield "# The reply is not described. For JSON, name its fields; for prose, set `empty`."
        yield from ('# items = "results"', '# text = "content"', '# empty = "No memories"')


def _properties(schema: object, root: Tool) -> dict[str, Tool]:
    if isinstance(schema, Mapping) and "$ref" in schema:
        schema = root.get("$defs", {}).get(str(schema["$ref"]).rpartition("/")[2])
    found = schema.get("properties") if isinstance(schema, Mapping) else None
    if not isinstance(found, Mapping):
        return {}
    return {name: part if isinstance(part, Mapping) else {} for name, part in found.items()}


def _first(usual: str, names: Mapping[str, object]) -> str | None:
    spelled = {_snake(name): name for name in names}
    return next((spelled[name] for name in usual.split() if name in spelled), None)


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        keys = {key: key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _toml(key) for key in value}
        pairs = ", ".join(f"{keys[key]} = {_toml(part)}" for key, part in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    # A name from the server must not read a variable when the settings are loaded.
    text = encodable(json.dumps(value, ensure_ascii=False))
    return text.replace("\x7f", r"\u007f").replace("${", "$${")
