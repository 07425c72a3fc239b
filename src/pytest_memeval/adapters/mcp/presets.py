"""Mappings for known servers, in the shape of [engines.mcp]."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    settings: dict[str, Any]
    mode: str
    left_out: list[str]


_ENTITIES = {"items": "entities", "text": "observations", "id": "name", "scope": "entityType"}
_ENTITY = {"name": "{scope}/{id}", "entityType": "{scope}", "observations": ["{text}"]}

_SERVER_MEMORY = {
    "env": {"MEMORY_FILE_PATH": "{store}/memory.jsonl"},
    "reset": "forget",
    "ingest": {
        "tool": "create_entities",
        "arguments": {"entities": [_ENTITY]},
        "id": "entities.name",
    },
    "write": {},
    # It looks for the whole query as one substring, so a question finds nothing.
    "query": {
        "tool": "search_nodes",
        "arguments": {"query": "{text}"},
        "by_word": True,
        **_ENTITIES,
    },
    "export": {"tool": "read_graph", **_ENTITIES},
    "forget": {"tool": "delete_entities", "arguments": {"entityNames": ["{id}"]}},
}

_MEMORY_SERVICE = {
    "env": {
        "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
        "MCP_MEMORY_BASE_DIR": "{store}",
        "MCP_MEMORY_SQLITE_PATH": "{store}/memory.db",
        "MCP_MEMORY_USE_ONNX": "1",
        # Without its model it would rank by a hash of the text, and only log that.
        "MCP_MEMORY_ALLOW_HASH_EMBEDDINGS": "0",
        "MCP_MDNS_ENABLED": "false",
        "MCP_HTTP_ENABLED": "false",
        "MCP_BACKUP_ENABLED": "false",
        "MCP_QUALITY_SYSTEM_ENABLED": "false",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "ORT_DISABLE_TELEMETRY": "1",
    },
    # It takes seconds to start.
    "reset": "forget",
    "error": "Error",
    "ingest": {
        "tool": "memory_store",
        # Cases share sentences, and it refuses one that was ever deleted.
        "arguments": {"content": "{text}", "restore_deleted": True},
        "pattern": r"\(hash: (?P<id>[0-9a-f]{64})\)",
        "refused": "Error storing memory: Duplicate content detected",
    },
    "write": {},
    "query": {
        "tool": "memory_search",
        "arguments": {"query": "{text}", "limit": "{top_k}"},
        "empty": "No memories found",
        "after": "for query: '{text}'",
        "pattern": r"(?s)\n\n\d+\. (?P<text>.*?)\n   Hash: (?P<id>[0-9a-f]{64})\n",
    },
    "export": {
        "tool": "memory_list",
        "arguments": {"page": "{page}", "page_size": 100},
        "items": "memories",
        "text": "content",
        "id": "content_hash",
    },
    "forget": {"tool": "memory_delete", "arguments": {"content_hash": "{id}"}},
}

PRESETS = {
    "server-memory": Preset(
        _SERVER_MEMORY,
        "each event is one entity, and the adapter ranks",
        ["Relations and the choice of entities: in real use, an agent's model makes those."],
    ),
    "mcp-memory-service": Preset(
        _MEMORY_SERVICE,
        "each event is one memory, and the server refuses near duplicates",
        [
            "Tags as scopes: a text can be stored once, whatever its tags.",
            "Consolidation, conflicts and quality scoring.",
        ],
    ),
}
