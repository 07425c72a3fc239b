"""The adapter that a mapping describes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from math import log
from threading import Lock
from typing import Any

from pytest_memeval.adapters.bm25 import terms_of
from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import new_prefix, not_blank
from pytest_memeval.adapters.mcp.description import features_of, metadata_of
from pytest_memeval.adapters.mcp.replies import Id, Item
from pytest_memeval.adapters.mcp.settings import Call, Listing, Options, Read, Store
from pytest_memeval.adapters.mcp.tools import Tools, Values
from pytest_memeval.contract import (
    Event,
    Evidence,
    Fact,
    Query,
    Refused,
    Request,
    Scope,
    Unsupported,
)
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.text import encodable


class McpAdapter:
    def __init__(self, options: Options, tools: Tools, changed: Iterable[str]) -> None:
        self._options = options
        self._tools = tools
        self._metadata = metadata_of(options, tools.connection.server, changed)
        self._prefix = new_prefix()
        self._lock = Lock()
        self._last_text = ""
        # For each scope that was written to: the server's id of a memory -> its sources.
        self._stored: dict[Scope, dict[Id, list[str]]] = {}
        self.features = features_of(options)
        if options.write:
            self.write = partial(self._write, options.write)
        if options.export:
            self.export = partial(self._export, options.export)
        if options.forget or options.forget_scope:
            self.forget = self._forget
        if options.consolidate:
            self.consolidate = partial(self._consolidate, options.consolidate)
        if options.answer:
            self.answer = partial(self._answer, options.answer)
        if options.settle:
            self.settle = partial(tools.send, options.settle, {})
        if options.has_scratch_store:
            self.restart = partial(tools.reconnect, new_store=False)

    def reset(self) -> None:
        options, broken = self._options, not self._tools.connection.is_sound
        anew = options.way_to_reset == "restart" or (broken and options.has_scratch_store)
        if broken or (anew and self._stored):
            used_its_store = any(self._tools.store.iterdir())
            self._tools.reconnect(new_store=anew)
            if anew and self._stored and not (used_its_store or options.ingest.is_scoped):
                self._require_empty()
        try:
            for scope in (
                list(self._stored) if options.way_to_reset == "forget" and not anew else ()
            ):
                self._erase(scope)
        except EngineError:
            # Only a new store or new scopes can keep what is left out of the next case.
            if options.has_scratch_store or options.ingest.is_scoped:
                self._tools.close()
                self._stored.clear()
            raise
        self._stored.clear()
        self._prefix = new_prefix()

    def ingest(self, events: Sequence[Event]) -> None:
        refusals = []
        for event in not_blank(events):
            about = {"session": event.session or None, "speaker": event.speaker}
            try:
                self._put(
                    self._options.ingest, event, role=event.role, source=event.source, **about
                )
            except Refused as refused:
                refusals.append(refused.reason)
        if refusals:
            count = f"{len(refusals)} of {len(events)} events: " if len(events) > 1 else ""
            raise Refused(count + refusals[0])

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        call, values = self._options.query, self._asked(query)
        items = self._by_word(query) if call.by_word else self._tools.read(call, values)
        return self._evidence(call, items, query.scope)[: query.top_k]

    def metadata(self) -> dict[str, Any]:
        return self._metadata

    def _require_empty(self) -> None:
        scope, now = next(iter(self._stored)), datetime.now(UTC)
        if self.query(Query(text=self._last_text, scope=scope, now=now)):
            raise InputError(
                "The MCP server still has the last case's memories after a restart, so it keeps "
                "them in a store of its own. Remove them there, and point the server at {store} "
                "in `command` or `env` under [engines.mcp]."
            )

    def _write(self, call: Store, fact: Fact) -> None:
        old = self._ids_of(fact.scope, [fact.supersedes] if fact.supersedes else [])
        if "supersedes" not in call.names:
            # First, or a server that refuses near duplicates would refuse the correction.
            self._delete(fact.scope, old)
        self._put(
            call,
            fact,
            role="user",
            source="chat",
            key=fact.key,
            value=fact.value,
            kind=fact.kind,
            supersedes=old[0] if old else None,
            expires=_iso(fact.expires),
        )

    def _export(self, call: Listing, request: Request) -> list[Evidence]:
        items = self._tools.read_pages(call, self._names(request.scope))
        return self._evidence(call, items, request.scope)

    def _forget(self, request: Request) -> None:
        if request.source_ids is None:
            self._erase(request.scope)
        elif not self._options.forget:
            raise Unsupported("[engines.mcp.forget] is not set")
        else:
            self._delete(request.scope, self._ids_of(request.scope, request.source_ids))

    def _consolidate(self, call: Call, request: Request) -> None:
        self._tools.send(call, {**self._names(request.scope), "now": _iso(request.now)})

    def _answer(self, call: Read, query: Query) -> str | None:
        items = self._tools.read(call, self._asked(query))
        return "\n".join(item.text for item in self._evidence(call, items, query.scope)) or None

    def _put(self, call: Store, told: Event | Fact, **more: object) -> None:
        text = told.text if "speaker" in call.names else verbatim(told).text
        if encodable(text) != text:
            raise Refused("MCP's client cannot send text that is not valid Unicode")
        values = {"text": text, "id": told.id, "time": _iso(told.time), **more}
        stored = self._stored.setdefault(told.scope, {})
        ids = self._tools.put(call, {**values, **self._names(told.scope)})
        with self._lock:
            self._last_text = text
            for id in ids:
                if told.id not in stored.setdefault(id, []):
                    stored[id].append(told.id)

    def _erase(self, scope: Scope) -> None:
        if self._options.forget_scope and scope in self._stored:
            self._tools.send(self._options.forget_scope, self._names(scope))
            self._stored[scope].clear()
        self._delete(scope, list(self._stored.get(scope, ())))

    def _delete(self, scope: Scope, ids: Sequence[Id]) -> None:
        """`ids` come only from this adapter's own writes."""
        if call := self._options.forget:
            for id in ids:
                self._tools.send(call, {**self._names(scope), "id": id})
                del self._stored[scope][id]

    def _ids_of(self, scope: Scope, source_ids: Sequence[str]) -> list[Id]:
        with self._lock:
            stored = self._stored.get(scope, {}) if source_ids else {}
            return [id for id, sources in stored.items() if set(sources) & set(source_ids)]

    def _by_word(self, query: Query) -> list[Item]:
        scores: dict[Item, float] = defaultdict(float)
        call, own = self._options.query, self._names(query.scope)["scope"]
        for word in dict.fromkeys(terms_of(query.text)):
            found = self._tools.read(call, {**self._asked(query), "text": word})
            # A word may also occur in an id, which is random.
            hits = [i for i in found if word in i.text.casefold() and i.scope in (None, own)]
            for item in hits:
                scores[replace(item, score=None)] += 1 / log(1 + len(hits))
        return sorted(scores, key=lambda item: -scores[item])

    def _evidence(self, call: Read, items: Iterable[Item], scope: Scope) -> list[Evidence]:
        if not call.is_scoped and call.has("scope"):
            own = self._names(scope)["scope"]
            items = [item for item in items if item.scope == own]
        stored = self._stored.get(scope, {})
        # An item may bear the server's id, or the one that we sent with it.
        known = {source: [source] for sources in stored.values() for source in sources}
        known |= {str(id): sources for id, sources in stored.items()}
        return [
            Evidence(
                item.text,
                source_ids=tuple(source for id in item.ids for source in known.get(id, ())),
                score=item.score,
                time=item.time,
            )
            for item in items
        ]

    def _asked(self, query: Query) -> Values:
        times = {"now": _iso(query.now), "as_of": _iso(query.as_of)}
        return {"text": query.text, "top_k": query.top_k, **times, **self._names(query.scope)}

    def _names(self, scope: Scope) -> dict[str, str]:
        """New after each reset, so they are nobody else's."""
        return {
            "scope": self._prefix + scope.key,
            "user": self._prefix + scope.user,
            "workspace": scope.workspace,
        }


def _iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None
