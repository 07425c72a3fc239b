"""What the workers of a run share through its folder: a limit on calls, and one on dollars."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import LifoQueue

from filelock import FileLock, Timeout

from pytest_memeval.errors import StopRun

_POLL_SECONDS = 0.01


class CostLimit(StopRun):
    """The next call would pass the limit on dollars."""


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


class Ledger:
    """The dollars that a run has spent, one line per paid call."""

    def __init__(self, folder: Path, limit: float) -> None:
        self._path = folder / "spent-v1.txt"
        self._limit = limit
        self._reading = threading.Lock()
        self._read_to = 0
        self._total = 0.0

    def spent(self) -> float:
        with self._reading, suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._read_to)
            lines, newline, _ = file.read().rpartition(b"\n")
            self._read_to += len(lines) + len(newline)
            for line in lines.split():
                # A machine that lost power may have left half a line.
                with suppress(ValueError):
                    self._total += float(line)
        return self._total

    def check(self, coming: float) -> None:
        """Stop the run unless a call that costs at least `coming` fits."""
        if (spent := self.spent()) + coming > self._limit:
            raise CostLimit(
                f"Model calls have cost {dollars(spent)}, and the next would pass the limit of "
                f"{dollars(self._limit)}. To go on, run again with --memeval-resume and a higher "
                "--memeval-max-cost."
            )

    def add(self, cost: float) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._path.with_suffix(".lock"))
        lock.acquire(poll_interval=_POLL_SECONDS)
        try:
            with self._path.open("ab") as file:
                file.write(f"\n{cost:.12f}\n".encode())
        finally:
            lock.release()


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"
