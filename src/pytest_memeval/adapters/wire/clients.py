"""The clients of an HTTP server, each with an adapter of its own."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing
from queue import SimpleQueue
from threading import Lock, Thread

from pytest_memeval.adapters.wire.codec import Malformed, Message, take
from pytest_memeval.adapters.wire.protocol import NO_SESSION
from pytest_memeval.adapters.wire.service import FAILED, MALFORMED, Service, failure
from pytest_memeval.clock import ticks
from pytest_memeval.errors import InputError
from pytest_memeval.play.calls import describe_error

OpenAdapter = Callable[[], AbstractContextManager[object]]

# A client that was killed never says goodbye, so the least recently heard makes room.
MOST_CLIENTS = 256
_CLOSING_SECONDS = 5


class Clients:
    def __init__(self, open_adapter: OpenAdapter, *, parallel: bool) -> None:
        self._open_adapter = open_adapter
        self._parallel = parallel
        self._seats: dict[str, _Seat] = {}
        # Those that have left, and whose adapters may still be closing.
        self._leaving: list[_Seat] = []
        self._lock = Lock()

    def reply(self, message: Message) -> Message:
        try:
            client = take(message, "client", str)
        except Malformed as problem:
            return failure(message, MALFORMED, f"The client sent {problem}.")
        with self._lock:
            seat = self._seats.pop(client, None)
            if seat is None and message.get("op") == "hello":
                if len(self._seats) >= (MOST_CLIENTS if self._parallel else 1):
                    self._dismiss(self._seats.pop(next(iter(self._seats))))
                if not self._parallel:
                    # The old adapter's teardown must not take away what the new one sets up.
                    self._wait_for_leavers()
                seat = _Seat(self._open_adapter, self._parallel)
            if seat is None:
                text = "The server was restarted, or another client has taken this one's place."
                return failure(message, NO_SESSION, text)
            outcome = seat.submit(message)
            if message.get("op") == "shutdown":
                self._dismiss(seat)
            else:
                self._seats[client] = seat
        return outcome()

    def close(self) -> None:
        with self._lock:
            while self._seats:
                self._dismiss(self._seats.popitem()[1])
            self._wait_for_leavers()

    def _dismiss(self, seat: "_Seat") -> None:
        seat.leave()
        self._leaving = [one for one in (*self._leaving, seat) if one.thread.is_alive()]

    def _wait_for_leavers(self) -> None:
        deadline = ticks() + _CLOSING_SECONDS
        while self._leaving:
            self._leaving.pop().thread.join(max(0, deadline - ticks()))


class _Seat:
    """One thread makes the adapter and calls it, as pytest's does. A hang holds up no other."""

    def __init__(self, open_adapter: OpenAdapter, parallel: bool) -> None:
        self._work: SimpleQueue[tuple[Message, Future[Message]] | None] = SimpleQueue()
        self._service: Service | None = None
        self.thread = Thread(target=self._run, args=(open_adapter, parallel), daemon=True)
        self.thread.start()

    def submit(self, message: Message) -> Callable[[], Message]:
        """Takes its turn now. Call the result to wait for the reply."""
        if (service := self._service) and service.may_overlap(message):
            return lambda: service.reply(message)
        reply: Future[Message] = Future()
        self._work.put((message, reply))
        return reply.result

    def leave(self) -> None:
        self._work.put(None)

    def _run(self, open_adapter: OpenAdapter, parallel: bool) -> None:
        try:
            with open_adapter() as adapter, closing(Service(adapter, parallel=parallel)) as service:
                self._service = service
                self._answer_all(service.reply)
        except Exception as error:
            if self._service:
                raise
            known = isinstance(error, InputError)
            text = str(error) if known else describe_error("Opening the adapter", error)
            self._answer_all(lambda message: failure(message, FAILED, text))

    def _answer_all(self, answer: Callable[[Message], Message]) -> None:
        while work := self._work.get():
            message, reply = work
            reply.set_result(answer(message))
