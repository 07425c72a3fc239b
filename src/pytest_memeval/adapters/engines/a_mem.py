"""A-Mem's `AgenticMemorySystem`: the authors' code, or the fork on PyPI that shares its calls."""

import inspect
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from typing import Any
from unittest.mock import patch

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import not_blank
from pytest_memeval.adapters.engines.models import NO_KEY, EngineModels
from pytest_memeval.adapters.engines.packages import environment, import_for, starting, version_of
from pytest_memeval.adapters.engines.swallowed import raising_logged, raising_printed
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request
from pytest_memeval.errors import EngineError
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table

_TIME = "%Y%m%d%H%M"
_QUIET = {
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "ORT_DISABLE_TELEMETRY": "1",
}


class Options(Table):
    llm: ModelSettings
    # A name or folder for sentence-transformers. A-Mem always embeds in this process.
    local_embedder: str = "all-MiniLM-L6-v2"


class AMem:
    features = frozenset({"source_ids"})

    def __init__(self, system_class: Any, options: Options, request: EngineRequest) -> None:
        self._system_class = system_class
        self._options = options
        self._models = EngineModels(request, llm=options.llm)
        self._is_fork = "storage_path" in inspect.signature(system_class).parameters
        # Chroma keeps each folder open for good, so a folder is never used twice.
        self._folders = (request.scratch / f"state-{number}" for number in count())
        # The id of a note -> the event or fact that it now holds.
        self._notes: dict[str, Event | Fact] = {}
        with starting("a_mem"):
            self._open()

    def reset(self) -> None:
        if self._used:
            self._notes.clear()
            shutil.rmtree(self._folder, ignore_errors=True)
            self._open()

    def ingest(self, events: Sequence[Event | Fact]) -> None:
        for event in not_blank(events):
            self._notes[event.id], self._used = event, True
            with self._models.watched(), self._guarded():
                self._system.add_note(verbatim(event).text, time=_stamp(event), id=event.id)

    def write(self, fact: Fact) -> None:
        old = next((note for note, told in self._notes.items() if told.id == fact.supersedes), None)
        with self._guarded():
            updated = old and self._system.update(old, content=fact.text, timestamp=_stamp(fact))
        if old and updated:
            self._notes[old] = fact
        else:
            self.ingest([fact])

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        with self._guarded():
            found = self._system.search_agentic(query.text, query.top_k)
        if self._notes and not found:
            # It has no threshold, so this is how it reports an exception.
            raise EngineError("a_mem: the search failed. A-Mem's log has the reason.")
        return self._read([hit["id"] for hit in found])

    def forget(self, request: Request) -> None:
        for note, told in list(self._notes.items()):
            named = request.source_ids is None or told.id in request.source_ids
            if named and told.scope == request.scope and self._system.delete(note):
                del self._notes[note]

    def export(self, request: Request) -> list[Evidence]:
        return self._read([note for note, t in self._notes.items() if t.scope == request.scope])

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "a_mem",
            "version": version_of("a-mem" if self._is_fork else "agentic-memory"),
            "mode": "a third party's fork, not A-Mem itself" if self._is_fork else "agentic search",
            "settings": {**self._models.names(), "local_embedder": self._options.local_embedder},
            "emulated": [
                "Export, and forgetting a scope: the adapter keeps a list of the notes it added.",
                "Superseding a fact: the adapter finds its note and calls `update`.",
            ],
            "left_out": [
                "Scopes and restarts: the authors' code has one collection, emptied at its start.",
                "As-of queries and expiry: a note's time is only a stored string.",
            ],
        }

    def _open(self) -> None:
        self._folder, self._used = next(self._folders), False
        url = self._options.llm.base_url
        with (
            environment({**_QUIET, **({"OPENAI_BASE_URL": url} if url else {})}),
            self._own_store(),
        ):
            self._system = self._system_class(
                model_name=self._options.local_embedder,
                llm_backend="openai",
                llm_model=self._options.llm.model,
                api_key=NO_KEY,
                **({"storage_path": str(self._folder)} if self._is_fork else {}),
            )
        self._system.llm_controller.llm.client = self._models.client

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with (
            raising_logged("a_mem", "agentic_memory.memory_system"),
            raising_printed("a_mem", "Error analyzing content"),
            self._own_store(),
        ):
            yield

    @contextmanager
    def _own_store(self) -> Iterator[None]:
        """The authors' code takes the process's in-memory Chroma, and erases all that it holds."""
        chromadb = import_for("a_mem", "chromadb")

        def client(*_: object, **__: object) -> Any:
            settings = chromadb.Settings(allow_reset=True, anonymized_telemetry=False)
            return chromadb.PersistentClient(str(self._folder), settings)

        with patch.multiple(chromadb, Client=client, EphemeralClient=client):
            yield

    def _read(self, ids: Sequence[str]) -> list[Evidence]:
        return [
            # The fork parses whatever looks like a number or JSON.
            Evidence(
                str(note.content),
                source_ids=(self._notes[note.id].id,),
                time=datetime.strptime(str(note.timestamp), _TIME).replace(tzinfo=UTC),
            )
            for note in filter(None, map(self._system.read, ids))
        ]


def _stamp(told: Event | Fact) -> str:
    return told.time.astimezone(UTC).strftime(_TIME)


@contextmanager
def open_a_mem(request: EngineRequest) -> Iterator[object]:
    with environment(_QUIET):
        module = import_for("a_mem", "agentic_memory.memory_system")
    options = read_table(Options, request.options, "settings table [engines.a_mem]")
    yield AMem(module.AgenticMemorySystem, options, request)
