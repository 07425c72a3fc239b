"""Engines written for memrank. Every adapter passes through `bridged`, so this imports little."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from pytest_memeval.adapters.opening import EngineRequest

VERBS = ("prepare", "ingest", "retrieve", "cleanup")


def is_memrank_engine(candidate: object) -> bool:
    def has(*names: str) -> bool:
        return all(callable(getattr(candidate, name, None)) for name in names)

    return not isinstance(candidate, type) and has(*VERBS) and not has("reset", "query")


def bridged(candidate: object) -> object:
    """An adapter for a memrank engine. Anything else comes back as it is."""
    if not is_memrank_engine(candidate):
        return candidate
    from pytest_memeval.adapters.memrank.bridge import Bridge

    return Bridge(candidate)


def open_memrank(request: EngineRequest) -> AbstractContextManager[object]:
    from pytest_memeval.adapters.memrank.opening import open_configured

    return open_configured(request)
