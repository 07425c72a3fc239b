"""Who answers and who judges, by the run's settings."""

from pytest_memeval.cases.job import Job
from pytest_memeval.models.client import Model
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.play.stage import Stage
from pytest_memeval.scoring.answers.prompts import reader_prompt
from pytest_memeval.settings.models import AnswerSettings, ModelSettings, judge_model
from pytest_memeval.suites.streammembench.options import Options
from pytest_memeval.suites.streammembench.prompts import READER_PROMPT
from pytest_memeval.suites.streammembench.scoring.judges import Judge, ModelJudge, OverlapJudge
from pytest_memeval.suites.streammembench.scoring.readers import (
    LocalReader,
    ModelReader,
    QuotingReader,
    Reader,
)
from pytest_memeval.suites.streammembench.stream import Language

_NO_READER = (
    "No model answered StreamMemBench's requests: each answer is a quote from the evidence. "
    "The scores say what was retrieved. Set [answer] for real answers."
)
_NO_JUDGE = (
    "StreamMemBench was judged by token overlap, the benchmark's own smoke test, in which an "
    "echo of the feedback scores. Set [judge.model] for scores worth publishing."
)
_NO_CONTROLS = (
    "answer.controls were not run for StreamMemBench, where each answer changes the memory. "
    "--memeval-against=none,full_context plays its controls."
)


def choose_reader(stage: Stage) -> Reader | None:
    """None when the engine gives its own answers."""
    answer, uncut = stage.settings.answer, stage.player.recording.uncut
    if answer.mode == "sut":
        return None
    if answer.mode == "harness" and answer.model:
        model = _open(stage, answer.model, "reader")
        return ModelReader(
            model=model, prompt=stream_reader_prompt(answer), by_date=answer.order == "date"
        )
    # Uncut evidence has no ranking, so its start is no answer to put before a judge model.
    if answer.mode == "harness" or (uncut and judge_model(stage.settings.judge)):
        return LocalReader()
    return QuotingReader(stands_for_all=uncut)


def stream_reader_prompt(answer: AnswerSettings) -> Prompt:
    return reader_prompt(answer) if answer.prompt else Prompt(READER_PROMPT)


def choose_judge(stage: Stage, language: Language) -> Judge:
    settings = judge_model(stage.settings.judge)
    if settings is None:
        return OverlapJudge(language)
    return ModelJudge(
        language=language,
        models=stage.models(),
        model=_open(stage, settings, "judge"),
        prompts=stage.judge_prompts(),
        votes=options_of(stage.job).votes,
    )


def _open(stage: Stage, model: ModelSettings, role: str) -> Model:
    job = stage.job
    return stage.models().open(model, role=role, meter=stage.meter, arm=job.arm, run=job.run)


def options_of(job: Job) -> Options:
    return Options.model_validate(job.suite.details["options"])


def warnings_about(reader: Reader | None, judge: Judge, answer: AnswerSettings) -> dict[str, str]:
    warnings = {}
    if answer.controls:
        warnings["stream_no_controls"] = _NO_CONTROLS
    if isinstance(reader, QuotingReader | LocalReader):
        warnings["stream_no_reader"] = _NO_READER
    if isinstance(judge, OverlapJudge):
        warnings["stream_deterministic"] = _NO_JUDGE
    return warnings
