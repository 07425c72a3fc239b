"""One job in play: its player, and all else that the run lends to whoever drives it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_memeval.cases.case import Case
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import CaseResult, ModelUse, Result
from pytest_memeval.models.meter import Meter
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.play.player import Player
from pytest_memeval.settings.model import Settings

if TYPE_CHECKING:
    from pytest_memeval.models.client import Models


@dataclass(frozen=True, kw_only=True)
class Stage:
    job: Job
    player: Player
    settings: Settings
    # The run's own folder.
    folder: Path
    # Wraps a case so that its progress can be shown while it plays.
    watch: Callable[[Case], Case]
    # These are costly, and most runs need neither.
    models: Callable[[], Models]
    judge_prompts: Callable[[], Mapping[str, Prompt]]
    # Counts the calls to the reader and the judge.
    meter: Meter = field(default_factory=Meter)

    @contextmanager
    def session(self) -> Iterator[None]:
        """Steps are played inside this. An EngineError is recorded, and passes through."""
        with self.player.session():
            yield

    def case_result(self, results: list[Result]) -> CaseResult:
        recording = self.player.recording
        return self.job.case_result(
            results,
            model_use=model_use(self.meter),
            capabilities=sorted(recording.capabilities),
            metadata=recording.metadata,
            timings=recording.timings,
            cold=recording.cold,
            usage=recording.usage,
            bill=recording.bill,
            refusals=list(recording.refusals.values()),
            error=recording.error,
            peak_memory=peak_memory(),
        )


def model_use(meter: Meter) -> list[ModelUse]:
    return [ModelUse(**row) for row in meter.rows()]


def peak_memory() -> int | None:
    """The most bytes that this process has held, where the system tells."""
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
