"""Interrupting a call that has run past its time limit."""

import ctypes
import signal
import threading
import time
from types import TracebackType
from typing import Any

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
        if self._limit:
            self._deadline = _clock() + self._limit

    def stop(self) -> None:
        self._deadline = None

    def _overdue(self) -> bool:
        deadline = self._deadline
        return deadline is not None and _clock() > deadline

    def _on_signal(self, number: int, frame: object) -> None:
        # The call may have ended since the signal was sent.
        if self._overdue():
            self._deadline = _clock() + 1
            raise TimeLimitReached

    def _watch(self) -> None:
        while not self._closed.wait(min(0.25, (self._limit or 1) / 4)):
            if not self._overdue():
                continue
            if self._signal is not None:
                signal.pthread_kill(self._target, self._signal)
            else:
                self._deadline = _clock() + 1
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._target), ctypes.py_object(TimeLimitReached)
                )


_clock = time.monotonic
