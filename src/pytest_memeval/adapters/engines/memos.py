"""MemOS's `general_text` memory: a flat vector store, not the graph-backed MemOS server."""

import logging
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import TWO_ROLES, chat_role, not_blank
from pytest_memeval.adapters.engines.models import NO_KEY, EngineModels, llm_if
from pytest_memeval.adapters.engines.packages import environment, import_for, version_of
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table

_MODES = {True: "with extraction", False: "without extraction"}


class Options(Table):
    embedder: ModelSettings
    llm: ModelSettings | None = None
    infer: bool = True


class MemOS:
    features = frozenset({"scopes", "source_ids"})

    def __init__(self, general: Any, options: Options, request: EngineRequest) -> None:
        self._general = general
        self._options = options
        self._folder = request.scratch / "state"
        llm = llm_if(options.infer, options.llm, "memos")
        self._models = EngineModels(request, embedder=options.embedder, llm=llm)
        self._memories: dict[Scope, Any] = {}

    def reset(self) -> None:
        self.close()
        self._memories.clear()
        shutil.rmtree(self._folder, ignore_errors=True)

    def ingest(self, events: Sequence[Event]) -> None:
        for event in not_blank(events):
            memory, text = self._memory(event.scope), verbatim(event).text
            with self._models.watched():
                if self._options.infer:
                    items = memory.extract([{"role": chat_role(event), "content": text}])
                else:
                    items = [self._general.TextualMemoryItem(memory=text)]
                for item in items:
                    item.metadata.info = _info(event)
                if items:
                    memory.add(items)

    def write(self, fact: Fact) -> None:
        memory = self._memory(fact.scope)
        item = {"memory": fact.text, "metadata": {"key": fact.key, "info": _info(fact)}}
        with self._models.watched():
            if fact.supersedes and (old := self._citing(fact.scope, [fact.supersedes])):
                memory.update(old[0], item)
            else:
                memory.add([item])

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        with self._models.watched():
            found = self._memory(query.scope).search(query.text, query.top_k)
        return [_evidence(item) for item in found]

    def forget(self, request: Request) -> None:
        memory = self._memory(request.scope)
        if request.source_ids is None:
            memory.delete_all()
        elif ids := self._citing(request.scope, request.source_ids):
            memory.delete(ids)

    def export(self, request: Request) -> list[Evidence]:
        return [_evidence(item) for item in self._memory(request.scope).get_all()]

    def restart(self) -> None:
        self.close()
        self._memories = {scope: self._open(place) for place, scope in enumerate(self._memories)}

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "memos",
            "version": version_of("MemoryOS"),
            "mode": f"general_text store {_MODES[self._options.infer]}, not the MemOS server",
            "settings": self._models.names(),
            "emulated": [
                "Source ids: one call for each event, whose id the adapter keeps in metadata.",
                "Scopes: the adapter opens one store for each.",
                "Forgetting a source: the adapter finds its memories by metadata.",
                "Superseding a fact: the adapter finds its memory and calls `update`.",
            ],
            "left_out": ["As-of queries and expiry: this store has no notion of time.", TWO_ROLES],
        }

    def close(self) -> None:
        for memory in self._memories.values():
            memory.vector_db.client.close()

    def _memory(self, scope: Scope) -> Any:
        if scope not in self._memories:
            self._memories[scope] = self._open(len(self._memories))
        return self._memories[scope]

    def _open(self, place: int) -> Any:
        embedder, llm = self._options.embedder, self._options.llm or self._options.embedder
        vectors = {
            "collection_name": "memeval",
            "vector_dimension": self._models.dimensions,
            "distance_metric": "cosine",
            "path": str(self._folder / str(place)),
        }
        config = self._general.GeneralTextMemoryConfig(
            extractor_llm={"backend": "openai", "config": _model(llm, "api_base")},
            embedder={
                "backend": "universal_api",
                "config": _model(embedder, "base_url", provider="openai"),
            },
            vector_db={"backend": "qdrant", "config": vectors},
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Payload indexes have no effect")
            memory = self._general.GeneralTextMemory(config)
        memory.extractor_llm.client = memory.embedder.client = self._models.client
        return memory

    def _citing(self, scope: Scope, source_ids: Sequence[str]) -> list[str]:
        items = self._memory(scope).get_all()
        return [item.id for item in items if item.metadata.info["source_id"] in source_ids]


def _model(model: ModelSettings, url_key: str, **more: str) -> dict[str, str]:
    url = {url_key: model.base_url} if model.base_url else {}
    return {"model_name_or_path": model.model, "api_key": NO_KEY, **url, **more}


def _info(told: Event | Fact) -> dict[str, str]:
    return {"source_id": told.id, "time": told.time.isoformat()}


def _evidence(item: Any) -> Evidence:
    info = item.metadata.info
    time = datetime.fromisoformat(info["time"])
    return Evidence(item.memory, source_ids=(info["source_id"],), time=time)


@contextmanager
def _own_logging() -> Iterator[None]:
    """Importing MemOS takes over the root logger, which belongs to the user and to pytest."""
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    try:
        yield
    finally:
        root.handlers[:] = handlers
        root.setLevel(level)


@contextmanager
def open_memos(request: EngineRequest) -> Iterator[object]:
    quiet = {"MEMOS_BASE_PATH": str(request.scratch), "CUSTOM_LOGGER_URL": ""}
    with environment(quiet), _own_logging():
        general = import_for("memos", "memos.memories.textual.general")
        import_for("memos", "qdrant_client")
    options = read_table(Options, request.options, "settings table [engines.memos]")
    with closing(MemOS(general, options, request)) as adapter:
        yield adapter
