"""Sending JSON to a server, with errors that a user can act on."""

import os
from contextlib import ExitStack
from hashlib import sha256
from typing import NamedTuple

import httpx
from filelock import FileLock, Timeout

from pytest_memeval.adapters.wire.codec import MOST_MESSAGE_BYTES, Message, dump_message
from pytest_memeval.adapters.wire.protocol import is_loopback
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.files import cache_folder
from pytest_memeval.redact import redact, remember_secret

_CONNECT_SECONDS = 10
# httpx keeps an idle connection for 5 s. Node and uvicorn close it just then, and gunicorn after
# 2 s; a request that crosses the close is lost.
_LIMITS = httpx.Limits(keepalive_expiry=1)


class Response(NamedTuple):
    status: int
    # At most a little more than the limit of a message. For a redirect, where it leads.
    body: bytes


class Web:
    """Nothing is retried or redirected, since a write that is sent twice may be stored twice."""

    def __init__(self, url: str, api_key: str | None, time_limit: float | None) -> None:
        self.shown = redact(url)
        given = parsed_url(url)
        # httpx logs each URL, password and all.
        self._url = given.copy_with(userinfo=b"")
        self.path = self._url.path
        headers = {"Content-Type": "application/json"}
        if api_key:
            remember_secret(api_key := api_key.strip())
            if not (api_key.isascii() and api_key.isprintable()):
                raise InputError(f"{self.shown}: `api_key` holds characters that no header can.")
            headers["Authorization"] = f"Bearer {api_key}"
        self._time_limit = time_limit
        self._reserved = ExitStack()
        remember_secret(given.password)
        if api_key and given.userinfo:
            raise InputError(f"{self.shown}: give a password in the URL or `api_key`, not both.")
        try:
            self._client = httpx.Client(
                headers=headers,
                auth=(given.username, given.password) if given.userinfo else None,
                limits=_LIMITS,
                # A proxy that the environment names cannot reach this machine's loopback.
                transport=httpx.HTTPTransport(limits=_LIMITS) if is_loopback(given.host) else None,
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise InputError(
                f"{self.shown}: httpx cannot be set up ({redact(str(error))}). "
                "Check the variables SSL_CERT_FILE, HTTP_PROXY, HTTPS_PROXY and ALL_PROXY."
            ) from None

    def send(
        self, message: Message | None, path: str = "", start_limit: float | None = None
    ) -> Response:
        """POST `message`, or with None, GET. `start_limit` is a shorter limit for a handshake."""
        limit = min(filter(None, [start_limit, self._time_limit]), default=None)
        url = self._url.copy_with(path=self.path.rstrip("/") + path) if path else self._url
        try:
            with self._client.stream(
                "GET" if message is None else "POST",
                url,
                content=None if message is None else dump_message(message),
                timeout=httpx.Timeout(limit, connect=_CONNECT_SECONDS),
            ) as response:
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MOST_MESSAGE_BYTES:
                        break
                if response.is_redirect:
                    body[:] = f"moved to {response.headers.get('Location')}".encode()
                return Response(response.status_code, bytes(body))
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            problem = f"cannot be reached ({error}). Start the server, or check the address"
        except httpx.HTTPError as error:
            problem = f"broke off its reply ({type(error).__name__}: {error})"
            if limit and isinstance(error, httpx.TimeoutException):
                setting = "its `start_timeout`" if limit == start_limit else "--memeval-timeout"
                problem = f"did not reply within {limit:g} s. If it needs more, raise {setting}"
        raise EngineError(f"{self.shown} {problem}.")

    def reserve(self, reason: str) -> None:
        """Keep this user's other runs off a server that has room for one client, until `close`."""
        url = self._url
        host = "localhost" if is_loopback(url.host) else url.host
        name = sha256(f"{url.scheme} {host} {url.port}".encode()).hexdigest()[:24]
        lock = FileLock(cache_folder() / "locks" / f"{name}.lock", timeout=0, thread_local=False)
        try:
            self._reserved.enter_context(lock)
        except Timeout:
            raise InputError(f"{reason}, and another run is using it. Let that finish.") from None
        except OSError:
            # A read-only cache folder must not stop a run.
            return

    def close(self) -> None:
        self._reserved.close()
        self._client.close()


def refuse_workers(reason: str) -> None:
    """For a server that has room for one client: workers would erase each other's data."""
    if os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1") != "1":
        raise InputError(f"{reason}, so workers would erase each other's data. Run without -n.")


def parsed_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
        parsed.host.encode("idna")
        if parsed.host and parsed.scheme in ("http", "https") and (parsed.port or 0) < 2**16:
            return parsed
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise InputError(f"{redact(url)!r} is not a URL such as http://127.0.0.1:8765.")
