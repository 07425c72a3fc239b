"""The model calls that a job of StreamMemBench will make, if every first answer is revised."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_memeval.cases.case import Ask, Ingest, Step
from pytest_memeval.cases.job import Job
from pytest_memeval.contract import Event, Query
from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import judge_model
from pytest_memeval.suites.streammembench.play.cast import options_of, stream_reader_prompt
from pytest_memeval.suites.streammembench.prompts import FIDELITY_PROMPT_NAME, USER_PROMPT_NAME
from pytest_memeval.suites.streammembench.stream import SCOPE, Anchor, Segment, StreamCase, Task
from pytest_memeval.text import count_tokens

# Guesses, since neither exists before the run. Stored answers are retrieved along with the stream.
_ANSWER_TOKENS = 150
_ITEM_TOKENS = 75
_REPLY_TOKENS = 200


def expected_loads(
    job: Job, settings: Settings, judge_prompts: Mapping[str, Prompt]
) -> dict[str, Load]:
    """By role."""
    case = job.case.load()
    assert isinstance(case, StreamCase)
    wanted = {probe.id for probe in job.probes}
    played = _played(job, case)
    loads = {}
    if settings.answer.mode == "harness" and settings.answer.model:
        prompt = count_tokens(stream_reader_prompt(settings.answer).template)
        contexts = _contexts(job, case)
        sizes = [
            prompt + contexts[anchor.id] + count_tokens(task.request) + said
            for _, anchor in played
            for task, said in _turns(anchor, anchor.id in wanted)
        ]
        loads["reader"] = _total(sizes)
    if judge_model(settings.judge):
        prompts = {n: count_tokens(p.template) for n, p in judge_prompts.items()}
        sizes = [
            prompts[USER_PROMPT_NAME] + _labels(anchor, task) + _ANSWER_TOKENS
            for _, anchor in played
            for task, _ in _turns(anchor, anchor.id in wanted)
        ]
        sizes += [
            prompts[FIDELITY_PROMPT_NAME] + count_tokens(anchor.statement) + _size(segment)
            for segment, anchor in played
            if anchor.id in wanted
        ]
        loads["judge"] = _total(sizes * options_of(job).votes)
    return loads


def expected_steps(job: Job) -> Iterator[Step]:
    """What the engine will be given, with filler for the answers and the feedback."""
    case = job.case.load()
    assert isinstance(case, StreamCase)
    played = {anchor.id for _, anchor in _played(job, case)}
    filler = "a b " * _ANSWER_TOKENS
    for step, segment in zip(case.steps, case.segments, strict=True):
        if not played:
            return
        yield step
        for anchor in (one for one in segment.anchors if one.id in played):
            played.remove(anchor.id)
            request, now = anchor.initial.request, segment.end
            for text in (request, f"{request} {anchor.statement}", anchor.followup.request):
                yield Ask(anchor.id, Query(text=text, scope=SCOPE, now=now))
            said = (request, filler, anchor.statement, filler)
            yield Ingest(tuple(Event(id="", text=text, time=now, scope=SCOPE) for text in said))


def _played(job: Job, case: StreamCase) -> list[tuple[Segment, Anchor]]:
    """The selected anchors, and all that come before the last of them."""
    wanted = {probe.id for probe in job.probes}
    played = [(segment, anchor) for segment in case.segments for anchor in segment.anchors]
    while played and played[-1][1].id not in wanted:
        played.pop()
    return played


def _turns(anchor: Anchor, wanted: bool) -> Iterator[tuple[Task, int]]:
    """Each answer's task, and the tokens of talk that come with its request."""
    yield anchor.initial, 0
    yield anchor.initial, _ANSWER_TOKENS + count_tokens(anchor.statement)
    if wanted:
        yield anchor.followup, 0


def _contexts(job: Job, case: StreamCase) -> dict[str, int]:
    """Anchor -> the tokens of evidence that the reader gets."""
    cut = job.suite.top_k * _ITEM_TOKENS
    cut = min(cut, job.suite.budget or cut)
    contexts, held = {}, 0
    for segment in case.segments:
        # Each item is shown with its date.
        held += _size(segment) + 7 * len(segment.lines)
        for anchor in segment.anchors:
            held += 3 * _ANSWER_TOKENS
            contexts[anchor.id] = held if job.engine == "full_context" else cut
    return contexts


def _labels(anchor: Anchor, task: Task) -> int:
    texts = (task.request, task.expected_behavior, anchor.statement, *anchor.observations)
    return sum(map(count_tokens, texts))


def _size(segment: Segment) -> int:
    return count_tokens("\n".join(f"{line.speaker or ''} {line.text}" for line in segment.lines))


def _total(sizes: Sequence[int]) -> Load:
    return Load(len(sizes), sum(sizes), len(sizes) * _REPLY_TOKENS)
