"""The suite's own way of playing. Its parts load the model client, so they are imported late."""

from collections.abc import Iterable, Iterator, Mapping

from pytest_memeval.cases.case import Step
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import CaseResult
from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.play.stage import Stage
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.playing import Playing


class FeedbackPlaying(Playing):
    # Participants differ too much in size for a few to stand for the rest.
    cases_read = None
    why_not_rescored = "whose answers are stored in the memory as it plays"

    def play(self, stage: Stage) -> CaseResult:
        from pytest_memeval.suites.streammembench.play.participant import play_participant

        return play_participant(stage)

    def expected_steps(self, job: Job) -> Iterable[Step]:
        from pytest_memeval.suites.streammembench.play.estimate import expected_steps

        return expected_steps(job)

    def expected_loads(
        self, job: Job, settings: Settings, prompts: Mapping[str, Prompt], *, controls: bool
    ) -> Iterator[tuple[str, str, Load]]:
        from pytest_memeval.suites.streammembench.play.estimate import expected_loads

        for role, load in expected_loads(job, settings, prompts).items():
            yield job.arm, role, load
