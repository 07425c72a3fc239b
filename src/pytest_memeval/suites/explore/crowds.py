"""Hundreds of statements at once, for engines that have a hidden window or cap."""

from dataclasses import replace

from pytest_memeval.cases.case import Forget, Ingest, Step, Write
from pytest_memeval.contract import Event, Fact, Query
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.draft import HOUR, SECOND, Draft
from pytest_memeval.suites.explore.timeline import Crowd, Told, all_told

_FILLER_SIZES = (130, 270, 530)
_DEAD_SIZES = (40, 130, 270)
_BATCHES = (1, 40, 1000)


def add_filler(draft: Draft) -> None:
    """All that was told so far becomes old. Later operations still aim at it."""
    scope, size = draft.recent(draft.told).scope, draft.random.choice(_FILLER_SIZES)
    texts = [words.sentence(words.FILLER, draft.new_value(plain=True)) for _ in range(size)]
    crowd = _crowd(draft, replace(draft.told[0], scope=scope), texts)
    _add(draft, crowd)
    question = words.question(words.FILLER)
    draft.ask(Query(text=question, scope=scope, now=draft.clock, top_k=size + 10))
    if draft.chance("forget", 0.2):
        draft.pieces.append(Forget(draft.request(scope, [told.id for told in all_told([crowd])])))


def add_dead(draft: Draft) -> None:
    """Statements that match a question better than its answer does, and may not be served."""
    scope, subject = draft.random.choice(draft.scopes), draft.random.choice(draft.subjects)
    live = words.sentence(subject, draft.new_value())
    draft.tell(live, scope, draft.clock, draft.new_id(subject))
    before = draft.clock + 10 * SECOND
    draft.clock += HOUR
    others = [other for other in draft.scopes if other != scope]
    ways = ["forget", "as_of", *(["scopes"] * bool(others))]
    ways += [] if draft.is_chat else ["correct", "expiry"]
    if not (ways := [way for way in ways if way in draft.enabled]):
        return
    way, question = draft.random.choice(ways), words.question(subject)
    texts = [
        f"{question} {words.sentence(subject, draft.new_value(plain=True))}"
        for _ in range(draft.random.choice(_DEAD_SIZES))
    ]
    like = replace(draft.told[-1], scope=others[0] if way == "scopes" else scope)
    crowd = _crowd(draft, like, texts, way)
    _add(draft, crowd)
    if way == "forget":
        draft.pieces.append(Forget(draft.request(scope, [told.id for told in all_told([crowd])])))
    as_of = before if way == "as_of" else None
    for top_k in (5, 20):
        draft.ask(Query(text=question, scope=scope, now=draft.clock, as_of=as_of, top_k=top_k))


def _add(draft: Draft, crowd: Crowd) -> None:
    draft.pieces.append(crowd)
    draft.clock += 2 * HOUR


def _crowd(draft: Draft, like: Told, texts: list[str], way: str = "") -> Crowd:
    start, name = draft.clock + SECOND, draft.new_id("crowd")
    steps: list[Step] = []
    size = draft.random.choice(_BATCHES) if "batch" in draft.enabled else 1
    for place, text in enumerate(texts):
        id, time = f"{name}-{place}", start + place * SECOND
        if isinstance(like, Fact):
            is_chained = way == "correct"
            fact = Fact(
                id=id,
                key=name if is_chained else id,
                value=words.values_in(text)[0],
                text=text,
                time=time,
                scope=like.scope,
                supersedes=f"{name}-{place - 1}" if is_chained and place else None,
                expires=start + HOUR if way == "expiry" else None,
            )
            steps.append(Write(fact))
            continue
        event = Event(
            id=id, text=text, time=time, scope=like.scope, session=f"{name}/{place // size}"
        )
        call = steps.pop() if place % size else Ingest(())
        assert isinstance(call, Ingest)
        steps.append(Ingest((*call.events, event)))
    return Crowd(tuple(steps))
