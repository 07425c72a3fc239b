"""Running one job: play the case, score it, and answer and judge if asked to."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_memeval.adapters.controls import FullContext
from pytest_memeval.cases.case import Case
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import CaseResult, ModelUse, Result, Score
from pytest_memeval.models.current import sharing
from pytest_memeval.models.settings import uses_models
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.play.storage import pack
from pytest_memeval.scoring.score import score_case
from pytest_memeval.settings.model import Settings

if TYPE_CHECKING:
    from pytest_memeval.models.client import Models

# Its answers go back into the memory as it plays, so it has a runner of its own.
STREAM_SUITE = "streammembench"
ENGINES_WITH_MODELS = ("rag_raw", "rag_extracted")


def may_call_models(settings: Settings) -> bool:
    """Whether a run needs an estimate. Cheap, since every run asks."""
    engines = any(name in settings.engines for name in ENGINES_WITH_MODELS)
    return engines or uses_models(settings.answer, settings.judge)


@dataclass(frozen=True, kw_only=True)
class Runner:
    """One per process."""

    settings: Settings
    # This run's own folder. Workers on one machine see the same one, and so does a resumed run.
    folder: Path
    # Wraps a case so that its progress can be shown while it plays.
    watch: Callable[[Job, Case], Case] = lambda job, case: case

    @cached_property
    def models(self) -> Models:
        from pytest_memeval.models.client import Models

        return Models(self.settings.models, self.folder, self.settings.max_cost)

    def play_options(self, job: Job, adapter: object) -> PlayOptions:
        return PlayOptions(
            engine=job.engine,
            time_limit=self.settings.timeout or None,
            own_answers=self.settings.answer.mode == "sut",
            uncut=type(adapter) is FullContext,
        )

    def run(self, job: Job, adapter: object) -> CaseResult:
        """Raises InputError for bad data and StopRun at a limit. All else is in the result."""
        with sharing(lambda: self.models, job.run):
            if job.suite.name == STREAM_SUITE:
                from pytest_memeval.suites.streammembench.play import run_stream

                return run_stream(self, job, adapter)
            return self._run(job, adapter)

    def _run(self, job: Job, adapter: object) -> CaseResult:
        case = job.case.load()
        wanted = {probe.id for probe in job.probes}
        recording = play(self.watch(job, case), adapter, self.play_options(job, adapter), wanted)
        return self.judge(job, case, recording)

    def judge(self, job: Job, case: Case, recording: Recording) -> CaseResult:
        wanted = {probe.id for probe in job.probes}
        scores = score_case(case, recording, [p for p in case.probes if p.ref.id in wanted])
        results, model_use = self._answered(job, case, recording, scores)
        return job.case_result(
            results,
            model_use=model_use,
            capabilities=sorted(recording.capabilities),
            metadata=recording.metadata,
            timings=recording.timings,
            cold=recording.cold,
            usage=recording.usage,
            refusals=list(recording.refusals.values()),
            error=recording.error,
            peak_memory=peak_memory(),
            recording=pack(recording),
        )

    def _answered(
        self, job: Job, case: Case, recording: Recording, scores: dict[str, Score]
    ) -> tuple[list[Result], list[ModelUse]]:
        if self.settings.answer.mode == "none":
            return [job.result(probe, scores[probe.id]) for probe in job.probes], []
        from pytest_memeval.run.answering import Answering

        answering = Answering(settings=self.settings, models=self.models, job=job)
        return answering.results(case, recording, scores), answering.model_use()


def peak_memory() -> int | None:
    """The most bytes that this process has held, where the system tells."""
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
