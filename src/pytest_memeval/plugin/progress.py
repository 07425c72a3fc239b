"""A progress line while a long case plays, so that a run never looks hung."""

import os
import threading
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from dataclasses import dataclass, field, replace

import pytest

from pytest_memeval.cases.case import Case, Ingest, Step
from pytest_memeval.cases.job import Job
from pytest_memeval.clock import ticks
from pytest_memeval.text import one_line

# (seconds before the first line, seconds between lines)
_LIVE_PACE = (2.0, 0.5)
_LOG_PACE = (60.0, 60.0)

# Written after the cursor, which is then put back. Wrapping is off, so nothing scrolls.
_LIVE_LINE = "\x1b7\x1b[?7l{}\x1b[K\x1b[?7h\x1b8"


@dataclass
class _Tally:
    """Counts a case's steps as they are played. An ingest weighs as much as its events."""

    name: str
    steps: Iterable[Step]
    done: int = 0
    started: float = field(default_factory=ticks)

    def __iter__(self) -> Iterator[Step]:
        for step in self.steps:
            yield step
            self.done += _weight(step)

    def line(self) -> str:
        elapsed = ticks() - self.started
        start = f"{one_line(self.name, 40)}: "
        # Lazy steps would have to be read twice to be counted.
        total = sum(map(_weight, self.steps)) if isinstance(self.steps, Sized) else 0
        if not total or not self.done:
            return f"{start}{self.done:,} played in {_duration(elapsed)}"
        if self.done >= total:
            return f"{start}played, finishing ({_duration(elapsed)})"
        left = elapsed * (total - self.done) / self.done
        return f"{start}{self.done:,}/{total:,}, about {_duration(left)} left"


class Progress:
    """One line that updates in place on a terminal; elsewhere, a plain line once a minute."""

    def __init__(self, config: pytest.Config) -> None:
        alone = not hasattr(config, "workerinput")
        plain = os.environ.get("CI") or os.environ.get("TERM") == "dumb"
        self._output = _real_stderr(config)
        self._live = alone and not plain and os.isatty(self._output)
        self._tally: _Tally | None = None
        self._drawn = False
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._tick, name="memeval-progress", daemon=True)
        self._thread.start()

    def watch(self, job: Job, case: Case) -> Case:
        self._tally = _Tally(f"{job.engine} {job.case.id}", case.steps)
        return replace(case, steps=self._tally)

    def clear(self) -> None:
        with self._lock:
            self._tally = None
            if self._drawn:
                self._write(_LIVE_LINE.format(""))
                self._drawn = False

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        os.close(self._output)

    def _tick(self) -> None:
        delay, gap = _LIVE_PACE if self._live else _LOG_PACE
        last = 0.0
        while not self._closed.wait(0.5):
            with self._lock:
                tally, now = self._tally, ticks()
                if tally and now - tally.started >= delay and now - last >= gap:
                    last, self._drawn = now, self._live
                    line = tally.line()
                    self._write(_LIVE_LINE.format(f" {line}") if self._live else f"\n{line}\n")

    def _write(self, text: str) -> None:
        with suppress(OSError):
            os.write(self._output, text.encode())


def _real_stderr(config: pytest.Config) -> int:
    capture = config.pluginmanager.get_plugin("capturemanager")
    if capture is None:
        return os.dup(2)
    with capture.global_and_fixture_disabled():
        return os.dup(2)


def _weight(step: Step) -> int:
    return len(step.events) if isinstance(step, Ingest) else 1


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
