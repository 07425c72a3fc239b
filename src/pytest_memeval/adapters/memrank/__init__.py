"""Engines written for memrank. Every adapter is checked for being one, so this imports little."""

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


def open_memrank(request: EngineRequest) -> AbstractContextManager[object]:
    from pytest_memeval.adapters.memrank.opening import open_configured

    return open_configured(request)
