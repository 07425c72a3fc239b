"""An EverOS (EverMemOS) server. Each case is a project of its own."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from itertools import count
from time import sleep
from typing import Any
from uuid import uuid4

from pydantic import Field

from pytest_memeval.adapters.engines.mapping import TWO_ROLES, chat_role, escaped, not_blank
from pytest_memeval.adapters.engines.server import Server, ServerOptions, wait_until
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.clock import ticks
from pytest_memeval.contract import Event, Evidence, Query, Request, Scope
from pytest_memeval.errors import EngineError
from pytest_memeval.tables import read_table

_MESSAGES_PER_CALL = 500
_MOST_ITEMS = 100
# A flush returns before the index has even noticed the new episodes.
_QUIET_SECONDS = 1.0
# Up to so many of an episode's atomic facts each take one of a search's places.
_PLACES_PER_EPISODE = 3
# The facts come from the same model as the episodes, with retries, so its pace sets the wait.
_FLUSHES_TO_WAIT = 5


class Options(ServerOptions):
    # Seconds to wait for an episode's atomic facts. 0 is for a server that extracts none.
    facts_timeout: float = Field(60, ge=0)


class EverOS:
    features = frozenset({"as_of", "scopes", "source_ids"})

    def __init__(self, server: Server, options: Options) -> None:
        self._patience = options.facts_timeout
        self._server = server
        self.reset()
        health = server.call("GET", "/health")
        self._version, self._capabilities = health["version"], health["capabilities"]
        # These count for the whole server, so only their growth can be this run's.
        self._failures = _failures(health["cascade"])
        # Unlike /health, this would need the key.
        self._page(Scope(user="memeval"), 1)

    def reset(self) -> None:
        self._project = uuid4().hex
        # A session id is all that an episode keeps of where it came from.
        self._sessions: dict[str, tuple[str, ...]] = {}
        # The sessions whose atomic facts have not been seen yet.
        self._awaited: dict[str, Scope] = {}

    def ingest(self, events: Sequence[Event]) -> None:
        if not (events := not_blank(events)):
            return
        session = uuid4().hex
        self._sessions[session] = tuple(event.id for event in events)
        messages = [_message(event) for event in events]
        began = ticks()
        for start in range(0, len(messages), _MESSAGES_PER_CALL):
            self._post("add", session_id=session, messages=messages[start:][:_MESSAGES_PER_CALL])
        self._post("flush", session_id=session)
        if self._patience:
            self._patience = max(self._patience, _FLUSHES_TO_WAIT * (ticks() - began))
            self._awaited[session] = events[0].scope

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        episodes: list[Any] = []
        past = [{"timestamp": {"lte": _milliseconds(query.as_of)}}] if query.as_of else []
        places = min(query.top_k * _PLACES_PER_EPISODE, _MOST_ITEMS)
        # A search has no pages, so a full one is followed by one of the other sessions.
        while len(episodes) < query.top_k:
            seen = dict.fromkeys(episode["session_id"] for episode in episodes)
            filters = [*past, *({"session_id": {"ne": session}} for session in seen if session)]
            found = self._post(
                "search",
                user_id=_user(query.scope),
                query=query.text,
                top_k=places,
                filters={"AND": filters} if filters else None,
            )["episodes"]
            new = [episode for episode in found if episode["session_id"] not in seen]
            episodes += new
            if not new or not _is_full(found):
                break
        return [self._evidence(episode) for episode in episodes[: query.top_k]]

    def export(self, request: Request) -> Iterator[Evidence]:
        for number in count(1):
            page = self._page(request.scope, number)
            yield from map(self._evidence, page["episodes"])
            if number * _MOST_ITEMS >= page["total_count"]:
                return

    def settle(self) -> None:
        wait_until(self._stays_idle)
        for session, scope in self._awaited.items():
            wait_until(partial(self._has_facts, session, scope, ticks() + self._patience))
        self._awaited.clear()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "everos",
            "version": f"everos {self._version}",
            "mode": "hybrid search over episodes",
            "settings": {"capabilities": self._capabilities},
            "emulated": [
                "Source ids: an episode cites every event of the session that it came from.",
                "As-of queries: a filter on the episode's time.",
                "Reset: EverOS cannot delete, so each case leaves a project in the app memeval.",
            ],
            "left_out": [
                "Explicit writes, forgetting and expiry: the server has no route for them.",
                "Consolidation: its trigger would also rewrite other people's memories.",
                "Profiles, which are not ranked with the episodes.",
                TWO_ROLES,
            ],
        }

    def _post(self, route: str, **body: object) -> Any:
        body |= {"app_id": "memeval", "project_id": self._project}
        return self._server.call("POST", f"/api/v2/memory/{route}", body)["data"]

    def _page(self, scope: Scope, number: int) -> Any:
        return self._post(
            "get", user_id=_user(scope), memory_type="episode", page=number, page_size=_MOST_ITEMS
        )

    def _stays_idle(self) -> bool:
        for _ in range(5):
            sleep(_QUIET_SECONDS / 5)
            index = self._server.call("GET", "/health")["cascade"]
            if index["pending"]:
                return False
        before, self._failures = self._failures, _failures(index)
        if self._failures > before or not index["healthy"]:
            raise EngineError(f"everos: its index is failing: {json.dumps(index)}")
        return True

    def _has_facts(self, session: str, scope: Scope, deadline: float) -> bool:
        """No route tells how their extraction went, but a search with room to spare gives them."""
        found = self._post(
            "search",
            user_id=_user(scope),
            query="What was said?",
            top_k=_MOST_ITEMS,
            filters={"session_id": session},
        )
        episodes = found["episodes"]
        if all(episode["atomic_facts"] for episode in episodes) or _is_full(episodes):
            return True
        if self._stays_idle() and ticks() > deadline:
            raise EngineError(
                f"everos: an episode has no atomic facts after {self._patience:.0f} s. Check the "
                "server's chat model, or raise `facts_timeout` under [engines.everos]."
            )
        return False

    def _evidence(self, episode: Any) -> Evidence:
        return Evidence(
            episode["episode"],
            source_ids=self._sessions.get(episode["session_id"], ()),
            score=episode.get("score"),
            time=datetime.fromisoformat(episode["timestamp"]),
        )


def _user(scope: Scope) -> str:
    return escaped(scope.key, "[^A-Za-z0-9_.@-]")


def _is_full(episodes: Sequence[Any]) -> bool:
    places = sum(len(episode["atomic_facts"]) or 1 for episode in episodes)
    return places > _MOST_ITEMS - _PLACES_PER_EPISODE


def _failures(index: Any) -> int:
    return int(index["failed_retryable"] + index["failed_permanent"])


def _milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def _message(event: Event) -> dict[str, object]:
    role = chat_role(event)
    return {
        # An episode belongs to the users who sent its messages.
        "sender_id": _user(event.scope) if role == "user" else "assistant",
        "sender_name": event.speaker or event.role,
        "role": role,
        "timestamp": _milliseconds(event.time),
        "content": event.text,
    }


@contextmanager
def open_everos(request: EngineRequest) -> Iterator[object]:
    options = read_table(Options, request.options, "settings table [engines.everos]")
    with closing(Server("everos", options)) as server:
        with server.first_calls(request):
            adapter = EverOS(server, options)
        yield adapter
