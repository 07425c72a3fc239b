"""Calling an engine that is an HTTP server."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import httpx
from pydantic import AfterValidator

from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.wire.protocol import is_loopback
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.redact import redact, remember_secret
from pytest_memeval.tables import Table
from pytest_memeval.text import one_line

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_FIRST_CALL = 30
# Below uvicorn's 5 s. Otherwise a call could be sent just as the server closes the connection.
_SECONDS_TO_KEEP_CONNECTION = 2
_RETRIES = 3
_LONGEST_PAUSE = 60


def _checked_url(url: str) -> str:
    try:
        parsed = httpx.URL(url.strip())
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) >= 2**16:
        raise ValueError("must be a URL such as http://127.0.0.1:8000")
    if parsed.query or parsed.fragment:
        raise ValueError("must end before any ? or #. A key goes in `api_key`")
    remember_secret(parsed.password)
    return str(parsed).rstrip("/")


def checked_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("holds a character that no HTTP header can carry")
    remember_secret(key)
    return key


class ServerOptions(Table):
    url: Annotated[str, AfterValidator(_checked_url)]
    api_key: Annotated[str, AfterValidator(checked_key)] | None = None


class ServerError(EngineError):
    """A call failed. `status` is None if no reply came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Server:
    """JSON in and out. The player's time limit ends a call that hangs."""

    def __init__(self, engine: str, options: ServerOptions, prefix: str = "") -> None:
        self._engine = engine
        self._url = options.url.removesuffix(prefix)
        limits = httpx.Limits(keepalive_expiry=_SECONDS_TO_KEEP_CONNECTION)
        # A proxy that the environment names cannot reach this machine's loopback.
        local = is_loopback(httpx.URL(self._url).host)
        self._client = httpx.Client(
            base_url=self._url + prefix,
            headers={"Authorization": f"Bearer {options.api_key}"} if options.api_key else {},
            timeout=httpx.Timeout(None, connect=_SECONDS_TO_CONNECT),
            limits=limits,
            transport=httpx.HTTPTransport(limits=limits) if local else None,
        )

    def close(self) -> None:
        self._client.close()

    def call(
        self, method: str, path: str, body: object = None, allow: Collection[int] = (), **query: Any
    ) -> Any:
        """The reply's JSON, or None if its status is one of `allow`."""
        what = f"{self._engine}: {method} {path}"
        try:
            reply = self._send(self._client.build_request(method, path, json=body, params=query))
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise ServerError(f"{what} failed: {type(error).__name__}: {error}") from None
        status = reply.status_code
        if status in allow:
            return None
        if not reply.is_success:
            raise ServerError(f"{what} gave HTTP {status}: {_excerpt(reply)}", status)
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise ServerError(f"{what} gave no JSON: {_excerpt(reply)}", status) from None

    @contextmanager
    def first_calls(self, request: EngineRequest) -> Iterator[None]:
        """Turns a failure inside into advice, before any case runs."""
        where = f"The {self._engine} server at {redact(self._url)}"
        table = f"[engines.{self._engine}]"
        usual = self._client.timeout
        seconds = min(request.time_limit or _SECONDS_FOR_FIRST_CALL, _SECONDS_FOR_FIRST_CALL)
        self._client.timeout = httpx.Timeout(seconds)
        try:
            yield
        except ServerError as error:
            if error.status is None:
                advice = f"cannot be reached. Start it, or check `url` under {table}."
            elif error.status in (401, 403):
                advice = f"refused the key. Check `api_key` under {table}."
            else:
                advice = f"does not answer as expected. Check `url` under {table}."
            raise InputError(f"{where} {advice} ({redact(str(error))})") from None
        except (LookupError, TypeError):
            raise InputError(
                f"{where} answers like some other program. Check `url` under {table}."
            ) from None
        finally:
            self._client.timeout = usual

    def _send(self, request: httpx.Request) -> httpx.Response:
        # Only what the server has turned away is sent again: a write must not be stored twice.
        for _ in range(_RETRIES):
            reply = self._client.send(request)
            pause = reply.headers.get("Retry-After", "")
            if reply.status_code not in (429, 503) or not pause.isdecimal():
                return reply
            time.sleep(min(float(pause), _LONGEST_PAUSE))
        return self._client.send(request)


def wait_until(done: Callable[[], bool]) -> None:
    """Poll, quickly at first. The player's time limit ends a wait that would not."""
    pause = 0.05
    while not done():
        time.sleep(pause)
        pause = min(pause * 1.5, 1)


def _excerpt(reply: httpx.Response) -> str:
    return one_line(redact(reply.text[:2000]), 300)
