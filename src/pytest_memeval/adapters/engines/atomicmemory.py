"""An AtomicMemory server. Each scope is a user of its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import TWO_ROLES, chat_role, new_prefix, not_blank
from pytest_memeval.adapters.engines.server import Server, ServerError, ServerOptions
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Refused, Request, Scope
from pytest_memeval.errors import InputError
from pytest_memeval.tables import read_table

_SITE = "memeval"
_MOST_RESULTS = 100
_MOST_CHARACTERS = 100_000


class Options(ServerOptions):
    infer: bool = True


class AtomicMemory:
    features = frozenset({"scopes", "source_ids"})

    def __init__(self, server: Server, infer: bool) -> None:
        self._server = server
        self._infer = infer
        self._prefix = new_prefix()
        # For each scope that was written to: a memory's id -> the sources that made or changed it.
        self._sources: dict[Scope, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._list(Scope(user="nobody"), 0)

    def reset(self) -> None:
        for scope in list(self._sources):
            self._erase(scope)
        self._prefix = new_prefix()

    def ingest(self, events: Sequence[Event]) -> None:
        refusal = None
        for event in not_blank(events):
            text = verbatim(event).text
            if self._infer:
                # The route has no field for a time or a role.
                text = f"[Session date: {event.time.isoformat()}]\n{chat_role(event)}: {text}"
            try:
                self._store(event, text, extract=self._infer)
            except Refused as refused:
                refusal = refused
        if refusal:
            raise refusal

    def write(self, fact: Fact) -> None:
        self._store(fact, fact.text, extract=False)
        if fact.supersedes:
            self._delete(fact.scope, [fact.supersedes], but=fact.id)

    def query(self, query: Query) -> list[Evidence]:
        if query.top_k > _MOST_RESULTS:
            raise InputError(f"AtomicMemory returns at most {_MOST_RESULTS} items. Lower top_k.")
        if not query.text.strip():
            return []
        body = {"user_id": self._user(query.scope), "query": query.text, "limit": query.top_k}
        found = self._server.call("POST", "/search", body)["memories"]
        return [self._evidence(memory, query.scope) for memory in found[: query.top_k]]

    def forget(self, request: Request) -> None:
        if request.source_ids is None:
            self._erase(request.scope)
        else:
            self._delete(request.scope, request.source_ids)

    def consolidate(self, request: Request) -> None:
        body = {"user_id": self._user(request.scope), "execute": True}
        self._server.call("POST", "/consolidate", body)

    def export(self, request: Request) -> list[Evidence]:
        return [self._evidence(memory, request.scope) for memory in self._all(request.scope)]

    def metadata(self) -> dict[str, object]:
        return {
            "name": "atomicmemory",
            "mode": "each event is one ingest"
            if self._infer
            else "without extraction, which is not AtomicMemory's default",
            "emulated": [
                "Source ids: the adapter notes which memories each call stored or updated.",
                "Forgetting a source, or superseding a fact: the adapter deletes those memories.",
            ],
            "left_out": [
                "As-of queries and expiry: the server takes no time with an event.",
                "A test against a real server: this adapter has only met a fake.",
                TWO_ROLES,
            ],
        }

    def _user(self, scope: Scope) -> str:
        return self._prefix + scope.key

    def _store(self, told: Event | Fact, text: str, *, extract: bool) -> None:
        if len(text) > _MOST_CHARACTERS:
            raise Refused(f"AtomicMemory takes at most {_MOST_CHARACTERS:,} characters at once")
        sources = self._sources[told.scope]
        body = {
            "user_id": self._user(told.scope),
            "conversation": text,
            "source_site": _SITE,
            "source_url": told.id,
            **({} if extract else {"skip_extraction": True}),
        }
        reply = self._server.call("POST", "/ingest" if extract else "/ingest/quick", body)
        if "stored_memory_ids" not in reply:
            raise ServerError("atomicmemory: the server took the write, but has not finished it.")
        for id in [*reply["stored_memory_ids"], *reply.get("updated_memory_ids", ())]:
            sources[id].append(told.id)

    def _delete(self, scope: Scope, source_ids: Sequence[str], but: str | None = None) -> None:
        for memory in list(self._all(scope)):
            cited = self._evidence(memory, scope).source_ids
            if but not in cited and set(cited) & set(source_ids):
                path = f"/{memory['id']}"
                self._server.call("DELETE", path, allow=[404], user_id=self._user(scope))

    def _erase(self, scope: Scope) -> None:
        body = {"user_id": self._user(scope), "source_site": _SITE}
        self._server.call("POST", "/reset-source", body)
        # What consolidation made may be filed under another site.
        for memory in list(self._all(scope)):
            self._server.call("DELETE", f"/{memory['id']}", allow=[404], user_id=self._user(scope))
        self._sources.pop(scope, None)

    def _all(self, scope: Scope) -> Iterator[Any]:
        for offset in count(0, _MOST_RESULTS):
            yield from (page := self._list(scope, offset))
            if len(page) < _MOST_RESULTS:
                return

    def _list(self, scope: Scope, offset: int) -> Any:
        user = self._user(scope)
        page = self._server.call("GET", "/list", user_id=user, limit=_MOST_RESULTS, offset=offset)
        return page["memories"]

    def _evidence(self, memory: Any, scope: Scope) -> Evidence:
        noted = self._sources.get(scope, {}).get(memory["id"], ())
        sources = filter(None, [memory.get("source_url"), *noted])
        return Evidence(
            memory["content"], source_ids=tuple(dict.fromkeys(sources)), score=memory.get("score")
        )


@contextmanager
def open_atomicmemory(request: EngineRequest) -> Iterator[object]:
    options = read_table(Options, request.options, "settings table [engines.atomicmemory]")
    with closing(Server("atomicmemory", options, prefix="/v1/memories")) as server:
        with server.first_calls(request):
            adapter = AtomicMemory(server, options.infer)
        yield adapter
