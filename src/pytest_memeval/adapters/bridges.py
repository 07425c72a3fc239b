"""Objects that follow another interface and need no adapter. Every adapter passes through here."""

import sys
from importlib import import_module

from pytest_memeval.adapters.memrank import is_memrank_engine

# A framework's module and base class -> our module and class that wrap an instance.
_FRAMEWORKS = {
    ("google.adk.memory.base_memory_service", "BaseMemoryService"): ("adk", "Adk"),
    ("autogen_core.memory", "Memory"): ("autogen", "AutoGen"),
}


def bridged(candidate: object) -> object:
    """An adapter for an engine of memrank, ADK or AutoGen. Anything else comes back as it is."""
    if is_memrank_engine(candidate):
        from pytest_memeval.adapters.memrank.bridge import Bridge

        return Bridge(candidate)
    for (framework, base), (module, bridge) in _FRAMEWORKS.items():
        # Whoever has an instance has imported the framework, so we never do.
        is_instance = isinstance(candidate, getattr(sys.modules.get(framework), base, ()))
        if is_instance and not hasattr(candidate, "ingest"):
            ours = import_module(f"pytest_memeval.adapters.engines.{module}")
            return getattr(ours, bridge)(candidate)
    return candidate
