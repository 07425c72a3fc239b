"""Letting the process end although a call that we gave up on still holds a thread.

Python waits at exit for every thread that is no daemon, and nothing can stop one from outside.
"""

import atexit
import os
import sys
import threading
from contextlib import suppress

from pytest_memeval.clock import ticks

_GRACE_SECONDS = 2

_suspects: set[threading.Thread] = set()
_exiting = threading.Event()
_exit_code = 1


def abandon_threads() -> None:
    """At exit, wait only briefly for the threads that are running now."""
    ours = (threading.main_thread(), threading.current_thread())
    threads = {t for t in threading.enumerate() if not t.daemon and t not in ours}
    if threads and not _suspects:
        threading.Thread(target=_leave, name="memeval-exit", daemon=True).start()
        # The functions of atexit run only after that wait.
        threading._register_atexit(_exiting.set)  # type: ignore[attr-defined]
    _suspects.update(threads)


def set_exit_code(code: int) -> None:
    global _exit_code
    _exit_code = code


def _leave() -> None:
    _exiting.wait()
    deadline = ticks() + _GRACE_SECONDS
    for thread in list(_suspects):
        thread.join(max(0, deadline - ticks()))
    if not any(thread.is_alive() for thread in _suspects):
        return
    # These may wait for the same thread.
    cleaning = threading.Timer(_GRACE_SECONDS * 5, os._exit, [_exit_code])
    with suppress(RuntimeError):
        cleaning.start()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(_exit_code)
