"""The built-in engines. Light enough to import in every pytest run."""

import os
import shutil
import sysconfig
from typing import Any, NamedTuple


class Builtin(NamedTuple):
    # "MODULE:FUNCTION", below `pytest_memeval.adapters`. The function is an EngineOpener.
    opener: str
    summary: str
    # A module that must be importable, our extra that brings it, and the arguments
    # of `pip install` that bring it directly.
    module: str | None = None
    extra: str | None = None
    packages: str | None = None
    # A key of [engines.NAME] that makes `module` unnecessary.
    unless: str | None = None
    # A program that must be on the PATH.
    program: str | None = None
    # Keys of [engines.NAME] that have no default. "a or b" needs one of the two.
    settings: tuple[str, ...] = ()
    # Whether it also needs the key `llm`, unless `infer` is false.
    infers: bool = False

    @property
    def install(self) -> str:
        """The command that installs it, for people to read."""
        extra = f" (or the extra pytest-memeval[{self.extra}])" if self.extra else ""
        return f"pip install {self.packages}{extra}"


_EMBEDS: dict[str, Any] = {
    "module": "onnxruntime",
    "extra": "embeddings",
    "packages": "huggingface-hub onnxruntime tokenizers",
    "unless": "embedder",
}

BUILTIN_ENGINES = {
    "bm25": Builtin("bm25:open_bm25", "keyword search over verbatim events"),
    "none": Builtin("controls:open_none", "remembers nothing"),
    "full_context": Builtin("controls:open_full_context", "returns all of a scope, uncut"),
    "reference": Builtin("reference:open_reference", "proves that the scenarios can be met"),
    "rag_raw": Builtin("rag:open_rag_raw", "embedding search over verbatim events", **_EMBEDS),
    "rag_extracted": Builtin(
        "rag:open_rag_extracted",
        "embedding search over extracted facts",
        settings=("extractor",),
        **_EMBEDS,
    ),
    "shisad": Builtin("shisad:open_shisad", "ShisaD, over stdio", program="shisad"),
    "memrank": Builtin(
        "memrank:open_memrank", "an engine written for memrank", settings=("engine",)
    ),
    "mem0": Builtin(
        "engines.mem0:open_mem0",
        "mem0, with or without inference",
        module="mem0",
        extra="mem0",
        packages="mem0ai",
        settings=("embedder",),
        infers=True,
    ),
    "hindsight": Builtin(
        "engines.hindsight:open_hindsight", "a Hindsight server", settings=("url",)
    ),
    "everos": Builtin(
        "engines.everos:open_everos", "an EverOS (EverMemOS) server", settings=("url",)
    ),
    "memos": Builtin(
        "engines.memos:open_memos",
        "MemOS's general_text store",
        module="memos",
        extra="memos",
        packages="MemoryOS qdrant-client",
        settings=("embedder",),
        infers=True,
    ),
    "hotmemory": Builtin(
        "engines.hotmemory:open_hotmemory",
        "hotmemory's in-process store",
        module="hotmemory",
        extra="hotmemory",
        packages="hotmemory",
        settings=("embedder",),
    ),
    "langgraph": Builtin(
        "engines.langgraph:open_langgraph",
        "any LangGraph BaseStore",
        module="langgraph",
        extra="langgraph",
        packages="langgraph",
        settings=("embedder",),
    ),
    # No extra: the package of that name is a third party's fork.
    "a_mem": Builtin(
        "engines.a_mem:open_a_mem",
        "A-Mem",
        module="agentic_memory",
        packages="git+https://github.com/agiresearch/A-mem",
        settings=("llm",),
    ),
    # No extra: its own pins cannot be met on the Python versions that we support.
    "memoryos": Builtin(
        "engines.memoryos:open_memoryos",
        "MemoryOS (BAI-LAB)",
        module="memoryos",
        packages="faiss-cpu sentence-transformers && pip install --no-deps memoryos-pro",
        settings=("llm",),
    ),
    "memobase": Builtin("engines.memobase:open_memobase", "a Memobase server", settings=("url",)),
    "atomicmemory": Builtin(
        "engines.atomicmemory:open_atomicmemory", "an AtomicMemory server", settings=("url",)
    ),
    "prme": Builtin(
        "engines.prme:open_prme",
        "prme, without extraction",
        module="prme",
        extra="prme",
        packages="prme",
        settings=("embedder",),
    ),
    "adk": Builtin(
        "engines.adk:open_adk",
        "Google ADK's InMemoryMemoryService",
        module="google.adk",
        extra="adk",
        packages="google-adk",
    ),
    "autogen": Builtin(
        "engines.autogen:open_autogen",
        "AutoGen's ChromaDBVectorMemory",
        module="autogen_ext",
        extra="autogen",
        packages="'autogen-ext[chromadb]'",
        settings=("embedder",),
    ),
    "mcp": Builtin(
        "mcp.opening:open_mcp",
        "any MCP memory server",
        module="mcp",
        extra="mcp",
        packages="mcp",
        settings=("command or url", "preset or ingest"),
    ),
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


def find_program(name: str) -> str | None:
    """Our own environment comes before the PATH, whether or not it has been activated."""
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    return shutil.which(os.path.expanduser(name), path=folders)
