"""Playing a draft again, and telling whether it fails the same way."""

import re
from dataclasses import replace

from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.case import Case
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import Score
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.run.runner import Runner
from pytest_memeval.scoring.score import score_case


class OutOfReplays(Exception):
    pass


class Replays:
    """Replays on the engine under test, counted against the budget."""

    def __init__(self, runner: Runner, job: Job, adapter: object, failure: Score) -> None:
        self._runner, self._job, self._adapter = runner, job, adapter
        self._failure = _signature(failure)
        self.budget = runner.settings.shrink_replays
        self.used = 0

    def fails_alike(self, case: Case, *, reserve: int = 0) -> bool:
        """`case` has one probe. Raises OutOfReplays if only `reserve` replays are left."""
        if self.used + reserve >= self.budget:
            raise OutOfReplays
        self.used += 1
        job = replace(
            self._job,
            case=replace(self._job.case, load=lambda: case),
            probes=(case.probes[0].ref,),
            # On any arm but that of the engine under test, a reader runs no controls.
            arm="replay",
        )
        return _signature(self._runner.run(job, self._adapter).results[0]) == self._failure


def reference_passes(case: Case) -> bool:
    """Whether a correct engine is known to pass `case`. This costs no replay."""
    recording = play(case, Reference(), PlayOptions(engine="(shrinking)"))
    return all(s.outcome == "passed" for s in score_case(case, recording, case.probes).values())


def _signature(score: Score) -> object:
    """The cause, on which question, and about which value. Ranks and rivals may change."""
    quotes_an_answer = (score.reason or "").startswith("The answer ")
    value = None if quotes_an_answer else re.findall(r'"[^"]*"', score.reason or "")[:1]
    return score.outcome, score.cause, score.asked, score.expected, value
