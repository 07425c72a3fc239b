"""Sending an engine's calls on to the servers that [gateway] names."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import httpx

from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.models.access import NO_KEY, Access, access_to, is_openai
from pytest_memeval.models.client import Models
from pytest_memeval.models.endpoint import ModelError, quoted
from pytest_memeval.models.failures import error_in
from pytest_memeval.models.gateway import streams
from pytest_memeval.models.gateway.exchange import (
    BILLED,
    CHAT,
    EMBEDDINGS,
    EVENTS,
    JSON,
    MESSAGES,
    Answer,
    BrokenStream,
    Call,
    Head,
    Outcome,
    refusal,
)
from pytest_memeval.models.gateway.request import PROMPT, leaves
from pytest_memeval.models.prices import cost_of
from pytest_memeval.models.truncation import check_whole
from pytest_memeval.models.usage import Tokens, tokens_of
from pytest_memeval.redact import redact_known, remember_secret
from pytest_memeval.settings.gateway import GatewaySettings
from pytest_memeval.settings.models import Address, ModelSettings
from pytest_memeval.text import count_tokens

_ANTHROPIC_URL = "https://api.anthropic.com"
_CONNECT_SECONDS = 10
# Any other header of the engine's may hold a secret that was meant for another host.
_SENT_ON = ("accept", "anthropic-version", "anthropic-beta", "openai-beta", "user-agent")
_NOT_SENT_BACK = {
    *("connection", "keep-alive", "te", "trailer", "trailers", "transfer-encoding", "upgrade"),
    *("proxy-authenticate", "proxy-authorization", "content-length", "content-encoding"),
    *("date", "server", "set-cookie"),
}
_ANSWERS = ("choices", "output", "content", "data")

Settle = Callable[[Outcome], None]

_certificates = cache(httpx.create_ssl_context)


class Forwarding:
    def __init__(self, settings: GatewaySettings, models: Callable[[], Models]) -> None:
        self._settings = settings
        self._models = models
        # Now, since a fixture may go on to point the environment at the gateway.
        openai, anthropic = _by_provider(settings)
        self._access = {
            "chat": _access(openai),
            "embeddings": _access(settings.embeddings or openai),
            "anthropic": _anthropic_access(settings.anthropic or anthropic),
        }
        self._takes_stream_options = True

    def prepared(self, call: Call) -> Call:
        return call

    def origin(self, call: Call) -> str:
        parts = urlsplit(self._access_for(call).url)
        # A port on this machine is often chosen by chance.
        local = parts.hostname in ("127.0.0.1", "localhost", "::1")
        return f"{'local' if local else parts.netloc}{parts.path}"

    def send(self, call: Call, settle: Settle, *, fresh: bool) -> Answer:
        access, models = self._access_for(call), self._models()
        if not access.key and (is_openai(access.url) or access.url == _ANTHROPIC_URL):
            raise InputError(
                f"The engine called a model, and there is no key for {access.url}. Set base_url "
                "and api_key under [gateway], or replay recordings with --memeval-replay=only."
            )
        if access.key.startswith("${"):
            raise InputError(
                f"The engine called a model, and api_key under [gateway] uses {access.key[2:-1]}, "
                "which is not set. Set it, or replay recordings with --memeval-replay=only."
            )
        meter = _Meter(models, call, access, settle, partial(self._request, access=access))
        with models.slots.hold():
            meter.check()
            try:
                response, added_usage = self._open(call, access)
                with closing(response):
                    if response.is_success and EVENTS in response.headers.get("content-type", ""):
                        yield from _streamed(response, meter, hide_usage=added_usage)
                        return
                    data = response.read()
            except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
                why = f"upstream could not be reached: {quoted(repr(error))} Check [gateway]."
                settle(Outcome(failure=why))
                status = 504 if isinstance(error, httpx.TimeoutException) else 502
                yield from refusal(status, why, retry=True)
                return
        meter.settle_whole(response.status_code, data)
        yield _head(response)
        # Some servers quote the key that they refuse.
        yield redact_known(data.decode("latin-1")).encode("latin-1")

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    @cached_property
    def _client(self) -> httpx.Client:
        seconds = self._settings.timeout
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        return httpx.Client(timeout=timeout, verify=_certificates())

    def _access_for(self, call: Call) -> Access:
        if _is_anthropic(call):
            return self._access["anthropic"]
        return self._access["embeddings" if call.path == EMBEDDINGS else "chat"]

    def _open(self, call: Call, access: Access) -> tuple[httpx.Response, bool]:
        """The response, and whether the usage in its stream is there only because we asked."""
        options = call.body.get("stream_options") or {}
        silent = isinstance(options, dict) and not options.get("include_usage")
        if silent and call.path == CHAT and call.body.get("stream") and self._takes_stream_options:
            body = {**call.body, "stream_options": {**options, "include_usage": True}}
            response = self._request(replace(call, body=body), access)
            if response.status_code not in (400, 422) or b"stream_options" not in response.read():
                return response, True
            self._takes_stream_options = False
        return self._request(call, access), False

    def _request(self, call: Call, access: Access) -> httpx.Response:
        base, mark, query = access.url.partition("?")
        base = base.rstrip("/")
        if _is_anthropic(call) and not base.endswith("/v1"):
            base += "/v1"
        headers = {name: call.headers[name] for name in _SENT_ON if name in call.headers}
        request = self._client.build_request(
            "POST" if call.body else "GET",
            f"{base}{call.path}{mark}{query}",
            content=json.dumps(call.body) if call.body else None,
            headers={**headers, "content-type": JSON, **access.headers},
        )
        return self._client.send(request, stream=True)


class _Meter:
    """Holds one call to the cost limit, charges it, and says how it ended."""

    def __init__(
        self,
        models: Models,
        call: Call,
        access: Access,
        settle: Settle,
        request: Callable[[Call], httpx.Response],
    ) -> None:
        self._models, self._call, self._settle, self._request = models, call, settle, request
        self._overhead: float | None = 0.0
        said = [leaf for _, leaf in leaves(call.body) if isinstance(leaf, str | list)]
        self._size = sum(count_tokens(x) if isinstance(x, str) else len(x) for x in said)
        self._model = ModelSettings(model=str(call.body.get("model") or "?"), base_url=access.url)
        seller = self._model.model_copy(update={"provider": "anthropic"})
        if _is_anthropic(call) and cost_of(seller, {}, 1, 1) is not None:
            self._model = seller

    def check(self) -> None:
        if self._call.path in BILLED:
            self._models.check(self._model, self._size)

    def settle_whole(self, status: int, data: bytes) -> None:
        try:
            reply = json.loads(data)
        except (ValueError, RecursionError):
            reply = None
        counted = reply if isinstance(reply, dict) else {}
        said = quoted(error_in(reply) or data.decode(errors="replace"))
        answers = self._call.path not in BILLED or any(counted.get(k) is not None for k in _ANSWERS)
        if not 200 <= status < 300:
            self.settle(counted, failure=f"upstream answered HTTP {status}: {said}")
        elif error_in(reply) or counted.get("status") == "failed":
            self.settle(counted, failure=f"upstream sent an error: {said}")
        elif not (counted and answers) or counted.get("choices") == []:
            self.settle(counted, failure=f"upstream sent no reply that can be read: {said}")
        else:
            self.settle(counted, reply=reply)

    def settle(self, counted: dict[str, Any], **fields: Any) -> None:
        outcome = Outcome(**fields)
        began = counted.get("usage") or (outcome.streamed and counted["content"])
        if self._call.path in BILLED and (began or not outcome.failure):
            tokens = tokens_of(counted, self._size)
            cost = self._models.charge(self._model, tokens, role="engine").cost
            outcome = replace(outcome, tokens=tokens, cost=cost)
        if counted.get("usage") and not outcome.failure and _must_be_whole(self._call):
            prompt = "\n".join(holder[key] for holder, key in _texts(self._call.body))
            try:
                check_whole(prompt, outcome.tokens, self._recount)
            except ModelError as error:
                self._settle(replace(outcome, failure=str(error), overhead=self._overhead))
                raise EngineError(f"The engine's model {self._model.model!r} {error}") from None
        self._settle(replace(outcome, overhead=self._overhead))

    def _recount(self) -> Tokens:
        body = deepcopy({k: v for k, v in self._call.body.items() if not k.startswith("stream")})
        holder, key = next(_texts(body))
        holder[key] = f"{uuid4()}\n{holder[key]}"
        try:
            with closing(self._request(replace(self._call, body=body))) as response:
                reply = json.loads(response.read())
        except (httpx.HTTPError, OSError, ValueError, RecursionError) as error:
            reply = repr(error)
        if not (isinstance(reply, dict) and reply.get("usage")):
            raise ModelError(f"may have cut a prompt, and failed when asked again: {quoted(reply)}")
        tokens = tokens_of(reply, self._size)
        self._overhead = self._models.charge(self._model, tokens, role="engine").cost
        return tokens


def _must_be_whole(call: Call) -> bool:
    """Unless the engine has itself asked the server to shorten the prompt."""
    shortened = call.body.get("truncation") == "auto" or call.body.get("context_management")
    return call.path in BILLED and call.path != EMBEDDINGS and not shortened


def _texts(holder: Any, keys: Sequence[str] = PROMPT) -> Iterator[tuple[dict[str, Any], str]]:
    """Where each text of a prompt is, from its start."""
    for key in keys if isinstance(holder, dict) else ():
        if isinstance(value := holder.get(key), str):
            yield holder, key
        for part in value if isinstance(value, list) else ():
            yield from _texts(part, ("content", "text"))


def _streamed(response: httpx.Response, meter: _Meter, *, hide_usage: bool) -> Answer:
    yield _head(response)
    events: list[streams.Event] = []
    held: list[bytes] = []
    failure, broken = None, False
    try:
        for raw in _raw_events(response):
            if event := streams.parsed(raw):
                events.append(event)
                if error := streams.failure_in(event):
                    failure = f"upstream sent an error: {quoted(error)}"
                if hide_usage and streams.is_only_usage(event):
                    continue
            # The end is kept back until the call is on the bill and on disk.
            if held or failure or (event and streams.finishes(event)):
                held.append(raw)
            else:
                yield raw
    except httpx.HTTPError as error:
        failure, broken = f"upstream's stream broke off: {quoted(repr(error))}", True
    if not (failure or held):
        failure = "upstream's stream ended before its reply did."
    shown = [event for event in events if not (hide_usage and streams.is_only_usage(event))]
    meter.settle(streams.as_reply(events), reply=shown, streamed=True, failure=failure)
    yield redact_known(b"".join(held).decode("latin-1")).encode("latin-1")
    if broken:
        raise BrokenStream


def _raw_events(response: httpx.Response) -> Iterator[bytes]:
    rest = b""
    try:
        for data in response.iter_bytes():
            events, rest = streams.split(rest + data)
            yield from events
    except httpx.HTTPError:
        yield rest
        raise
    yield rest


def _head(response: httpx.Response) -> Head:
    text = partial(bytes.decode, encoding="latin-1")
    headers = {text(name): text(value) for name, value in response.headers.raw}
    return Head(
        response.status_code, {n: v for n, v in headers.items() if n.lower() not in _NOT_SENT_BACK}
    )


def _is_anthropic(call: Call) -> bool:
    return call.path.startswith(MESSAGES) or "anthropic-version" in call.headers


def _by_provider(address: Address) -> tuple[Address, Address]:
    """For OpenAI's API and for Anthropic's. With no base_url they are two hosts, for one key."""
    if address.base_url or not address.api_key:
        return address, address
    key = address.api_key.get_secret_value()
    own = ("${ANTHROPIC_API_KEY}", os.environ.get("ANTHROPIC_API_KEY", "").strip())
    is_anthropics = key.startswith("sk-ant-") or key in own
    return (Address(), address) if is_anthropics else (address, Address())


def _access(address: Address) -> Access:
    return access_to(
        address.base_url, address.api_key.get_secret_value() if address.api_key else None
    )


def _anthropic_access(address: Address) -> Access:
    """As for OpenAI's, the key in the environment goes only to the host that it belongs to."""
    own_url = os.environ.get("ANTHROPIC_BASE_URL", "").strip().rstrip("/") or _ANTHROPIC_URL
    url = address.base_url or own_url
    key = address.api_key.get_secret_value() if address.api_key else ""
    if not key and urlsplit(url)[:2] == urlsplit(own_url)[:2]:
        key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    remember_secret(key)
    access = access_to(url, key or NO_KEY)
    headers = {**access.headers, "x-api-key": key or NO_KEY}
    if url.startswith(_ANTHROPIC_URL):
        # It would take a bearer token for another kind of login.
        del headers["Authorization"]
    return Access(access.url, key, headers)
