"""Any memory service of Google's Agent Development Kit."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, get_args

from pytest_memeval.adapters.engines.mapping import new_prefix, not_blank
from pytest_memeval.adapters.engines.packages import import_for, is_one_of, version_of
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Role, Scope
from pytest_memeval.tables import Table, read_table

_ADK, _SQLITE = "google.adk", "SqliteMemoryService"
# These return each event with its id. Another service says so in `features`.
_KEEP_IDS = ("InMemoryMemoryService", _SQLITE)


class Adk:
    _HOW_IT_RESETS = "Reset: the adapter deletes what it can, and turns to new user ids."

    def __init__(self, service: Any) -> None:
        self._service = service
        self._memory = import_for("adk", "google.adk.memory.base_memory_service")
        self._events = import_for("adk", "google.adk.events")
        self._sessions = import_for("adk", "google.adk.sessions")
        self._types = import_for("adk", "google.genai.types")
        self._prefix = new_prefix()
        # What each scope was told, by session and then by id.
        self._told: dict[Scope, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
        self._takes_events = self._implements("add_events_to_memory")
        self.features = {"scopes", *getattr(service, "features", ())}
        if is_one_of(service, _ADK, _KEEP_IDS):
            self.features |= {"source_ids", "concurrent"}
        # SQLite's entries have ids of their own, which are what a delete would need.
        by_our_ids = "source_ids" in self.features and not is_one_of(service, _ADK, [_SQLITE])
        self._deletes = by_our_ids and self._implements("delete_memory")
        if self._deletes:
            self.forget = self._forget
        if self._implements("add_memory"):
            self.write = self._write

    async def reset(self) -> None:
        for scope in list(self._told) if self._deletes else ():
            await self._delete(scope, None)
        self._told.clear()
        self._prefix = new_prefix()

    async def ingest(self, events: Sequence[Event]) -> None:
        if not (events := not_blank(events)):
            return
        scope, session = events[0].scope, events[0].session or "session"
        new = [self._event(event) for event in events]
        whole = self._told[scope][session]
        whole.update((event.id, event) for event in new)
        names = self._names(scope)
        if self._takes_events:
            await self._service.add_events_to_memory(**names, session_id=session, events=new)
        else:
            # As ADK's runner has it: the session so far, not only what is new.
            so_far = self._sessions.Session(id=session, **names, events=list(whole.values()))
            await self._service.add_session_to_memory(so_far)

    async def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        found = await self._service.search_memory(**self._names(query.scope), query=query.text)
        sessions = self._told[query.scope].values()
        return [_evidence(entry, sessions) for entry in found.memories[: query.top_k]]

    def metadata(self) -> dict[str, object]:
        emulated = [self._HOW_IT_RESETS]
        if self._deletes:
            emulated.append("Forgetting a scope: the adapter deletes each event that it sent.")
        if self._deletes and hasattr(self, "write"):
            emulated.append("Superseding a fact: the adapter deletes the old one.")
        method = "add_events_to_memory" if self._takes_events else "add_session_to_memory"
        return {
            "name": "adk",
            "version": version_of("google-adk"),
            "mode": f"{type(self._service).__name__}, through {method}",
            "emulated": emulated,
            "left_out": [
                "Export, as-of queries and expiry: the interface has none.",
                "Top-k: the interface takes no limit, so the service's own applies first.",
            ],
        }

    async def _write(self, fact: Fact) -> None:
        entry = self._memory.MemoryEntry(
            id=fact.id, content=self._content("user", fact.text), timestamp=fact.time.isoformat()
        )
        self._told[fact.scope][""][fact.id] = entry
        await self._service.add_memory(**self._names(fact.scope), memories=[entry])
        if fact.supersedes and self._deletes:
            await self._delete(fact.scope, [fact.supersedes])

    async def _forget(self, request: Request) -> None:
        await self._delete(request.scope, request.source_ids)

    async def _delete(self, scope: Scope, source_ids: Sequence[str] | None) -> None:
        for session in self._told[scope].values():
            for id in [id for id in session if source_ids is None or id in source_ids]:
                await self._service.delete_memory(**self._names(scope), memory_id=id)
                del session[id]

    def _implements(self, method: str) -> bool:
        """The base class has each optional method, but only to raise."""
        base = getattr(self._memory.BaseMemoryService, method, None)
        return getattr(type(self._service), method, None) is not base

    def _names(self, scope: Scope) -> dict[str, str]:
        return {"app_name": scope.workspace, "user_id": self._prefix + scope.user}

    def _event(self, event: Event) -> Any:
        return self._events.Event(
            id=event.id,
            author=event.speaker or event.role,
            timestamp=event.time.timestamp(),
            content=self._content("model" if event.role == "assistant" else "user", event.text),
        )

    def _content(self, role: str, text: str) -> Any:
        return self._types.Content(role=role, parts=[self._types.Part(text=text)])


def _evidence(entry: Any, sessions: Iterable[Container[str]]) -> Evidence:
    text = " ".join(part.text for part in entry.content.parts or () if part.text)
    if entry.author and entry.author not in get_args(Role):
        text = f"{entry.author}: {text}"
    id = (entry.custom_metadata or {}).get("event_id", entry.id)
    if not any(id in session for session in sessions):
        # Its time, if it has one, is when the service made it.
        return Evidence(text)
    time = None
    with suppress(TypeError, ValueError):
        # ADK writes local time, with no offset.
        time = datetime.fromisoformat(entry.timestamp).astimezone()
    return Evidence(text, source_ids=(id,), time=time)


class _InMemory(Adk):
    _HOW_IT_RESETS = "Reset: the adapter makes a new service."

    async def reset(self) -> None:
        # Far quicker than deleting each event.
        self._service = type(self._service)()
        self._told.clear()


@contextmanager
def open_adk(request: EngineRequest) -> Iterator[object]:
    memory = import_for("adk", "google.adk.memory")
    read_table(Table, request.options, "settings table [engines.adk]")
    yield _InMemory(memory.InMemoryMemoryService())
