"""The calls that answering and judging a job's questions will take."""

from collections.abc import Iterator, Mapping
from itertools import chain

from pytest_memeval.cases.job import Job
from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers.answering import controls_of
from pytest_memeval.scoring.answers.prompts import ANSWER_TOKENS, reader_prompt
from pytest_memeval.scoring.answers.questions import Question, questions_of
from pytest_memeval.settings.model import Settings
from pytest_memeval.text import count_tokens

# Tokens of the date before each item.
_DATE = 8


def answering_loads(
    job: Job, settings: Settings, prompts: Mapping[str, Prompt], *, controls: bool
) -> Iterator[tuple[str, str, Load]]:
    """Each as (arm, role, load)."""
    case = job.case.load()
    wanted = {probe.id for probe in job.probes}
    instructions = count_tokens(reader_prompt(settings.answer).template)
    transcripts: dict[tuple[int, int], int] = {}
    questions = questions_of(case, [probe for probe in case.probes if probe.ref.id in wanted])
    for question in chain.from_iterable(questions.values()):
        key = id(question.told), question.heard
        if key not in transcripts:
            transcripts[key] = sum(count_tokens(item.text) + _DATE for item in question.transcript)
        contexts = {job.arm: _evidence_tokens(job, question, transcripts[key])}
        for control in controls_of(settings, job) if controls else ():
            if control == "full_transcript":
                contexts[control] = transcripts[key]
            elif (items := question.context(control)) is not None:
                contexts[control] = sum(count_tokens(item.text) + _DATE for item in items)
        style = question.wanted.style
        judging = question.wanted.judging_load(question.query.text, style, prompts)
        for arm, context in contexts.items():
            if arm != job.arm or settings.answer.mode == "harness":
                size = instructions + count_tokens(question.query.text) + context
                yield arm, "reader", Load(1, size, ANSWER_TOKENS[style])
            yield arm, "judge", judging


def _evidence_tokens(job: Job, question: Question, transcript: int) -> int:
    """What an engine that keeps turns as they were told would return."""
    if job.engine == "full_context":
        return transcript
    if job.engine == "none":
        return 0
    query = question.query
    tokens = min(transcript, query.top_k * transcript // max(question.heard, 1))
    return min(tokens, query.budget + query.top_k * _DATE) if query.budget else tokens
