"""mem0's open-source `Memory`, with or without inference."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from copy import deepcopy
from datetime import UTC, datetime
from importlib.util import find_spec
from typing import Any

from pydantic import field_validator

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import TWO_ROLES, chat_role, escaped, not_blank
from pytest_memeval.adapters.engines.models import NO_KEY, EngineModels, llm_if
from pytest_memeval.adapters.engines.packages import environment, import_for, starting, version_of
from pytest_memeval.adapters.engines.swallowed import raising_logged
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.errors import suggest
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table

# `get_all` has no paging, and stops at 20 unless told otherwise.
_ALL = 1_000_000
_MODES = {True: "with inference", False: "without inference, which is not mem0's default"}


class Options(Table):
    embedder: ModelSettings
    llm: ModelSettings | None = None
    infer: bool = True
    # Further keys for `Memory.from_config`, such as `vector_store` or `custom_instructions`.
    config: dict[str, Any] = {}

    @field_validator("config")
    @classmethod
    def _leaves_ours_alone(cls, config: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted({"embedder", "llm", "history_db_path"} & set(config)):
            raise ValueError(f"{taken[0]!r} is set by the adapter, so leave it out of this table")
        # mem0 would ignore a misspelt key, and the figures would have the wrong label.
        known = import_for("mem0", "mem0.configs.base").MemoryConfig.model_fields
        if unknown := sorted(set(config) - set(known)):
            raise ValueError(f"mem0 has no key {unknown[0]!r}. {suggest(unknown[0], known)}")
        return config


class Mem0:
    features = frozenset({"as_of", "scopes", "source_ids"})

    def __init__(self, memory_class: Any, options: Options, request: EngineRequest) -> None:
        self._memory_class = memory_class
        self._options = options
        self._folder = request.scratch / "state"
        llm = llm_if(options.infer, options.llm, "mem0")
        self._models = EngineModels(request, embedder=options.embedder, llm=llm)
        self._users: set[str] = set()
        with starting("mem0"):
            self._open()

    def reset(self) -> None:
        if not self._users:
            return
        if "vector_store" in self._options.config:
            # mem0's own `reset` would erase every user of that store.
            for user in self._users:
                self._memory.delete_all(user_id=user)
        self._users.clear()
        self.close()
        shutil.rmtree(self._folder)
        self._open()

    def ingest(self, events: Sequence[Event]) -> None:
        # One call for each event: all that a call extracts carries that call's metadata.
        for event in not_blank(events):
            self._add(event, chat_role(event), self._options.infer)

    def write(self, fact: Fact) -> None:
        if fact.supersedes and (old := self._listed(fact.scope, source_id=fact.supersedes)):
            with self._models.watched():
                self._memory.update(old[0]["id"], text=fact.text, metadata=_metadata(fact))
        else:
            self._add(fact, "user", infer=False)

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        filters: dict[str, object] = {"user_id": _user(query.scope)}
        if query.as_of:
            filters["event_time"] = {"lte": query.as_of.timestamp()}
        with self._models.watched(), _raising():
            # A reranker in `config` is used only if asked for. Without one, this does nothing.
            found = self._memory.search(query.text, filters=filters, top_k=query.top_k, rerank=True)
        return [_evidence(item) for item in found["results"]]

    def forget(self, request: Request) -> None:
        if request.source_ids is None:
            self._memory.delete_all(user_id=_user(request.scope))
        for source_id in request.source_ids or ():
            for item in self._listed(request.scope, source_id=source_id):
                self._memory.delete(item["id"])

    def export(self, request: Request) -> list[Evidence]:
        return [_evidence(item) for item in self._listed(request.scope)]

    def restart(self) -> None:
        self.close()
        self._open()

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "mem0",
            "version": version_of("mem0ai"),
            "mode": _MODES[self._options.infer],
            "settings": {
                **self._models.names(),
                "config": self._options.config,
                # mem0 adds keyword and entity scores only where these are installed.
                "fastembed_installed": find_spec("fastembed") is not None,
                "spacy_installed": find_spec("spacy") is not None,
            },
            "emulated": [
                "Source ids: one `add` for each event, whose id the adapter keeps in metadata.",
                "As-of queries: a filter on the event's time, which the adapter keeps in metadata.",
                "Forgetting a source: the adapter finds its memories by metadata and deletes each.",
                "Superseding a fact: the adapter finds its memory and calls `update`.",
            ],
            "left_out": ["Expiry: mem0 checks it against the wall clock.", TWO_ROLES],
        }

    def close(self) -> None:
        self._memory.close()
        # `Memory.close` leaves the vector store's folder locked.
        client = getattr(self._memory.vector_store, "client", None)
        if close := getattr(client, "close", None):
            close()

    def _open(self) -> None:
        self._folder.mkdir(exist_ok=True)
        options = self._options
        store = {
            "path": str(self._folder / "vectors"),
            "embedding_model_dims": self._models.dimensions,
        }
        self._memory = self._memory_class.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": str(self._folder / "history.db"),
                "embedder": _provider(options.embedder),
                # mem0 builds a chat client even if it will never call it.
                "llm": _provider(options.llm or options.embedder),
                **deepcopy(options.config),
            }
        )
        self._memory.llm.client = self._memory.embedding_model.client = self._models.client

    def _add(self, told: Event | Fact, role: str, infer: bool) -> None:
        self._users.add(user := _user(told.scope))
        message = {"role": role, "content": verbatim(told).text}
        with self._models.watched(), _raising():
            self._memory.add([message], user_id=user, metadata=_metadata(told), infer=infer)

    def _listed(self, scope: Scope, **filters: str) -> Any:
        found = self._memory.get_all(filters={"user_id": _user(scope), **filters}, top_k=_ALL)
        return found["results"]


def _raising() -> AbstractContextManager[None]:
    # An extraction that cannot be parsed stores nothing, and a reranker that fails is left out.
    return raising_logged("mem0", "mem0.memory.main", "Failed to embed|Reranking failed")


def _user(scope: Scope) -> str:
    return escaped(scope.key, r"\s")


def _provider(model: ModelSettings) -> dict[str, object]:
    config = {"model": model.model, "api_key": NO_KEY, "openai_base_url": model.base_url}
    return {"provider": "openai", "config": config}


def _metadata(told: Event | Fact) -> dict[str, object]:
    # `update` keeps the old `created_at`, so the filter needs a field of its own.
    return {
        "source_id": told.id,
        "created_at": told.time.isoformat(),
        "event_time": told.time.timestamp(),
    }


def _evidence(item: Any) -> Evidence:
    metadata = item["metadata"]
    return Evidence(
        item["memory"],
        source_ids=(metadata["source_id"],),
        score=item.get("score"),
        time=datetime.fromtimestamp(metadata["event_time"], UTC),
    )


@contextmanager
def open_mem0(request: EngineRequest) -> Iterator[object]:
    with environment({"MEM0_TELEMETRY": "False", "MEM0_DIR": str(request.scratch)}):
        main = import_for("mem0", "mem0.memory.main")
    # In case the user's own code imported mem0 first.
    main.MEM0_TELEMETRY = import_for("mem0", "mem0.memory.telemetry").MEM0_TELEMETRY = False
    options = read_table(Options, request.options, "settings table [engines.mem0]")
    with closing(Mem0(main.Memory, options, request)) as adapter:
        yield adapter
