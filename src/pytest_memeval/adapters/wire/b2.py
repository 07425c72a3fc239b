"""The adapter for an engine that speaks plain `b2`, MELT's contract."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.wire.b2_evidence import read_evidence
from pytest_memeval.adapters.wire.codec import Malformed, Message, take
from pytest_memeval.adapters.wire.pipe import Pipe
from pytest_memeval.adapters.wire.protocol import UNSUPPORTED, failure_of, identity_of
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

# What an engine must offer in its handshake for each of our methods and features.
_OFFERED_AS = {
    "write": "structured_memory_write",
    "consolidate": "consolidation",
    "answer": "answer_generation",
    "as_of": "query_as_of",
}
# `b2` has no word for these. ShisaD has them, so they hold unless the settings say otherwise.
_ASSUMED = ("scopes", "source_ids", "conflicts", "restart")
_REPLY_OPS = {"ingest": "ack", "query": "query_result", "answer": "answer_result"}
_SOURCE_TYPES = {"user": "user", "assistant": "tool", "tool": "tool", "external": "external"}
_ENTRY_TYPES = {"fact": "fact", "core": "persona_fact", "ephemeral": "fact"}

_EMULATED = {
    "scopes": "A change of scope is a new `hello`, whose time counts towards the next call.",
    "restart": "A restart ends the process and starts it again on the same folders.",
    "write": "A fact's sentence is sent as its `value`, and a core fact as a `persona_fact`.",
}
_LEFT_OUT = (
    "b2 has no operation to forget or export, and no expiry date.",
    "b2 has no speaker or kind of source. The speaker's name goes in front of the text, "
    "and the assistant's turns have the `source_type` tool.",
    "b2 cannot carry blank text, so blank events are not sent.",
    "No `tick` is sent: each message has its own time.",
)


class B2Adapter:
    def __init__(self, pipe: Pipe, without: Collection[str], settings: dict[str, Any]) -> None:
        offered = take(pipe.hello_ack, "capabilities_supported", Sequence[str] | None) or ()
        able = {*_ASSUMED, *(ours for ours, b2 in _OFFERED_AS.items() if b2 in offered)}
        able -= set(without)
        methods = {"write", "consolidate", "answer", "restart"}
        for method in methods - able:
            setattr(self, method, None)
        self.features = frozenset(able - methods)
        self._metadata = {
            **identity_of(pipe.hello_ack),
            "settings": {
                **(take(pipe.hello_ack, "envelope_metadata", dict | None) or {}),
                **settings,
            },
            "emulated": [sentence for name, sentence in _EMULATED.items() if name in able],
            "left_out": list(_LEFT_OUT),
        }
        self._pipe = pipe
        self._numbers = count(1)
        self._used = True
        # The engine's source id -> our id, and our id of a fact -> its entry id and type.
        self._sources: dict[str, str] = {}
        self._entries: dict[str, tuple[str | None, str]] = {}

    def reset(self) -> None:
        self._pipe.revive()
        # One case's last reset serves as the next one's first.
        if self._used:
            self._send("reset", None, run_id=f"memeval-{next(self._numbers)}")
            self._sources, self._entries, self._used = {}, {}, False

    def ingest(self, events: Sequence[Event]) -> None:
        refusal = None
        for event in events:
            try:
                self._ingest(event)
            except Refused as refused:
                refusal = refused
        if refusal:
            raise refusal

    def write(self, fact: Fact) -> None:
        # `supersedes` takes the engine's own entry id, and the two entries' types must match.
        older, entry_type = self._entries.get(
            fact.supersedes or "", (None, _ENTRY_TYPES[fact.kind])
        )
        with self._pipe.guarded("memory_write"):
            ack = self._send(
                "memory_write",
                fact.scope,
                event_id=fact.id,
                source_id=fact.id,
                entry_type=entry_type,
                key=fact.key,
                value=fact.text,
                timestamp=fact.time.isoformat(),
                **({"supersedes": older} if older else {}),
            )
            self._note_source(ack, fact.id)
            self._entries[fact.id] = take(ack, "entry_id", str | None), entry_type

    def consolidate(self, request: Request) -> None:
        self._send("consolidate", request.scope, timestamp=request.now.isoformat())

    def query(self, query: Query) -> list[Evidence]:
        with self._pipe.guarded("query"):
            return read_evidence(self._ask("query", query), self._sources, query)

    def answer(self, query: Query) -> str | None:
        with self._pipe.guarded("answer"):
            return take(self._ask("answer", query), "answer", str | None) or None

    def restart(self) -> None:
        self._pipe.restart()

    def metadata(self) -> dict[str, Any]:
        return self._metadata

    def _ingest(self, event: Event) -> None:
        if not event.text.strip():
            return
        with self._pipe.guarded("ingest"):
            ack = self._send(
                "ingest",
                event.scope,
                event_id=event.id,
                content=verbatim(event).text,
                timestamp=event.time.isoformat(),
                source_type=_SOURCE_TYPES[event.role],
                **({"session_id": event.session} if event.session else {}),
            )
            self._note_source(ack, event.id)

    def _note_source(self, ack: Message, our_id: str) -> None:
        self._sources[take(ack, "source_id", str | None) or our_id] = our_id

    def _ask(self, op: str, query: Query) -> Message:
        if not query.text.strip():
            raise Unsupported("b2 cannot carry a blank query")
        # ShisaD ignores `as_of` beside a `timestamp`, so both hold the time asked about.
        time = (query.as_of or query.now).isoformat()
        return self._send(
            op,
            query.scope,
            query_id=f"q{next(self._numbers)}",
            query=query.text,
            top_k=query.top_k,
            timestamp=time,
            **({"as_of": time} if query.as_of else {}),
        )

    def _send(self, op: str, scope: Scope | None, **fields: object) -> Message:
        self._used = True
        # The owner is set by `hello` alone.
        if scope and scope != self._pipe.owner and "scopes" in self.features:
            self._pipe.hello(scope)
        with self._pipe.guarded(op):
            reply = self._pipe.exchange({"op": op, **fields})
            if failure := failure_of(reply):
                if failure.code in (UNSUPPORTED, "unsupported_operation"):
                    raise Unsupported(failure.message or failure.code)
                if failure.code.endswith("_rejected") and op in ("ingest", "memory_write"):
                    raise Refused(failure.message or failure.code)
                raise self._pipe.error(f"The engine failed at `{op}` ({failure}).")
            if reply.get("op") != (expected := _REPLY_OPS.get(op, f"{op}_ack")):
                raise Malformed(f'a reply whose `op` is not "{expected}"')
            for key in ("query_id", "event_id"):
                if key in fields and reply.get(key) not in (None, fields[key]):
                    raise Malformed(f"the reply to another `{key}`")
        return reply
