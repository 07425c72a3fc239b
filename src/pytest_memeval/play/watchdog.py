"""Interrupting a call that has run past its time limit."""

import ctypes
import linecache
import re
import signal
import sys
import threading
from types import FrameType, TracebackType
from typing import Any

from pytest_memeval.clock import ticks

# pytest-timeout owns SIGALRM. Windows has neither.
_SIGNAL: int | None = getattr(signal, "SIGUSR2", None)


class TimeLimitReached(BaseException):
    """Not an Exception, so that an engine's own retry loop does not swallow it."""


class Watchdog:
    """Raises TimeLimitReached in the thread that entered it, once a started call is overdue.

    A signal stops sleeps, locks and sockets. Off the main thread only Python code is stopped,
    and a loop inside C code is stopped nowhere.
    """

    def __init__(self, limit: float | None) -> None:
        self._limit = limit
        self._deadline: float | None = None
        self._closed = threading.Event()
        # Whether the latest call ran past the limit, whatever it made of being interrupted.
        self.expired = False
        self._tracers: list[Any] = []
        self._target = threading.get_ident()
        self._signal = _SIGNAL if threading.current_thread() is threading.main_thread() else None
        self._old_handler: Any = None
        self._thread = threading.Thread(target=self._watch, name="memeval-watchdog", daemon=True)

    def __enter__(self) -> "Watchdog":
        if self._limit:
            if self._signal is not None:
                self._old_handler = signal.signal(self._signal, self._on_signal)
            self._thread.start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._deadline = None
        if self._limit:
            self._closed.set()
            self._thread.join()
            if self._signal is not None:
                signal.signal(self._signal, self._old_handler or signal.SIG_DFL)

    def start(self) -> None:
        self.expired = False
        if self._limit:
            self._deadline = ticks() + self._limit

    def stop(self) -> None:
        deadline, self._deadline = self._deadline, None
        if deadline is not None and ticks() > deadline:
            self.expired = True
        while self._tracers:
            sys.settrace(self._tracers.pop())

    def _overdue(self) -> bool:
        deadline = self._deadline
        return deadline is not None and ticks() > deadline

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        # The call may have ended since the signal was sent.
        if self._overdue():
            if self.expired:
                self._raise_in_handler(frame)
            self._interrupt_again_soon()
            raise TimeLimitReached

    def _interrupt_again_soon(self) -> None:
        self.expired, self._deadline = True, ticks() + 1

    def _raise_in_handler(self, frame: FrameType | None) -> None:
        """A retry loop with a bare `except:` would go on for ever. Raise from that clause too."""

        def trace(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line" and _catches_all(frame):
                raise TimeLimitReached
            return trace

        self._tracers.append(sys.gettrace())
        while frame and frame.f_globals.get("__package__") != __package__:
            frame.f_trace, frame = trace, frame.f_back
        sys.settrace(lambda *call: None)

    def _watch(self) -> None:
        while not self._closed.wait(min(0.25, (self._limit or 1) / 4)):
            if not self._overdue():
                continue
            if self._signal is not None:
                signal.pthread_kill(self._target, self._signal)
            else:
                self._interrupt_again_soon()
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._target), ctypes.py_object(TimeLimitReached)
                )


def _catches_all(frame: FrameType) -> bool:
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
    return re.match(r"\s*except\s*(:|.*\bBaseException\b)", line) is not None
