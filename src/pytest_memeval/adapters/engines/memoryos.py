"""BAI-LAB's MemoryOS. (The package named MemoryOS is MemTensor's MemOS: see memos.py.)"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from datetime import UTC, datetime
from io import StringIO
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import TWO_ROLES, escaped, interleaved, not_blank
from pytest_memeval.adapters.engines.models import NO_KEY, EngineModels
from pytest_memeval.adapters.engines.packages import environment, import_for, starting, version_of
from pytest_memeval.adapters.engines.swallowed import raising_printed
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Query, Request, Scope
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table

# MemoryOS drops an exchange that has an empty side.
_SILENCE = "(nothing)"
_FAILED = (
    r"Error in (?:retrieval task|parallel|\w+ computation)|Error saving \w+ to"
    r"|Warning: Could not parse multi-summary"
)


class Options(Table):
    llm: ModelSettings


class MemoryOS:
    features = frozenset({"scopes"})

    def __init__(self, memory_class: Any, options: Options, request: EngineRequest) -> None:
        self._memory_class = memory_class
        self._options = options
        self._folder = request.scratch / "state"
        self._models = EngineModels(request, llm=options.llm)
        self._memories: dict[Scope, Any] = {}

    def reset(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def ingest(self, events: Sequence[Event]) -> None:
        for first, said, replied in _exchanges(not_blank(events)):
            with self._using(first.scope) as memory:
                time = first.time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S")
                memory.add_memory(said or _SILENCE, replied or _SILENCE, timestamp=time)

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        with self._using(query.scope) as memory:
            # Its defaults, unless they would give fewer than top-k.
            memory.retriever.retrieval_queue_capacity = max(7, query.top_k)
            found = memory.retriever.retrieve_context(
                query.text,
                memory.user_id,
                top_k_sessions=max(5, query.top_k),
                top_k_knowledge=max(20, query.top_k),
            )
            return interleaved(
                map(_exchange, found["retrieved_pages"]),
                map(_exchange, reversed(memory.short_term_memory.get_all())),
                map(_knowledge, found["retrieved_user_knowledge"]),
                map(_knowledge, found["retrieved_assistant_knowledge"]),
                _profile(memory),
            )[: query.top_k]

    def consolidate(self, request: Request) -> None:
        with self._using(request.scope) as memory:
            memory.force_mid_term_analysis()

    def export(self, request: Request) -> list[Evidence]:
        with self._using(request.scope) as memory:
            sessions = memory.mid_term_memory.sessions.values()
            return [
                *(_exchange(page) for session in sessions for page in session["details"]),
                *map(_exchange, memory.short_term_memory.get_all()),
                *map(_knowledge, memory.user_long_term_memory.get_user_knowledge()),
                *map(_knowledge, memory.get_assistant_knowledge_summary()),
                *_profile(memory),
            ]

    def restart(self) -> None:
        self.close()

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "memoryos",
            "version": version_of("memoryos-pro"),
            "mode": "default capacities, one assistant for each user",
            "settings": self._models.names(),
            "emulated": [
                "Ranking: MemoryOS gives separate lists of pages, recent turns and knowledge, "
                "and a profile. The adapter takes from each in turn.",
                f"Exchanges: a turn with no partner is paired with the text {_SILENCE}.",
            ],
            "left_out": [
                "Source ids, explicit writes, forgetting, as-of queries and expiry: "
                "MemoryOS has none of them.",
                "Its own answers: `get_response` would store each question as a memory.",
                TWO_ROLES,
            ],
        }

    def close(self) -> None:
        for memory in self._memories.values():
            memory.client.shutdown()
        self._memories.clear()

    @contextmanager
    def _using(self, scope: Scope) -> Iterator[Any]:
        # MemoryOS prints several lines at every call.
        with self._models.watched(), raising_printed("memoryos", _FAILED):
            if scope not in self._memories:
                # It becomes a folder's name, on a file system that may ignore letter case.
                name = escaped(scope.key, "[^a-z0-9_-]")
                memory = self._memories[scope] = self._memory_class(
                    user_id=name,
                    assistant_id=name,
                    openai_api_key=NO_KEY,
                    openai_base_url=self._options.llm.base_url,
                    data_storage_path=str(self._folder),
                    llm_model=self._options.llm.model,
                )
                memory.client.client = self._models.client
            yield self._memories[scope]


def _exchanges(events: Sequence[Event]) -> list[tuple[Event, str, str]]:
    """Each exchange's first event, what the user said, and what the assistant replied."""
    exchanges: list[tuple[Event, str, str]] = []
    for event in events:
        text = verbatim(event).text
        if event.role != "assistant":
            exchanges.append((event, text, ""))
        elif exchanges and not exchanges[-1][2]:
            exchanges[-1] = (*exchanges[-1][:2], text)
        else:
            exchanges.append((event, "", text))
    return exchanges


def _exchange(page: Any) -> Evidence:
    sides = {"User": page["user_input"], "Assistant": page["agent_response"]}
    return Evidence(
        "\n".join(f"{who}: {text}" for who, text in sides.items() if text != _SILENCE),
        time=datetime.fromisoformat(page["timestamp"]).replace(tzinfo=UTC),
    )


def _knowledge(entry: Any) -> Evidence:
    return Evidence(entry["knowledge"])


def _profile(memory: Any) -> list[Evidence]:
    text = memory.get_user_profile_summary()
    return [Evidence(text)] if text and text.lower() != "none" else []


@contextmanager
def open_memoryos(request: EngineRequest) -> Iterator[object]:
    with environment({"HF_HUB_DISABLE_TELEMETRY": "1"}):
        package = import_for("memoryos", "memoryos")
    options = read_table(Options, request.options, "settings table [engines.memoryos]")
    with closing(MemoryOS(package.Memoryos, options, request)) as adapter:
        # Its search takes an embedding model that fails to load for an empty result.
        with starting("memoryos"), redirect_stdout(StringIO()):
            package.utils.get_embedding("ready")
        yield adapter
