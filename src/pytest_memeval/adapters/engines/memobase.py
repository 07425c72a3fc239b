"""A Memobase server. Each scope is a user of its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any
from uuid import uuid4

from pytest_memeval.adapters.engines.mapping import TWO_ROLES, chat_role, interleaved, not_blank
from pytest_memeval.adapters.engines.server import Server, ServerError, ServerOptions
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.errors import EngineError
from pytest_memeval.tables import read_table

# The list of events has no paging.
_ALL = 100_000
# Below any cosine, so that only an event with no embedding is not found.
_ANY_SIMILARITY = -2


class Memobase:
    features = frozenset({"scopes", "source_ids"})

    def __init__(self, server: Server) -> None:
        self._server = server
        self._users: dict[Scope, str] = {}
        # Memobase keeps no source ids. The id of an event or profile row -> where it came from.
        self._sources: dict[str, list[str]] = defaultdict(list)
        # What to delete for a source: its events, or the row that an explicit write made.
        self._paths: dict[tuple[Scope, str], list[str]] = defaultdict(list)
        # The health check takes any key, and passes with search switched off.
        self._search(str(uuid4()), "ready", 1)

    def reset(self) -> None:
        for scope in list(self._users):
            self._delete_user(scope)
        self._sources.clear()
        self._paths.clear()

    def ingest(self, events: Sequence[Event]) -> None:
        for event in not_blank(events):
            user = self._user(event.scope)
            message = {
                "role": chat_role(event),
                "content": event.text,
                "created_at": event.time.isoformat(),
                **({"alias": event.speaker} if event.speaker else {}),
            }
            blob = {"blob_type": "chat", "blob_data": {"messages": [message]}}
            # A long event is processed by the insert itself, and any other by the flush.
            inserted = self._call("POST", f"/blobs/insert/{user}", blob, wait_process=True)
            flushed = self._call("POST", f"/users/buffer/{user}/chat", wait_process=True)
            for result in [*inserted["chat_results"], *flushed]:
                made = [result["event_id"], *result["add_profiles"], *result["update_profiles"]]
                for row in filter(None, made):
                    self._sources[row].append(event.id)
                if result["event_id"]:
                    path = f"/users/event/{user}/{result['event_id']}"
                    self._paths[event.scope, event.id].append(path)
                    self._check_embedded(user, result["event_id"], event.text)

    def write(self, fact: Fact) -> None:
        user = self._user(fact.scope)
        row = {"content": fact.text, "attributes": {"topic": fact.kind, "sub_topic": fact.key}}
        made = self._call("POST", f"/users/profile/{user}", row)["id"]
        self._sources[made].append(fact.id)
        self._paths[fact.scope, fact.id].append(f"/users/profile/{user}/{made}")
        if fact.supersedes:
            self._delete_source(fact.scope, fact.supersedes)

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        user = self._user(query.scope)
        events = self._search(user, query.text, query.top_k)
        ranked = interleaved(map(self._event, events), map(self._row, self._profile(user)))
        return ranked[: query.top_k]

    def forget(self, request: Request) -> None:
        if request.source_ids is None and request.scope in self._users:
            self._delete_user(request.scope)
        for source_id in request.source_ids or ():
            self._delete_source(request.scope, source_id)

    def export(self, request: Request) -> list[Evidence]:
        user = self._user(request.scope)
        return [*map(self._event, self._events(user)), *map(self._row, self._profile(user))]

    def metadata(self) -> dict[str, object]:
        return {
            "name": "memobase",
            "mode": "one flush after each event, which is more often than Memobase's default",
            "emulated": [
                "Source ids: the adapter notes which events and profile rows each flush touched.",
                "Ranking: the profile is not searched, so the adapter takes from the events "
                "found and from the newest profile rows in turn.",
                "Forgetting a source, or superseding a fact: the adapter deletes its events, or "
                "the row that it wrote. Memobase keeps the profile rows that it extracted.",
            ],
            "left_out": ["As-of queries and expiry: Memobase keeps wall-clock times.", TWO_ROLES],
        }

    def _call(
        self, method: str, path: str, body: object = None, missing_ok: bool = False, **query: Any
    ) -> Any:
        reply = self._server.call(method, path, body, **query)
        errno = reply["errno"]
        if errno and not (missing_ok and errno == 404):
            # Most of Memobase's failures come inside an HTTP 200.
            raise ServerError(
                f"memobase: {method} {path} gave errno {errno}: {reply['errmsg']}", errno
            )
        return reply["data"]

    def _user(self, scope: Scope) -> str:
        if scope not in self._users:
            user = str(uuid4())
            self._call("POST", "/users", {"id": user, "data": {}})
            self._users[scope] = user
        return self._users[scope]

    def _delete_user(self, scope: Scope) -> None:
        self._call("DELETE", f"/users/{self._users[scope]}", missing_ok=True)
        del self._users[scope]

    def _delete_source(self, scope: Scope, source_id: str) -> None:
        for path in self._paths.pop((scope, source_id), ()):
            self._call("DELETE", path, missing_ok=True)

    def _check_embedded(self, user: str, event_id: str, text: str) -> None:
        """When its embedder fails, Memobase reports success and stores an event with no vector."""
        if not any(map(str.isalnum, text)):
            return
        for top_k in (10, _ALL):
            found = self._search(user, text[:200], top_k, similarity_threshold=_ANY_SIMILARITY)
            if any(event["id"] == event_id for event in found):
                return
        raise EngineError(
            "memobase: an event was stored with no embedding, so no search can find it. "
            "Check the server's embedding model; its log has the reason."
        )

    def _search(self, user: str, text: str, top_k: int, **more: Any) -> Any:
        path = f"/users/event/search/{user}"
        return self._call("GET", path, query=text, topk=top_k, **more)["events"]

    def _events(self, user: str) -> Any:
        return self._call("GET", f"/users/event/{user}", topk=_ALL)["events"]

    def _profile(self, user: str) -> Any:
        return self._call("GET", f"/users/profile/{user}")["profiles"]

    def _event(self, event: Any) -> Evidence:
        text, sources = event["event_data"]["event_tip"] or "", tuple(self._sources[event["id"]])
        return Evidence(text, source_ids=sources)

    def _row(self, row: Any) -> Evidence:
        names = row["attributes"]
        text = f"{names['topic']}::{names['sub_topic']}: {row['content']}"
        return Evidence(text, source_ids=tuple(self._sources[row["id"]]))


@contextmanager
def open_memobase(request: EngineRequest) -> Iterator[object]:
    options = read_table(ServerOptions, request.options, "settings table [engines.memobase]")
    with closing(Server("memobase", options, prefix="/api/v1")) as server:
        with server.first_calls(request):
            adapter = Memobase(server)
        yield adapter
