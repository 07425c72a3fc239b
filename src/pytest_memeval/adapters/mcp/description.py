"""What a mapping can be tested on, and what the report says of it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pytest_memeval.adapters.mcp.presets import PRESETS
from pytest_memeval.adapters.mcp.settings import Options

_RESETS = {
    "restart": "Reset: the adapter starts the server again, on a new scratch store if it has one.",
    "forget": "Reset: the adapter deletes what it stored.",
    "scopes": "Reset: the adapter turns to new scopes. What it stored stays on the server.",
}


def features_of(options: Options) -> frozenset[str]:
    features = {
        "scopes": options.ingest.is_scoped,
        "source_ids": options.query.has("id"),
        "as_of": "as_of" in options.query.names,
        "expiry": options.write and "expires" in options.write.names,
        "concurrent": options.concurrent,
    }
    return frozenset(name for name, has in features.items() if has)


def filters_scopes(options: Options) -> bool:
    """Whether it is the adapter, and not the server, that keeps scopes apart."""
    return options.ingest.is_scoped and not options.query.is_scoped


def metadata_of(
    options: Options, server: Mapping[str, Any], changed: Iterable[str]
) -> dict[str, Any]:
    """`changed` names the tables of the preset that the user has set."""
    preset = PRESETS.get(options.preset or "")
    mode = "a mapping of the user's own"
    if preset:
        changes = ", ".join(f"`{name}`" for name in changed)
        mode = f"preset {options.preset}" + (
            f", with changes to {changes}" if changes else f"; {preset.mode}"
        )
    calls = {name: call.model_dump(exclude_defaults=True) for name, call in options.calls()}
    return {
        "name": "mcp",
        "version": f"{server.get('name', '')} {server.get('version', '')}".strip(),
        "mode": mode,
        "settings": {"transport": "stdio" if options.command else "http", **calls},
        "emulated": list(_emulated(options)),
        "left_out": [*_left_out(options), *(preset.left_out if preset else ())],
    }


def _emulated(options: Options) -> Iterator[str]:
    if options.query.by_word:
        yield (
            "Search and ranking: the adapter searches for each word of the question and ranks the "
            "hits, rarer words first. Scores for retrieval are mostly the adapter's."
        )
    if filters_scopes(options):
        yield (
            "Scopes: the server returns everyone's items, and the adapter drops those of other "
            "scopes. Passes on `privacy_scope` say nothing of the server."
        )
    if options.query.has("id") and options.ingest.gives_id:
        yield "Source ids: the adapter notes which id the server gave to each event."
    if options.write and options.forget and "supersedes" not in options.write.names:
        yield "Superseding a fact: the adapter deletes the old one, then stores the new one."
    if options.forget and not options.forget_scope:
        yield "Forgetting a scope: the adapter deletes each memory that it stored there."
    yield _RESETS[options.way_to_reset or ""]


def _left_out(options: Options) -> Iterator[str]:
    yield "The agent: every event is stored, where in real use a model chooses which tools to call."
    if "time" not in options.ingest.names:
        yield "The times of events: the server is not told them."
    if options.write and not options.forget and "supersedes" not in options.write.names:
        yield "Superseding a fact: the server is not told, so the old one stays."
