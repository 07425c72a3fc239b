"""Serving adapters over HTTP: one message per POST."""

import hmac
import socket
import sys
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

from pytest_memeval.adapters.wire.clients import Clients
from pytest_memeval.adapters.wire.codec import (
    MOST_MESSAGE_BYTES,
    TOO_LARGE,
    Malformed,
    Message,
    load_message,
)
from pytest_memeval.adapters.wire.protocol import is_loopback
from pytest_memeval.adapters.wire.service import MALFORMED, dump_reply, failure


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = 128

    def __init__(self, host: str, port: int, clients: Clients, key: str | None) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.clients = clients
        self.key = key
        super().__init__((host, port), _Handler)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    # Otherwise each reply waits some 40 ms between its headers and its body.
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A client that has given up on a slow call.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        self._turn_away(HTTPStatus.METHOD_NOT_ALLOWED, "Give this URL to --memeval-sut.")

    def do_POST(self) -> None:
        if objection := self._objection():
            return self._turn_away(*objection)
        try:
            message = load_message(self.rfile.read(int(self.headers["Content-Length"])))
        except Malformed as problem:
            reply = failure({}, MALFORMED, f"The client sent {problem}.")
            return self._send(HTTPStatus.BAD_REQUEST, reply)
        self._send(HTTPStatus.OK, self.server.clients.reply(message))

    def _objection(self) -> tuple[HTTPStatus, str] | None:
        if key := self.server.key:
            given = self.headers.get("Authorization", "").encode(errors="replace")
            if not hmac.compare_digest(given, f"Bearer {key}".encode(errors="replace")):
                return HTTPStatus.UNAUTHORIZED, "The key is missing or wrong."
        # This and the content type keep a web page from driving the server through a browser.
        elif not is_loopback(self._host()):
            return HTTPStatus.BAD_REQUEST, "Without a key, address the server as localhost."
        if self.headers.get_content_type() != "application/json":
            return HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json."
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return HTTPStatus.LENGTH_REQUIRED, "Send a Content-Length."
        if len(length) > 12 or int(length) > MOST_MESSAGE_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The client sent {TOO_LARGE}."
        return None

    def _host(self) -> str:
        with suppress(ValueError):
            return urlsplit(f"//{self.headers.get('Host', '')}").hostname or ""
        return ""

    def _turn_away(self, status: HTTPStatus, text: str) -> None:
        # To close on an unread body resets the connection, and the reply may be lost with it.
        length = self.headers.get("Content-Length", "")
        if length.isdecimal() and len(length) < 7:
            self.rfile.read(int(length))
        self.close_connection = True
        self._send(status, failure({}, status.name.lower(), text))

    def _send(self, status: HTTPStatus, reply: Message) -> None:
        body = dump_reply(reply)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
