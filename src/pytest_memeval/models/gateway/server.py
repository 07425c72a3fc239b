"""The gateway's door on loopback."""

import json
import logging
import re
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from waitress import wasyncore
from waitress.channel import ClientDisconnected
from waitress.server import create_server

from pytest_memeval.models.endpoint import quoted
from pytest_memeval.models.gateway.exchange import (
    BILLED,
    EVENTS,
    Answer,
    BrokenStream,
    Call,
    Head,
    refusal,
)
from pytest_memeval.models.gateway.recordings import MOST_BYTES

_THREADS = 64
_STATUSES = set(HTTPStatus)
_MOST_DEPTH = 100
_POSTED = (*BILLED, "/messages/count_tokens")
# Anthropic's client adds a /v1 of its own to a base URL. Before it may stand a route's name.
_PATH = re.compile(r"(?:/(?P<route>route-\d+))?(?:/v1){0,2}/*(?P<path>/.*?)/?")


class Server:
    """`answer` is given a route's name and each call that bears the token."""

    def __init__(
        self, token: str, answer: Callable[[str, Call], Answer], turned_away: Callable[[str], None]
    ) -> None:
        self._token = token.encode()
        self._answer = answer
        self._turned_away = turned_away
        self._sockets: dict[int, Any] = {}
        server: Any = create_server(
            self._serve,
            self._sockets,
            host="127.0.0.1",
            port=0,
            threads=_THREADS,
            connection_limit=1000,
            max_request_body_size=MOST_BYTES,
            asyncore_use_poll=True,
        )
        self._server = server
        # Calls may queue. That is no news for the log of the user's test.
        self._server.task_dispatcher.queue_logger = logging.Logger("quiet", logging.ERROR)
        self.url = f"http://127.0.0.1:{self._server.effective_port}"
        self._closing = False
        self._waking = threading.Lock()
        self._server.pull_trigger = self._wake
        self._thread = threading.Thread(target=self._loop, name="memeval-gateway", daemon=True)
        self._thread.start()

    def close(self) -> None:
        with self._waking, suppress(OSError):
            self._closing = True
            self._server.trigger.pull_trigger()
        self._thread.join()
        # Without waiting for a call that hangs upstream.
        self._server.task_dispatcher.set_thread_count(0)
        wasyncore.close_all(self._sockets)

    def _wake(self) -> None:
        # A call may outlast the server. The pipe's number may by then be another file's.
        with self._waking:
            if not self._closing:
                self._server.trigger.pull_trigger()

    def _loop(self) -> None:
        while not self._closing:
            wasyncore.loop(timeout=1, use_poll=True, map=self._sockets, count=1)

    def _serve(self, environ: dict[str, Any], start: Callable[..., object]) -> Iterable[bytes]:
        answer = self._answer_to(environ)
        head = next(answer)
        assert isinstance(head, Head)
        headers = list(head.headers.items())
        body: Iterable[bytes] = _passed_on(answer)
        if "Content-Length" in head.headers or not any(EVENTS in value for _, value in headers):
            body = [b"".join(body)]
        known = head.status in _STATUSES
        start(f"{head.status} {HTTPStatus(head.status).phrase if known else 'Error'}", headers)
        return body

    def _answer_to(self, environ: dict[str, Any]) -> Answer:
        def refused(status: int, why: str) -> Answer:
            # A GET only asks what the server is, and engines try several ways.
            if environ["REQUEST_METHOD"] == "POST":
                self._turned_away(why)
            return refusal(status, why)

        headers = {
            name[5:].lower().replace("_", "-"): value
            for name, value in environ.items()
            if name.startswith("HTTP_")
        }
        keys = [headers.get("authorization", "").partition(" ")[2], headers.get("x-api-key", "")]
        if not any(secrets.compare_digest(key.strip().encode(), self._token) for key in keys):
            why = "The gateway refused the engine's key. Give its client memeval_gateway.api_key."
            return refused(401, why)
        found = _PATH.fullmatch(environ["PATH_INFO"])
        route, path = (found["route"] or "", found["path"]) if found else ("", "")
        if environ["REQUEST_METHOD"] == "GET" and re.fullmatch(r"/models(/\w[\w.:-]*)*", path):
            return self._answer(route, Call(path, {}, headers))
        if environ["REQUEST_METHOD"] != "POST" or path not in _POSTED:
            served = f"{', '.join(_POSTED)} and /models"
            return refused(404, f"The gateway serves only {served}, not {quoted(path)}")
        try:
            body = json.loads(environ["wsgi.input"].read())
        except (ValueError, RecursionError):
            body = None
        if not (body and isinstance(body, dict)) or _is_too_deep(body):
            return refused(400, f"The body must be a JSON object, at most {_MOST_DEPTH} deep.")
        return self._answer(route, Call(path, body, headers))


def _passed_on(answer: Answer) -> Iterator[bytes]:
    try:
        for part in answer:
            assert isinstance(part, bytes)
            yield part
    except BrokenStream:
        # The one exception on which waitress drops the connection and logs no traceback.
        raise ClientDisconnected from None
    finally:
        # An engine that stops reading will do so on replay too, and has still to pay.
        with suppress(BrokenStream):
            for _ in answer:
                pass


def _is_too_deep(body: object) -> bool:
    level = [body]
    for _ in range(_MOST_DEPTH):
        lists = (value.values() if isinstance(value, dict) else value for value in level)
        level = [x for items in lists for x in items if isinstance(x, dict | list)]  # type: ignore[attr-defined]
        if not level:
            return False
    return True
