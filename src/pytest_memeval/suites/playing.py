"""How a suite's jobs are played: by default, a fixed timeline that is scored afterwards."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from pytest_memeval.cases.case import Case, Step
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import CaseResult, Result
from pytest_memeval.errors import EngineError
from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.play.player import play_steps
from pytest_memeval.play.stage import Stage
from pytest_memeval.play.storage import pack
from pytest_memeval.scoring.score import score_case
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import judge_model


class Playing:
    """A suite whose steps depend on earlier replies overrides this."""

    # An estimate reads this many cases, and takes the rest to be like them. None reads all.
    cases_read: int | None = 24
    # Why a stored run cannot be scored again without the engine, if so.
    why_not_rescored: str | None = None

    def play(self, stage: Stage) -> CaseResult:
        case, wanted = stage.job.case.load(), {probe.id for probe in stage.job.probes}
        with suppress(EngineError), stage.session():
            play_steps(stage.player, stage.watch(case), wanted)
        played = stage.case_result(results_of(stage, case))
        # A large case would otherwise be held beside its packed replies.
        del case
        played.recording = pack(stage.player.recording)
        return played

    def expected_steps(self, job: Job) -> Iterable[Step]:
        """What the engine will be given, for an estimate."""
        return job.case.load().steps

    def expected_loads(
        self, job: Job, settings: Settings, prompts: Mapping[str, Prompt], *, controls: bool
    ) -> Iterator[tuple[str, str, Load]]:
        """The calls to the reader and the judge, each as (arm, role, load)."""
        from pytest_memeval.scoring.answers.estimate import answering_loads

        if settings.answer.mode != "none":
            yield from answering_loads(job, settings, prompts, controls=controls)


def results_of(stage: Stage, case: Case) -> list[Result]:
    """Score what has been played of `case`, and answer and judge if the settings ask for that."""
    job, recording = stage.job, stage.player.recording
    wanted = {probe.id for probe in job.probes}
    scores = score_case(case, recording, [p for p in case.probes if p.ref.id in wanted])
    is_in_doubt = any(score.outcome == "undecided" for score in scores.values())
    if stage.settings.answer.mode == "none" and not (
        is_in_doubt and judge_model(stage.settings.judge)
    ):
        return [job.result(probe, scores.pop(probe.id)) for probe in job.probes]
    from pytest_memeval.scoring.answers.answering import Answering

    answering = Answering(
        settings=stage.settings,
        models=stage.models(),
        job=job,
        judge_prompts=stage.judge_prompts(),
        meter=stage.meter,
    )
    return answering.results(case, recording, scores)
