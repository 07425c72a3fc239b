"""The limit on calls at once, which the workers of a run share through its folder."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import LifoQueue

from filelock import FileLock, Timeout

_POLL_SECONDS = 0.01


class Slots:
    """At most `count` calls at once. A slot is a file lock, so a killed worker frees its own."""

    def __init__(self, folder: Path, count: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._paths = [folder / f"slot-{number}.lock" for number in range(count)]
        # Threads of one process queue here, so only contention between processes polls.
        self._turns: LifoQueue[int] = LifoQueue()
        for number in range(count):
            self._turns.put(number)

    @contextmanager
    def hold(self) -> Iterator[None]:
        turn = self._turns.get()
        try:
            lock = self._acquire(turn)
            try:
                yield
            finally:
                lock.release()
        finally:
            self._turns.put(turn)

    def _acquire(self, first: int) -> FileLock:
        while True:
            for path in self._paths[first:] + self._paths[:first]:
                lock = FileLock(path)
                with suppress(Timeout):
                    lock.acquire(blocking=False)
                    return lock
            time.sleep(_POLL_SECONDS)
