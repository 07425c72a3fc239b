"""What a run has spent, kept in its folder so that workers and a resumed run share it."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from pytest_memeval.errors import StopRun
from pytest_memeval.models.meter import Meter, Use

_POLL_SECONDS = 0.005
_ROUNDING = 1e-9


class CostLimit(StopRun):
    """The next call would pass the limit on dollars."""


class Bill:
    """One line per call that was answered."""

    def __init__(self, run_folder: Path) -> None:
        self._path = run_folder / "models" / "calls-v1.jsonl"
        self._reading = threading.Lock()
        # Threads queue here, so that only other processes are polled for.
        self._writing = threading.Lock()
        self._read_to = 0
        self._meter = Meter()
        self._total = 0.0
        # Dollars of the same run that are on another bill.
        self.elsewhere = 0.0
        # What this process has billed for engines, less what they have said that they spent.
        self._unreported = 0.0

    def spent(self) -> float:
        """The dollars of the calls whose price is known."""
        self._catch_up()
        return self._total + self.elsewhere

    def meter(self) -> Meter:
        self._catch_up()
        return self._meter

    def check(self, coming: float, limit: float) -> None:
        """Stop the run unless a call that costs at least `coming` fits."""
        if (spent := self.spent()) + coming > limit:
            raise CostLimit(
                f"Model calls have cost {dollars(spent)}, and the next would pass the limit of "
                f"{dollars(limit)}. To go on, run again with --memeval-resume and a higher "
                "--memeval-max-cost."
            )

    def add_reported(self, cost: float) -> None:
        """What an engine's own `usage()` says, as far as its calls are not on the bill yet."""
        if (missing := cost - self._unreported) > _ROUNDING:
            self.add(Use(arm="sut", role="engine", model="reported", cost=missing))
        self._unreported -= cost

    def add(self, use: Use) -> None:
        if use.role not in ("reader", "judge"):
            with self._writing:
                self._unreported += use.cost or 0
        lock = FileLock(self._path.with_suffix(".lock"))
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with (
                self._writing,
                lock.acquire(poll_interval=_POLL_SECONDS),
                self._path.open("ab") as file,
            ):
                # The first newline ends any half line that a full disk or a power cut left.
                file.write(f"\n{json.dumps(asdict(use))}\n".encode())
        except OSError as error:
            raise StopRun(f"{self._path}: cannot be written ({error.strerror}).") from None

    def _catch_up(self) -> None:
        with self._reading:
            for use in self._unread():
                self._meter.add(use)
                self._total += use.cost or 0

    def _unread(self) -> Iterator[Use]:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._read_to)
            lines, newline, _ = file.read().rpartition(b"\n")
            self._read_to += len(lines) + len(newline)
            for line in filter(None, lines.split(b"\n")):
                with suppress(ValueError, TypeError):
                    yield Use(**json.loads(line))


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"
