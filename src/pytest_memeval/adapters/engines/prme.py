"""prme's `MemoryClient`, in a scratch folder. Each event is stored as it is."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pytest_memeval.adapters.engines.mapping import TWO_ROLES, chat_role, not_blank
from pytest_memeval.adapters.engines.models import EngineModels
from pytest_memeval.adapters.engines.packages import environment, import_for, starting, version_of
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table

# With its default of five seconds, how much gets done would depend on the machine.
_MILLISECONDS_TO_ORGANIZE = 3_600_000
_RETIRED = ("superseded", "deprecated", "archived")


class Options(Table):
    embedder: ModelSettings


class Prme:
    features = frozenset({"scopes", "source_ids"})

    def __init__(self, models: EngineModels, folder: Path) -> None:
        self._package = import_for("prme", "prme.client")
        self._types = import_for("prme", "prme.types")
        self._speakers = import_for("prme", "prme.models.speaker")
        self._models = models
        self._folder = folder
        # prme's id of an event -> what we told it.
        self._told: dict[str, Event | Fact] = {}
        self._events: dict[tuple[Scope, str], list[str]] = defaultdict(list)
        self._client = self._open()

    def reset(self) -> None:
        if self._events:
            self.close()
            shutil.rmtree(self._folder)
            self._told.clear()
            self._events.clear()
            self._client = self._open()

    def ingest(self, events: Sequence[Event]) -> None:
        for event in not_blank(events):
            session = event.session or None
            self._store(event, role=chat_role(event), speaker=event.speaker, session_id=session)

    def write(self, fact: Fact) -> None:
        event = self._store(fact, node_type=self._types.NodeType.FACT)
        user = fact.scope.key
        [new] = self._client.get_event_nodes(event, user_id=user)
        for older in self._events.get((fact.scope, fact.supersedes or ""), ()):
            for old in self._client.get_event_nodes(older, user_id=user):
                if old.node_type == new.node_type and old.lifecycle_state not in _RETIRED:
                    self._client.supersede(str(old.id), str(new.id), user_id=user)

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        with self._models.watched():
            found = self._client.retrieve(
                query.text,
                user_id=query.scope.key,
                reference_time=query.now,
                limit=query.top_k,
                include_cross_scope=False,
            )
        return [self._evidence(hit.node, hit.composite_score) for hit in found.results]

    def consolidate(self, request: Request) -> None:
        with self._models.watched():
            self._client.organize(user_id=request.scope.key, budget_ms=_MILLISECONDS_TO_ORGANIZE)

    def export(self, request: Request) -> list[Evidence]:
        states = list(self._types.LifecycleState)
        nodes = self._client.iter_nodes(user_id=request.scope.key, lifecycle_states=states)
        return [self._evidence(node) for node in nodes]

    def restart(self) -> None:
        self.close()
        self._client = self._open()

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "prme",
            "version": version_of("prme"),
            "mode": "each event goes to `store`, not to the extracting `ingest`",
            "settings": self._models.names(),
            "emulated": ["Source ids: the adapter notes which id prme gave to each event."],
            "left_out": [
                "Forgetting: `archive` hides a memory, but nothing erases one.",
                "As-of queries and expiry: they, and maintenance, run on the wall clock.",
                TWO_ROLES,
            ],
        }

    def close(self) -> None:
        self._client.close()

    def _open(self) -> Any:
        async def embed(texts: Sequence[str]) -> list[list[float]]:
            return self._models.embed(texts)

        provider = SimpleNamespace(
            model_name=self._models.names()["embedder"],
            model_version="1",
            dimension=self._models.dimensions,
            embed=embed,
        )
        config = self._package.config_from_directory(str(self._folder))
        return self._package.MemoryClient(
            str(self._folder),
            # A variable of the user's could name their real database.
            config=config.model_copy(update={"database_url": None}),
            embedding_provider=provider,
        )

    def _store(self, told: Event | Fact, **more: object) -> str:
        events = self._events[told.scope, told.id]
        with self._models.watched():
            event = self._client.store(
                told.text, user_id=told.scope.key, event_time=told.time, **more
            )
        self._told[str(event)] = told
        events.append(str(event))
        return str(event)

    def _evidence(self, node: Any, score: float | None = None) -> Evidence:
        sources = [self._told[id] for id in map(str, node.evidence_refs) if id in self._told]
        # prme keeps the speaker beside the text.
        speaker = self._speakers.metadata_speaker(node.metadata)
        return Evidence(
            f"{speaker}: {node.content}" if speaker else node.content,
            source_ids=tuple(dict.fromkeys(told.id for told in sources)),
            score=score,
            time=node.event_time,
            current=False if node.lifecycle_state in _RETIRED else None,
        )


@contextmanager
def _quiet(structlog: Any) -> Iterator[None]:
    """Unless someone has set it up, structlog prints several lines for each call."""
    if structlog.is_configured():
        yield
        return
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    try:
        yield
    finally:
        structlog.reset_defaults()


@contextmanager
def open_prme(request: EngineRequest) -> Iterator[object]:
    with environment({"ORT_DISABLE_TELEMETRY": "1"}), _quiet(import_for("prme", "structlog")):
        import_for("prme", "prme.client")
        options = read_table(Options, request.options, "settings table [engines.prme]")
        models = EngineModels(request, embedder=options.embedder)
        with starting("prme"):
            # It would fetch this table at the first query.
            import_for("prme", "tiktoken").get_encoding("cl100k_base")
            adapter = Prme(models, request.scratch / "prme")
        with closing(adapter):
            yield adapter
