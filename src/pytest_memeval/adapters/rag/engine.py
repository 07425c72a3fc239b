"""The adapter behind `rag_raw` and `rag_extracted`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.rag.extraction import Extractor
from pytest_memeval.adapters.rag.index import Index
from pytest_memeval.adapters.rag.local import LocalEmbedder
from pytest_memeval.adapters.rag.options import ExtractedOptions, read_options, table_of
from pytest_memeval.adapters.rag.remote import RemoteEmbedder
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.models.access import access_of
from pytest_memeval.models.gateway.configured import Configured
from pytest_memeval.models.meter import Meter
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.version import __version__


class Rag:
    """Only ever adds: it does not correct, merge or expire what it holds."""

    features = frozenset({"scopes", "source_ids"})

    def __init__(self, request: EngineRequest) -> None:
        self._request = request
        self._options = options = read_options(request.name, request.options)
        self._meter = Meter()
        self._indexes: dict[Scope, Index] = defaultdict(Index)
        self._extractor = (
            Extractor(self._remote(options.extractor, "extractor"), options.extractor)
            if isinstance(options, ExtractedOptions)
            else None
        )
        self._embedder = (
            RemoteEmbedder(
                self._remote(options.embedder, "embedder"),
                options.embedder,
                options.max_input_tokens,
            )
            if options.embedder
            else LocalEmbedder(options, table_of(request.name))
        )

    def reset(self) -> None:
        self._indexes.clear()

    def ingest(self, events: Sequence[Event]) -> None:
        for scope in dict.fromkeys(event.scope for event in events):
            own = [event for event in events if event.scope == scope]
            self._add(
                scope, self._extractor.extract(own) if self._extractor else map(verbatim, own)
            )

    def write(self, fact: Fact) -> None:
        self._add(fact.scope, [verbatim(fact)])

    def query(self, query: Query) -> list[Evidence]:
        index = self._indexes[query.scope]
        if not (index.items and query.text.strip()):
            return []
        return index.search(self._embedder.embed([query.text]), query.top_k)

    def export(self, request: Request) -> list[Evidence]:
        return list(self._indexes[request.scope].items)

    def metadata(self) -> dict[str, Any]:
        settings = {
            "embedder": self._embedder.describe(),
            "max_input_tokens": self._options.max_input_tokens,
        }
        if self._extractor:
            settings["extractor"] = self._extractor.describe()
        return {"name": self._request.name, "version": __version__, "settings": settings}

    def usage(self) -> dict[str, float]:
        rows, remote = self._meter.rows(), self._extractor or self._options.embedder
        names = ("calls", "cache_hits", "input_tokens", "output_tokens", "cost")
        columns = {name: [row[name] for row in rows] for name in names if remote}
        # With one price unknown, so is the cost.
        return {name: sum(column) for name, column in columns.items() if None not in column}

    def _add(self, scope: Scope, items: Iterable[Evidence]) -> None:
        if kept := [item for item in items if item.text.strip()]:
            self._indexes[scope].add(kept, self._embedder.embed([item.text for item in kept]))

    def _remote(self, settings: ModelSettings, role: str) -> Configured:
        if self._request.gateway.replay != "only":
            access_of(settings)
        return Configured(self._request.gateway, role, settings, self._meter)


def open_rag(request: EngineRequest) -> AbstractContextManager[object]:
    return nullcontext(Rag(request))
