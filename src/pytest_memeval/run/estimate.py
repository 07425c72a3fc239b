"""What a run's model calls will cost, worked out before any is made."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import chain
from pathlib import Path

from pytest_memeval.cases.gold import GoldAnswer
from pytest_memeval.cases.job import Job
from pytest_memeval.errors import InputError
from pytest_memeval.models.bill import Bill, dollars
from pytest_memeval.models.endpoint import key_of
from pytest_memeval.models.prices import cost_of
from pytest_memeval.models.prompt_texts import Style
from pytest_memeval.models.prompts import Prompt, judge_prompts, reader_prompt
from pytest_memeval.models.settings import ModelSettings, judge_model, reader_model
from pytest_memeval.run.answering import controls_of
from pytest_memeval.run.runner import ENGINES_WITH_MODELS, STREAM_SUITE
from pytest_memeval.scoring.answers.judge import prompt_name
from pytest_memeval.scoring.answers.questions import Question, questions_of
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.scenarios.scoring.answers import Expectation
from pytest_memeval.text import count_tokens, one_line, plural

_REMEDY = "Raise the limit with --memeval-max-cost, or ask less with --memeval-sample."
_IDLE_JUDGE = 'The judge has no answers to judge. For those, set mode = "harness" under [answer].'
_ROLES = ("extractor", "embedder", "reader", "judge")

# Of each suite and engine, this many cases are read. The rest are taken to be like them.
_CASES_READ = 24
# Guesses, in tokens.
_ANSWER = {"phrase": 20, "brief": 80, "named": 80, "full": 400, "events": 100}
_VERDICT = {"rhelm": 25, "beam_rubric": 60}
_WORD = 4
_DATE = 8
_STREAM_REPLY = 200


@dataclass
class Load:
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0

    def add(self, other: "Load", times: float) -> None:
        self.calls += other.calls * times
        self.input_tokens += other.input_tokens * times
        self.output_tokens += other.output_tokens * times


@dataclass
class Row:
    arm: str
    role: str
    model: ModelSettings
    load: Load


def check_cost(
    settings: Settings,
    jobs: Sequence[Job],
    folder: Path,
    *,
    roles: Collection[str] = _ROLES,
    remedy: str = _REMEDY,
) -> str | None:
    """The estimate to print, if any call is planned. Raises InputError past the cost limit."""
    rows = [row for row in estimate(settings, jobs) if row.role in roles and row.load.calls]
    if not rows:
        idle = jobs and settings.answer.mode == "none" and judge_model(settings.judge)
        return _IDLE_JUDGE if idle else None
    for row in rows:
        key_of(row.model)
    costs = [price(settings, row.model, row.load) for row in rows]
    known = sum(cost or 0 for cost in costs)
    total = f"about {dollars(known)}"
    if None in costs:
        total = f"{total} and an unknown amount" if known else "cost unknown"
    calls = plural(round(sum(row.load.calls for row in rows)), "model call")
    lines = [f"Estimate, before the cache: {calls}, {total} (limit {dollars(settings.max_cost)})"]
    lines += _table(rows, costs)
    for name in sorted({row.model.model for row, c in zip(rows, costs, strict=True) if c is None}):
        lines.append(
            f"The limit cannot cover {name!r}, whose price is unknown. Set it in [models.prices]."
        )
    spent = Bill(folder).spent()
    if spent:
        lines.append(f"This run has already spent {dollars(spent)}.")
    if known and known + spent > settings.max_cost:
        raise InputError("\n".join(["The run would pass its cost limit.", *lines, remedy]))
    return "\n".join(lines)


def price(settings: Settings, model: ModelSettings, load: Load) -> float | None:
    # Some prices rise with the size of a call, so the total must not be priced as one.
    sizes = round(load.input_tokens / load.calls), round(load.output_tokens / load.calls)
    each = cost_of(model, settings.models.prices, *sizes)
    return None if each is None else each * load.calls


def estimate(settings: Settings, jobs: Sequence[Job]) -> list[Row]:
    groups: dict[tuple[str, str], list[Job]] = defaultdict(list)
    for job in jobs:
        groups[job.suite.name, job.engine].append(job)
    models = {"reader": reader_model(settings.answer), "judge": judge_model(settings.judge)}
    totals: dict[tuple[str, str, str], Row] = {}
    with_controls = set()
    for (suite, _), group in groups.items():
        # Beside a second engine, the controls come from the cache.
        controls = not (settings.models.cache and suite in with_controls)
        with_controls.add(suite)
        count = min(len(group), _CASES_READ) if suite != STREAM_SUITE else len(group)
        read = [group[n * len(group) // count] for n in range(count)]
        scale = sum(len(job.probes) for job in group) / sum(len(job.probes) for job in read)
        for job in read:
            answering = (
                Row(arm, role, model, load)
                for arm, role, load in _loads(settings, job, controls)
                if (model := models[role])
            )
            for row in chain(_engine_rows(settings, job), answering):
                key = row.arm, row.role, row.model.model
                totals.setdefault(key, replace(row, load=Load())).load.add(row.load, scale)
    return list(totals.values())


def _engine_rows(settings: Settings, job: Job) -> Iterator[Row]:
    """The calls of a built-in engine that has models of its own."""
    if job.engine not in ENGINES_WITH_MODELS:
        return
    from pytest_memeval.adapters.rag.estimate import planned_calls
    from pytest_memeval.suites.streammembench.play.estimate import expected_steps

    steps = expected_steps(job) if job.suite.name == STREAM_SUITE else job.case.load().steps
    for part in planned_calls(job.engine, settings.engines.get(job.engine, {}), steps):
        load = Load(part.calls, part.input_tokens, part.output_tokens)
        yield Row(job.arm, part.role, part.model, load)


def _loads(settings: Settings, job: Job, controls: bool) -> Iterator[tuple[str, str, Load]]:
    if job.suite.name == STREAM_SUITE:
        from pytest_memeval.suites.streammembench.play.estimate import estimate_calls

        for part in estimate_calls(job, settings):
            load = Load(part.calls, part.input_tokens, part.calls * _STREAM_REPLY)
            yield job.arm, part.role, load
        return
    if settings.answer.mode == "none":
        return
    case = job.case.load()
    wanted = {probe.id for probe in job.probes}
    instructions = count_tokens(reader_prompt(settings.answer).template)
    prompts = judge_prompts(settings.judge)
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
        judging = judging_load(question.query.text, question.wanted, question.style, prompts)
        for arm, context in contexts.items():
            if arm != job.arm or settings.answer.mode == "harness":
                size = instructions + count_tokens(question.query.text) + context
                yield arm, "reader", Load(1, size, _ANSWER[question.style])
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


def judging_load(
    question: str, wanted: GoldAnswer | Expectation, style: Style, prompts: dict[str, Prompt]
) -> Load:
    name = prompt_name(wanted)
    size = count_tokens(prompts[name].template)
    items = len(wanted.rubric) if isinstance(wanted, GoldAnswer) else 0
    if name == "beam_event":
        # Between a perfect answer, which takes one call per event, and one that matches none.
        calls = items * (items + 1) // 2
        size += 2 * _ANSWER["events"] // items
    else:
        calls = items if name == "beam_rubric" else 1
        reference = wanted.text if name != "beam_rubric" else wanted.text[:120]
        size += count_tokens(question + reference) + _ANSWER[style]
    return Load(calls, calls * size, calls * _VERDICT.get(name, _WORD))


def _table(rows: Sequence[Row], costs: Sequence[float | None]) -> list[str]:
    cells = [["arm", "role", "model", "calls", "tokens in", "out", "cost"]]
    for row, cost in zip(rows, costs, strict=True):
        amounts = [f"{amount:,.0f}" for amount in astuple(row.load)]
        names = [one_line(row.arm, 20), row.role, one_line(row.model.model, 24)]
        cells.append([*names, *amounts, dollars(cost)])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    layout = "".join(f"  {{:{side}{width}}}" for side, width in zip("<<<>>>>", widths, strict=True))
    return [layout.format(*line) for line in cells]
