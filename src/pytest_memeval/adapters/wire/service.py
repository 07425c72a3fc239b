"""The serving end: turning each message into a call of an adapter, and its outcome into a reply."""

import asyncio
import inspect
import sys
from collections.abc import AsyncIterable, Awaitable, Mapping
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_memeval.adapters.wire.codec import (
    MOST_MESSAGE_BYTES,
    TOO_LARGE,
    Malformed,
    Message,
    dump_message,
    encode,
    take,
)
from pytest_memeval.adapters.wire.protocol import (
    ARGUMENTS,
    B2,
    BAD_SETTINGS,
    COST_LIMIT,
    EXTENSION,
    METHODS,
    REFUSED,
    UNSUPPORTED,
    Offer,
)
from pytest_memeval.contract import CONTRACT_VERSION, FEATURES, Refused, Unsupported
from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.play.calls import describe_error
from pytest_memeval.play.capabilities import capabilities_of
from pytest_memeval.play.evidence import checked, listed
from pytest_memeval.redact import redact, redact_data

if TYPE_CHECKING:
    from pytest_memeval.adapters.wire.account import Account

MALFORMED = "malformed_input"
FAILED = "operation_failed"


class Metered(NamedTuple):
    """An adapter whose model calls are held to the client's cost limit."""

    adapter: object
    account: "Account"


class Service:
    """Serves one adapter to one client."""

    def __init__(self, adapter: object, *, parallel: bool = False) -> None:
        self._account: Account | None = None
        if isinstance(adapter, Metered):
            adapter, self._account = adapter
        self._adapter = adapter
        capabilities = capabilities_of(adapter)
        self._offer = Offer(
            version=CONTRACT_VERSION,
            methods=[m for m in METHODS if callable(getattr(adapter, m, None))],
            features=[feature for feature in FEATURES if feature in capabilities],
            parallel=parallel,
            metered=self._account is not None,
        )
        self._loop = asyncio.new_event_loop()
        self._loop_thread = Thread(target=self._loop.run_forever, name="memeval-loop", daemon=True)
        # Calls that overlap come from several threads, and must still share one loop.
        if "concurrent" in capabilities:
            running = Event()
            self._loop.call_soon(running.set)
            self._loop_thread.start()
            running.wait()

    def close(self) -> None:
        if self._loop_thread.is_alive():
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._loop_thread.join(1)
        if not self._loop.is_running():
            self._loop.close()

    def may_overlap(self, message: Message) -> bool:
        """Whether this may run on another thread, beside other calls."""
        writes = (f"{EXTENSION}.ingest", f"{EXTENSION}.write")
        return "concurrent" in self._offer.features and message.get("op") in writes

    def reply(self, message: Message) -> Message:
        try:
            reply = self._reply(message)
        except Malformed as problem:
            return failure(message, MALFORMED, f"The client sent {problem}.")
        return reply | self._account.paid() if self._account and "id" in reply else reply

    def _reply(self, message: Message) -> Message:
        op = take(message, "op", str)
        if op == "hello":
            if take(message, "contract_version", str) != B2:
                return failure(message, "unsupported_contract_version", f"Send {B2}.")
            ack = {"op": "hello_ack", "ok": True, "contract_version": B2}
            offer = encode(self._offer)
            if not self._offer.metered:
                del offer["metered"]
            return {**ack, EXTENSION: offer}
        if op == "shutdown":
            return {"op": "shutdown_ack", "ok": True}
        prefix, _, method = op.partition(".")
        if prefix != EXTENSION or method not in METHODS:
            return failure(message, "unsupported_operation", f"Send an op of `{EXTENSION}.*`.")
        if method not in self._offer.methods:
            return failure(message, UNSUPPORTED, f"The adapter has no {method}().")
        arguments = [take(message, *ARGUMENTS[method])] if method in ARGUMENTS else []
        if self._account:
            try:
                self._account.begin(message)
            except InputError as error:
                return failure(message, BAD_SETTINGS, str(error))
        return self._outcome(
            message, method, [list(*arguments)] if method == "ingest" else arguments
        )

    def _outcome(self, message: Message, method: str, arguments: list[object]) -> Message:
        try:
            result = self._result(method, arguments)
        except StopRun as stop:
            return failure(message, COST_LIMIT if self._account else FAILED, str(stop))
        except Unsupported as declined:
            return failure(message, UNSUPPORTED, str(declined))
        except Refused as declined:
            return failure(message, REFUSED, str(declined))
        except (EngineError, InputError) as error:
            return failure(message, FAILED, str(error))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return failure(message, FAILED, describe_error(f"{method}()", error))
        return {**_echo(message), "ok": True, "result": result}

    def _result(self, method: str, arguments: list[object]) -> Any:
        try:
            return _as_json(method, self._finish(getattr(self._adapter, method)(*arguments)))
        finally:
            if self._account:
                self._account.check()

    def _finish(self, reply: object) -> object:
        if not isinstance(reply, Awaitable | AsyncIterable):
            return reply
        if self._loop.is_running():
            return asyncio.run_coroutine_threadsafe(_awaited(reply), self._loop).result()
        return self._loop.run_until_complete(_awaited(reply))


def failure(message: Message, code: str, text: str) -> Message:
    return {**_echo(message), "ok": False, "error": {"code": code, "message": redact(text)}}


def dump_reply(reply: Message) -> bytes:
    line = dump_message(reply)
    if len(line) > MOST_MESSAGE_BYTES:
        return dump_message(failure(reply, FAILED, f"The reply would be {TOO_LARGE}."))
    return line


def _echo(message: Message) -> Message:
    op, number = message.get("op"), message.get("id")
    return {
        "op": op[:100] if isinstance(op, str) else "error",
        **({"id": number} if isinstance(number, int) and abs(number) <= sys.maxsize else {}),
    }


def _as_json(method: str, reply: object) -> Any:
    if method in ("query", "export"):
        return [encode(checked(method, item)) for item in listed(method, reply)]
    kind = f"{method}() returned a value of type {type(reply).__name__}."
    if method in ("metadata", "usage"):
        if not isinstance(reply, Mapping):
            raise EngineError(f"{kind} Return a mapping.")
        return redact_data(reply)
    if method == "answer":
        if not isinstance(reply, str | None):
            raise EngineError(f"{kind} Return a string, or None to abstain.")
        return reply
    # A generator does its work while it is read.
    if inspect.isgenerator(reply):
        listed(method, reply)
    return None


async def _awaited(reply: Awaitable[object] | AsyncIterable[object]) -> object:
    return await reply if isinstance(reply, Awaitable) else [item async for item in reply]
