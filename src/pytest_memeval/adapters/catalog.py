"""The built-in engines. Light enough to import in every pytest run."""

from typing import NamedTuple


class Builtin(NamedTuple):
    # "MODULE:FUNCTION", below `pytest_memeval.adapters`. The function is an EngineOpener.
    opener: str
    summary: str


BUILTIN_ENGINES = {
    "bm25": Builtin("bm25:open_bm25", "keyword search over verbatim events"),
    "none": Builtin("controls:open_none", "remembers nothing"),
    "full_context": Builtin("controls:open_full_context", "returns all of a scope, uncut"),
    "reference": Builtin("reference:open_reference", "proves that the scenarios can be met"),
    "rag_raw": Builtin("rag:open_rag_raw", "embedding search over verbatim events"),
    "rag_extracted": Builtin("rag:open_rag_extracted", "embedding search over extracted facts"),
    "shisad": Builtin("shisad:open_shisad", "ShisaD, over stdio"),
    "memrank": Builtin("memrank:open_memrank", "an engine written for memrank"),
    "mem0": Builtin("engines.mem0:open_mem0", "mem0, with or without inference"),
    "hindsight": Builtin("engines.hindsight:open_hindsight", "a Hindsight server"),
    "everos": Builtin("engines.everos:open_everos", "EverOS (EverMemOS)"),
    "memos": Builtin("engines.memos:open_memos", "MemOS"),
    "hotmemory": Builtin("engines.hotmemory:open_hotmemory", "hotmemory"),
    "langgraph": Builtin("engines.langgraph:open_langgraph", "any LangGraph BaseStore"),
    "a_mem": Builtin("engines.a_mem:open_a_mem", "A-Mem"),
    "memoryos": Builtin("engines.memoryos:open_memoryos", "MemoryOS"),
    "memobase": Builtin("engines.memobase:open_memobase", "a Memobase server"),
}

# The start of an engine's name -> its opener.
TRANSPORTS = {
    "stdio:": "wire.stdio:open_stdio",
    "http://": "wire.http:open_http",
    "https://": "wire.http:open_http",
}


def opener_path(name: str) -> str | None:
    """Where the opener of a built-in engine or a transport is, or None for any other name."""
    if name in BUILTIN_ENGINES:
        return BUILTIN_ENGINES[name].opener
    return next((path for start, path in TRANSPORTS.items() if name.startswith(start)), None)
