"""Opening an `http://` or `https://` engine."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from pydantic import Field

from pytest_memeval.adapters.memrank.translator import NoTranslator, TranslatorBridge
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.wire.codec import Malformed, Message, excerpt
from pytest_memeval.adapters.wire.protocol import (
    B2,
    EXTENSION,
    NO_SESSION,
    START_SECONDS,
    failure_of,
    load_reply,
    offer_of,
)
from pytest_memeval.adapters.wire.remote import RemoteAdapter
from pytest_memeval.adapters.wire.web import Response, Web, refuse_workers
from pytest_memeval.contract import Refused, Unsupported
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.redact import redact
from pytest_memeval.tables import Table, read_table
from pytest_memeval.text import printable

_GOODBYE_SECONDS = 2


class HttpSettings(Table):
    api_key: str | None = None
    start_timeout: float = Field(START_SECONDS, gt=0)


class _NotOurs(EngineError):
    """There is a server, but what it sent is no message of ours."""


class HttpLink:
    """After any fault, `revive` says hello as a new client: the old one may be stuck in a call."""

    def __init__(self, web: Web, start_limit: float) -> None:
        self._web = web
        self._start_limit = start_limit
        self._client = ""
        self._broken = True
        self.hello_ack: Message = {}

    def revive(self) -> None:
        if not self._broken:
            return
        self.close()
        self._client = os.urandom(8).hex()
        with self.guarded("hello"):
            self.hello_ack = self.exchange({"op": "hello", "contract_version": B2})
            if failure := failure_of(self.hello_ack):
                raise self.error(f"The engine refused `hello`: {failure.message or failure.code}")
        self._broken = False

    def exchange(self, message: Message) -> Message:
        op = message["op"]
        limit = self._start_limit if op == "hello" else None
        reply = self._read(self._web.send({**message, "client": self._client}, "", limit), op)
        if (failure := failure_of(reply)) and failure.code == NO_SESSION:
            self._broken = True
        if reply.get("id") not in (None, message.get("id")):
            raise Malformed("the reply to another `id`")
        return reply

    @contextmanager
    def guarded(self, op: str) -> Iterator[None]:
        try:
            yield
        except (Refused, Unsupported):
            raise
        except BaseException as error:
            self._broken = True
            if isinstance(error, Malformed):
                raise _NotOurs(f"In reply to `{op}`, {self._web.shown} sent {error}.") from None
            raise

    def error(self, problem: str) -> EngineError:
        return EngineError(problem)

    def close(self) -> None:
        if self.hello_ack.get("ok"):
            with suppress(EngineError):
                self._web.send({"op": "shutdown", "client": self._client}, "", _GOODBYE_SECONDS)

    def _read(self, response: Response, op: str) -> Message:
        status, shown = response.status, self._web.shown
        if 200 <= status < 300:
            return load_reply(response.body)
        if status in (401, 403):
            raise self.error(
                f"{shown} refused the key (HTTP {status}). Set `api_key` under [engines.http]."
            )
        # A failure in our own form keeps its meaning, whatever status it comes with.
        with suppress(Malformed):
            if not (reply := load_reply(response.body))["ok"]:
                return reply
        raise _NotOurs(f"{shown} replied to `{op}` with HTTP {status}: {excerpt(response.body)}")


@contextmanager
def open_http(request: EngineRequest) -> Iterator[object]:
    settings = read_table(HttpSettings, request.options, "settings table [engines.http]")
    with (
        closing(Web(request.name, settings.api_key, request.time_limit)) as web,
        closing(HttpLink(web, settings.start_timeout)) as link,
    ):
        try:
            adapter = _shake_hands(link, web, settings.start_timeout, request.gateway)
        except EngineError as error:
            raise InputError(printable(redact(str(error)))) from None
        yield adapter


def _shake_hands(link: HttpLink, web: Web, start_limit: float, gateway: Gateway) -> object:
    try:
        link.revive()
    except _NotOurs as error:
        with suppress(NoTranslator):
            return TranslatorBridge(web, start_limit)
        raise EngineError(
            f"{error}\nIt must speak pytest-memeval's protocol or be a memrank translator. "
            "Check the path. An engine's own API needs an adapter: see `memeval list`."
        ) from None
    with link.guarded("hello"):
        offer = offer_of(link.hello_ack)
        if offer is None:
            raise Malformed(f"a message without `{EXTENSION}`, which HTTP needs")
        if not offer.parallel:
            refuse_workers(f"{web.shown} is not `parallel` (in `memeval serve`, --parallel)")
    return RemoteAdapter(link, offer, gateway)
