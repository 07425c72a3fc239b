"""The adapter for an engine that speaks the extension, over stdio or HTTP."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from typing import Any, Protocol

from pytest_memeval.adapters.wire.account import allowance_of, bill_paid
from pytest_memeval.adapters.wire.codec import Message, decode, encode, take
from pytest_memeval.adapters.wire.protocol import (
    ARGUMENTS,
    BAD_SETTINGS,
    COST_LIMIT,
    EXTENSION,
    REFUSED,
    UNSUPPORTED,
    Offer,
    failure_of,
    identity_of,
)
from pytest_memeval.contract import (
    OPTIONAL_METHODS,
    Event,
    Evidence,
    Fact,
    Grant,
    Query,
    Refused,
    Scope,
    Unsupported,
)
from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.text import printable


class Link(Protocol):
    """A way to reach an engine."""

    hello_ack: Message

    def revive(self) -> None: ...
    def exchange(self, message: Message) -> Message: ...
    def guarded(self, op: str) -> AbstractContextManager[None]: ...
    def error(self, problem: str) -> EngineError: ...


class RemoteAdapter:
    """Has just the methods and features that the engine offers."""

    def __init__(
        self, link: Link, offer: Offer, gateway: Gateway, without: Collection[str] = ()
    ) -> None:
        self._gateway = gateway if offer.metered else None
        self._link = link
        self._numbers = count(1)
        self._identity = identity_of(link.hello_ack)
        self._has_metadata = "metadata" in offer.methods
        # A dict, for its order.
        self._written: dict[Scope, None] = {}
        self.features = frozenset(offer.features) - set(without)
        for method in OPTIONAL_METHODS:
            if method not in offer.methods or method in without:
                if method != "metadata":
                    setattr(self, method, None)
            elif not hasattr(self, method):
                setattr(self, method, partial(self._call, method))
        if offer.metered:
            # A limit that cannot be held is one error, before any case.
            self.reset()

    def reset(self) -> None:
        self._link.revive()
        # The scopes let a server erase this client's data and no other.
        self._call("reset", scopes=encode(list(self._written)))
        self._written = {}

    def ingest(self, events: Sequence[Event]) -> None:
        self._written.update(dict.fromkeys(event.scope for event in events))
        self._call("ingest", events)

    def write(self, fact: Fact) -> None:
        self._written[fact.scope] = None
        self._call("write", fact)

    def share(self, grant: Grant) -> None:
        self._written.update(dict.fromkeys([grant.owner, grant.reader]))
        self._call("share", grant)

    def query(self, query: Query) -> Any:
        return self._call("query", query)

    def metadata(self) -> dict[str, Any]:
        return {**self._identity, **(self._call("metadata") if self._has_metadata else {})}

    def _call(self, method: str, argument: object = None, **fields: object) -> Any:
        op = f"{EXTENSION}.{method}"
        if method in ARGUMENTS:
            fields[ARGUMENTS[method][0]] = encode(argument)
        if self._gateway:
            fields["allowance"] = allowance_of(self._gateway)
        with self._link.guarded(op):
            reply = self._link.exchange({"op": op, "id": next(self._numbers), **fields})
            if self._gateway:
                bill_paid(self._gateway, reply)
            failure = failure_of(reply)
            if failure is None:
                return read_result(method, reply)
        if failure.code == UNSUPPORTED:
            raise Unsupported(failure.message)
        if failure.code == REFUSED:
            raise Refused(failure.message)
        if self._gateway and failure.code in (COST_LIMIT, BAD_SETTINGS):
            ending = StopRun if failure.code == COST_LIMIT else InputError
            raise ending(printable(failure.message))
        raise self._link.error(f"The engine failed at `{op}`: {failure.message or failure.code}")


def read_result(method: str, reply: Message) -> object:
    if method in ("query", "export"):
        return [
            item if isinstance(item, str) else decode(Evidence, item, f"result[{number}]")
            for number, item in enumerate(take(reply, "result", list))
        ]
    if method in ("metadata", "usage"):
        return take(reply, "result", dict)
    return take(reply, "result", str | None) if method == "answer" else None
