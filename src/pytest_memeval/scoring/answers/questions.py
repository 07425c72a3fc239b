"""A case's questions as a reader meets them, and what each control arm gives it to read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from pytest_memeval.cases.case import (
    Ask,
    Case,
    Forget,
    Ingest,
    Probe,
    Revoke,
    Share,
    Write,
    one_by_one,
)
from pytest_memeval.contract import Event, Evidence, Fact, Grant, Query, Scope
from pytest_memeval.scoring.answers.wanted import AnswerScorer, Wanted
from pytest_memeval.settings.models import Control


@dataclass(frozen=True, slots=True)
class Question:
    # The id of the Ask.
    read: str
    query: Query
    wanted: Wanted
    # The events that hold the answer, or in a scenario those that the probe rests on.
    gold_ids: Sequence[str]
    # What the scope was told or granted, of which the first `heard` came before the question.
    # Without grants, all the questions of a scope share one list.
    told: Sequence[Evidence]
    heard: int

    @property
    def transcript(self) -> Sequence[Evidence]:
        return self.told[: self.heard]

    def context(self, control: Control) -> Sequence[Evidence] | None:
        """What the control reads, or None if the question has no gold evidence to give it."""
        if control == "no_context":
            return ()
        if control == "full_transcript":
            return self.transcript
        return self.wanted.gold_evidence(self.transcript, set(self.gold_ids))


def questions_of(case: Case, probes: Sequence[Probe]) -> dict[str, list[Question]]:
    """Probe id -> its questions, for the probes that can be judged on answers.

    A scenario's probe may have a second question, so that always declining passes nothing.
    """
    scorer = case.scorer
    if not isinstance(scorer, AnswerScorer):
        return {}
    asked = _asks(case)
    queries = {read: query for read, (query, _, _) in asked.items()}
    questions = defaultdict(list)
    for probe in probes:
        for read, wanted in scorer.wanted(probe, queries).items():
            query, told, heard = asked[read]
            question = Question(read, query, wanted, scorer.gold_ids(probe), told, heard)
            questions[probe.ref.id].append(question)
    return dict(questions)


def _asks(case: Case) -> dict[str, tuple[Query, list[Evidence], int]]:
    told: dict[Scope, list[Evidence]] = defaultdict(list)
    grants: dict[str, Grant] = {}
    asks = {}
    for step in one_by_one(case.steps):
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
            case Share():
                grants[step.grant.id] = step.grant
            case Revoke():
                grants.pop(step.grant.id, None)
            case Ask():
                items = told[step.query.scope]
                given = (grant for grant in grants.values() if grant.reader == step.query.scope)
                shared = [
                    item
                    for grant in given
                    for item in told[grant.owner]
                    if grant.source_ids is None or item.source_ids[0] in grant.source_ids
                ]
                if shared:
                    items = sorted(dict.fromkeys([*items, *shared]), key=attrgetter("time"))
                asks[step.id] = step.query, items, len(items)
    return asks


def _as_told(told: Event | Fact) -> Evidence:
    speaker = told.speaker or told.role if isinstance(told, Event) else None
    text = f"{speaker}: {told.text}" if speaker else told.text
    return Evidence(text, source_ids=(told.id,), time=told.time)
