"""Any `Memory` of AutoGen."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import not_blank
from pytest_memeval.adapters.engines.models import EngineModels
from pytest_memeval.adapters.engines.packages import (
    environment,
    import_for,
    is_one_of,
    starting,
    version_of,
)
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query
from pytest_memeval.errors import InputError
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table

# These keep a text as it is, with its metadata.
_VERBATIM = ("ListMemory", "ChromaDBVectorMemory")
_ID, _TIME = "source_id", "event_time"


class Options(Table):
    embedder: ModelSettings


class AutoGen:
    def __init__(self, memory: Any) -> None:
        self._memory = memory
        self._core = import_for("autogen", "autogen_core.memory")
        self._was_empty = self._has_ours = False
        self.features = set(getattr(memory, "features", ()))
        if is_one_of(memory, "autogen_", _VERBATIM):
            self.features.add("source_ids")
            self.write = self._write

    async def reset(self) -> None:
        if self._has_ours:
            await self._memory.clear()
            self._has_ours = False
        elif not self._was_empty:
            await self._require_empty()

    async def ingest(self, events: Sequence[Event | Fact]) -> None:
        for event in not_blank(events):
            self._has_ours = True
            await self._memory.add(
                self._core.MemoryContent(
                    content=verbatim(event).text,
                    mime_type=self._core.MemoryMimeType.TEXT,
                    metadata={_ID: event.id, _TIME: event.time.isoformat()},
                )
            )

    async def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        found = await self._memory.query(query.text)
        return [_evidence(item) for item in found.results[: query.top_k]]

    def metadata(self) -> dict[str, object]:
        return {
            "name": "autogen",
            "version": version_of("autogen-core"),
            "mode": f"{type(self._memory).__name__}; each event is one item",
            "emulated": ["Source ids and times: the adapter keeps them in each item's metadata."],
            "left_out": [
                "Scopes, export, forgetting and superseding: the interface has none.",
                "Top-k: the interface takes no limit, so the memory's own applies first.",
            ],
        }

    async def _write(self, fact: Fact) -> None:
        await self.ingest([fact])

    async def _require_empty(self) -> None:
        found = (await self._memory.query("memory")).results
        # Chroma's score threshold could hide from that query what is there.
        collection = getattr(self._memory, "_collection", None)
        if found or (
            is_one_of(self._memory, "autogen_", _VERBATIM) and collection and collection.count()
        ):
            raise InputError(
                f"The {type(self._memory).__name__} is not empty, and AutoGen's clear() would "
                "erase all of it. Give an empty one that nothing else uses, such as one under "
                "tmp_path."
            )
        self._was_empty = True


def _evidence(item: Any) -> Evidence:
    content, notes = item.content, item.metadata or {}
    text = (
        json.dumps(content, ensure_ascii=False, default=str)
        if isinstance(content, dict)
        else content
    )
    score = notes.get("score")
    return Evidence(
        text.decode(errors="replace") if isinstance(text, bytes) else str(text),
        source_ids=(notes[_ID],) if _ID in notes else (),
        score=score if isinstance(score, int | float) else None,
        time=datetime.fromisoformat(notes[_TIME]) if _TIME in notes else None,
    )


class _Chroma(AutoGen):
    """ChromaDBVectorMemory in a scratch folder, with the run's embedder."""

    def __init__(self, models: EngineModels, folder: str) -> None:
        self._chroma = import_for("autogen", "chromadb")
        self._extension = import_for("autogen", "autogen_ext.memory.chromadb")
        self._models = models
        self._folder = folder
        self._numbers = count()
        super().__init__(self._new_memory())

    async def reset(self) -> None:
        if self._has_ours:
            # After clear(), the index would still bear the marks of earlier cases.
            await self._memory.close()
            client = self._chroma.PersistentClient(self._folder)
            client.delete_collection(self._config.collection_name)
            self._memory, self._has_ours = self._new_memory(), False

    async def ingest(self, events: Sequence[Event | Fact]) -> None:
        with self._models.watched():
            await super().ingest(events)

    async def query(self, query: Query) -> list[Evidence]:
        self._config.k = query.top_k
        with self._models.watched():
            return await super().query(query)

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return super().metadata() | {
            "version": version_of("autogen-ext"),
            "settings": {**self._models.names(), "store": version_of("chromadb")},
            "left_out": ["Scopes, export, forgetting and superseding: the interface has none."],
        }

    def _new_memory(self) -> Any:
        embed = self._models.embed

        class Embedder(self._chroma.EmbeddingFunction):  # type: ignore[misc, name-defined]
            def __init__(self) -> None:
                pass

            def __call__(self, input: Sequence[str]) -> list[list[float]]:
                return embed(input)

            @staticmethod
            def name() -> str:
                return "memeval"

            def get_config(self) -> dict[str, object]:
                return {}

            @staticmethod
            def build_from_config(config: object) -> "Embedder":
                return Embedder()

        self._config = self._extension.PersistentChromaDBVectorMemoryConfig(
            collection_name=f"memeval-{next(self._numbers)}",
            persistence_path=self._folder,
            embedding_function_config=self._extension.CustomEmbeddingFunctionConfig(
                function=Embedder, params={}
            ),
        )
        return self._extension.ChromaDBVectorMemory(self._config)


@contextmanager
def open_autogen(request: EngineRequest) -> Iterator[object]:
    with environment({"ANONYMIZED_TELEMETRY": "False"}):
        import_for("autogen", "autogen_ext.memory.chromadb")
        options = read_table(Options, request.options, "settings table [engines.autogen]")
        models = EngineModels(request, embedder=options.embedder)
        with starting("autogen"):
            adapter = _Chroma(models, str(request.scratch / "chroma"))
        yield adapter
