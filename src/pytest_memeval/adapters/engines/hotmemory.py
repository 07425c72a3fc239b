"""hotmemory's `Memory` over its in-process store, on the simulated clock."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import escaped, not_blank
from pytest_memeval.adapters.engines.models import EngineModels
from pytest_memeval.adapters.engines.packages import import_for, version_of
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Refused, Request, Scope
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table


class Options(Table):
    embedder: ModelSettings


class Hotmemory:
    features = frozenset({"as_of", "scopes", "expiry", "source_ids"})

    def __init__(self, package: Any, models: EngineModels) -> None:
        self._package = package
        self._models = models
        self._now = datetime.fromtimestamp(0, UTC)
        self.reset()

    def reset(self) -> None:
        self._store = self._package.MemoryStore(
            embedder=self._models.embed, clock=lambda: self._now
        )
        self._memory = self._package.Memory(self._store, clock=lambda: self._now)

    def ingest(self, events: Sequence[Event]) -> None:
        for event in not_blank(events):
            self._now = event.time
            fact = self._fact(event, kind="fact")
            self._memory.remember([fact], _labels(event.scope), actor=event.role)

    def write(self, fact: Fact) -> None:
        self._now = fact.time
        kind = "profile" if fact.kind == "core" else "fact"
        new = self._fact(fact, kind=kind, subject=fact.key, forget_after=fact.expires)
        try:
            if fact.supersedes and (old := self._citing(fact.scope, [fact.supersedes])):
                self._memory.supersede(_labels(fact.scope), old[0].key, new)
            else:
                self._memory.remember([new], _labels(fact.scope))
        except ValueError as error:
            raise Refused(str(error)) from None

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        self._now = query.now
        # The player applies the budget, so hotmemory's own must not cut the list first.
        records, _ = self._memory.recall(
            query.text, [_labels(query.scope)], query.as_of, budget=sys.maxsize, k=query.top_k
        )
        return [self._evidence(record) for record in records]

    def consolidate(self, request: Request) -> None:
        self._now = request.now
        self._store.sweep()

    def forget(self, request: Request) -> None:
        self._now = request.now
        records = self._citing(request.scope, request.source_ids)
        self._memory.forget([_labels(request.scope)], ids=[record.id for record in records])

    def export(self, request: Request) -> list[Evidence]:
        self._now = request.now
        return [self._evidence(record) for record in self._citing(request.scope, None)]

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "hotmemory",
            "version": version_of("hotmemory"),
            "mode": "in-process store; each event is remembered as a fact, with no extractor",
            "settings": self._models.names(),
            "emulated": [
                "Forgetting a source: the adapter finds the records that cite it.",
                "Superseding a fact: the adapter finds its record and calls `supersede`.",
            ],
            "left_out": [
                "Extraction: hotmemory leaves the extractor to its caller.",
                "Restarts: the in-process store keeps nothing on disk.",
            ],
        }

    def _fact(self, told: Event | Fact, **fields: object) -> Any:
        text = verbatim(told).text
        return self._package.Fact(content=text, sources=(told.id,), observed_at=told.time, **fields)

    def _citing(self, scope: Scope, source_ids: Sequence[str] | None) -> list[Any]:
        records = self._store.list(_labels(scope), limit=sys.maxsize)
        return [r for r in records if source_ids is None or set(source_ids) & set(r.sources)]

    def _evidence(self, record: Any) -> Evidence:
        history = self._store.history(record.namespace, record.key)
        closed = [old for old in history if old.superseded_by == record.id and old.valid_until]
        return Evidence(
            record.content,
            source_ids=record.sources,
            time=record.observed_at,
            supersedes=tuple(source for old in closed for source in old.sources),
        )


def _labels(scope: Scope) -> tuple[str, str]:
    return escaped(scope.user, "[./]"), escaped(scope.workspace, "[./]")


@contextmanager
def open_hotmemory(request: EngineRequest) -> Iterator[object]:
    package = import_for("hotmemory", "hotmemory")
    options = read_table(Options, request.options, "settings table [engines.hotmemory]")
    yield Hotmemory(package, EngineModels(request, embedder=options.embedder))
