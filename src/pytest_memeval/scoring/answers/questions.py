"""A case's questions as a reader meets them, and what each control arm gives it to read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_memeval.cases.case import Ask, Case, Forget, Ingest, Probe, Step, Together, Write
from pytest_memeval.cases.gold import Gold, GoldAnswer
from pytest_memeval.contract import Event, Evidence, Fact, Query, Scope
from pytest_memeval.models.prompt_texts import Style
from pytest_memeval.models.settings import Control
from pytest_memeval.scoring.words import holds_any
from pytest_memeval.suites.scenarios.checks import Check, Checks
from pytest_memeval.suites.scenarios.scoring.answers import Expectation, checks_on_answers


@dataclass(frozen=True, slots=True)
class Question:
    # The id of the Ask.
    read: str
    query: Query
    wanted: GoldAnswer | Expectation
    # The events that hold the answer, or in a scenario those that the probe rests on.
    gold_ids: Sequence[str]
    # What the scope was told, of which the first `heard` came before the question. All the
    # questions of a scope share one list.
    told: Sequence[Evidence]
    heard: int

    @property
    def style(self) -> Style:
        if isinstance(self.wanted, Expectation):
            return "named"
        if self.wanted.benchmark == "beam":
            return "events" if self.wanted.question_type == "event_ordering" else "full"
        return "phrase" if self.wanted.benchmark in ("locomo", "custom") else "brief"

    @property
    def transcript(self) -> Sequence[Evidence]:
        return self.told[: self.heard]

    def context(self, control: Control) -> Sequence[Evidence] | None:
        """What the control reads, or None if the question has no gold evidence to give it."""
        if control == "no_context":
            return ()
        if control == "full_transcript":
            return self.transcript
        ids = set(self.gold_ids)
        if isinstance(self.wanted, Expectation):
            check = self.wanted.check
            values = (*check.present, *check.answer)
            return [
                item
                for item in (self.transcript if values else ())
                if holds_any(item.text, values)
                or (item.source_ids[0] in ids and not holds_any(item.text, check.values))
            ]
        gold = [item for item in self.transcript if item.source_ids[0] in ids]
        return gold if gold or self.wanted.unanswerable else None


def questions_of(case: Case, probes: Sequence[Probe]) -> dict[str, list[Question]]:
    """Probe id -> its questions, for the probes that can be judged on answers.

    A scenario's probe may have a second question, so that always declining passes nothing.
    """
    asked = _asks(case)
    questions = defaultdict(list)
    for probe in probes:
        for read, basis in _wanted(probe).items():
            if read in asked:
                query, told, heard = asked[read]
                wanted = Expectation(basis, query.text) if isinstance(basis, Check) else basis
                question = Question(read, query, wanted, _gold_ids(probe), told, heard)
                questions[probe.ref.id].append(question)
    return dict(questions)


def _asks(case: Case) -> dict[str, tuple[Query, list[Evidence], int]]:
    told: dict[Scope, list[Evidence]] = defaultdict(list)
    asks = {}
    for step in _flat(case):
        match step:
            case Ingest():
                for event in step.events:
                    told[event.scope].append(_as_told(event))
            case Write():
                told[step.fact.scope].append(_as_told(step.fact))
            case Forget():
                scope, ids = step.request.scope, step.request.source_ids
                told[scope] = [
                    item for item in told[scope] if not (ids is None or item.source_ids[0] in ids)
                ]
            case Ask():
                items = told[step.query.scope]
                asks[step.id] = step.query, items, len(items)
    return asks


def _wanted(probe: Probe) -> Mapping[str, GoldAnswer | Check]:
    if isinstance(probe.expect, Checks):
        return {check.read: check for check in checks_on_answers(probe.expect)}
    if isinstance(probe.expect, Gold) and probe.expect.answer:
        return {probe.reads[0]: probe.expect.answer}
    return {}


def _gold_ids(probe: Probe) -> Sequence[str]:
    if isinstance(probe.expect, Checks):
        return probe.expect.rests_on
    return probe.expect.event_ids if isinstance(probe.expect, Gold) else ()


def _flat(case: Case) -> Iterator[Step]:
    for step in case.steps:
        yield from step.steps if isinstance(step, Together) else (step,)


def _as_told(told: Event | Fact) -> Evidence:
    speaker = told.speaker or told.role if isinstance(told, Event) else None
    text = f"{speaker}: {told.text}" if speaker else told.text
    return Evidence(text, source_ids=(told.id,), time=told.time)
