"""Serving an adapter on stdin and stdout."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from threading import Lock
from typing import IO

from pytest_memeval.adapters.wire.codec import MOST_MESSAGE_BYTES, Malformed, Message, load_message
from pytest_memeval.adapters.wire.service import MALFORMED, Service, dump_reply, failure

_MOST_OVERLAPPING = 64


def take_over_stdio() -> tuple[IO[bytes], IO[bytes]]:
    """The real stdin and stdout. What an engine prints from now on, even from C, goes to stderr."""
    sys.stdout.flush()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def serve_stdio(
    open_adapter: Callable[[], AbstractContextManager[object]],
    requests: IO[bytes],
    replies: IO[bytes],
) -> None:
    """Returns at `shutdown`, or at the end of input."""
    writing = Lock()

    def send(reply: Message) -> None:
        with writing:
            replies.write(dump_reply(reply))
            replies.flush()

    def serve(message: Message) -> None:
        send(service.reply(message))

    with (
        open_adapter() as adapter,
        closing(Service(adapter)) as service,
        ThreadPoolExecutor(_MOST_OVERLAPPING) as threads,
    ):
        for line in _lines(requests):
            try:
                message = load_message(line)
            except Malformed as problem:
                send(failure({}, MALFORMED, f"The client sent {problem}."))
                continue
            if service.may_overlap(message):
                threads.submit(serve, message)
            else:
                serve(message)
            if message.get("op") == "shutdown":
                return


def _lines(requests: IO[bytes]) -> Iterator[bytes]:
    while line := requests.readline(MOST_MESSAGE_BYTES + 1):
        if not line.isspace():
            yield line
        # The rest of a line that was too long is no message of its own.
        while line and not line.endswith(b"\n"):
            line = requests.readline(MOST_MESSAGE_BYTES)
