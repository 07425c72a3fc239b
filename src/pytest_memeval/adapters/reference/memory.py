"""One remembered statement, and how statements bear on each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from pytest_memeval.adapters.reference import english
from pytest_memeval.adapters.reference.english import Sense
from pytest_memeval.contract import Event, Fact

_MOST_HOPS = 3


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class Memory:
    origin: Event | Fact
    text: str
    sense: Sense
    # Who said it, unless that was the user.
    voice: str = ""
    expires: datetime | None = None

    @property
    def time(self) -> datetime:
        return self.origin.time

    @property
    def is_assistants(self) -> bool:
        return isinstance(self.origin, Event) and self.origin.role == "assistant"


def memories_of(told: Event | Fact) -> list[Memory]:
    """A fact is kept whole, and an event sentence by sentence. Questions tell nothing."""
    if isinstance(told, Fact):
        text = told.text if told.value in told.text else f"{told.text} ({told.value})"
        sense = _with_terms(english.sense_of(text), told.key)
        return [Memory(origin=told, text=text, sense=sense, expires=told.expires)]
    labels = [
        told.source if told.source != "chat" else "",
        told.role if told.role != "user" else "",
    ]
    voice = ", ".join(filter(None, [*labels, told.speaker]))
    return [
        Memory(
            origin=told,
            text=f"{voice}: {sentence}" if voice else sentence,
            sense=_with_terms(english.sense_of(sentence), voice),
            voice=voice,
            expires=english.end_of(sentence, told.time),
        )
        for sentence in english.sentences(told.text)
        if not english.is_question(sentence)
    ]


def replaced_by(new: Memory, memories: Sequence[Memory]) -> set[Memory]:
    """Facts replace only what they name. An event replaces what it says has changed.

    Neither reaches into another scope.
    """
    scope = new.origin.scope
    if isinstance(new.origin, Fact):
        named = (old for old in memories if old.origin.id == new.origin.supersedes)
        return {old for old in named if old.origin.scope == scope}
    candidates = [old for old in memories if _may_update(new, old) and old.origin.scope == scope]
    updated = {old for old in candidates if _updates(new, old)}
    # A note that repeats a replaced statement goes with it.
    traces = [
        (gone, old.sense.topic) for old in updated if (gone := old.sense.values - new.sense.values)
    ]
    return updated | {
        note
        for gone, topic in traces
        for note in candidates
        if gone <= note.sense.values and topic <= note.sense.topic
    }


def claim_of(memory: Memory) -> object:
    """What it makes a claim on: a fact's key, or the topic of a named speaker's sentence."""
    if isinstance(memory.origin, Fact):
        return memory.origin.key
    return _own_topic(memory) if memory.origin.speaker else None


def disagree(one: Memory, other: Memory) -> bool:
    """For two claims on one thing."""
    if isinstance(one.origin, Fact) and isinstance(other.origin, Fact):
        return one.origin.value != other.origin.value
    return one.voice != other.voice and one.sense.values != other.sense.values


def matching(question: Sense, memories: Sequence[Memory]) -> list[Memory]:
    """Those that have every term of the question, and are about the person that it is about."""
    found = [m for m in memories if question.terms <= m.sense.terms and _is_about(question, m)]
    return found if question.terms else []


def chains(question: Sense, memories: Sequence[Memory]) -> Iterator[list[Memory]]:
    """Memories that are linked by names, and have every term of the question between them."""
    partial = [m for m in memories if question.terms & m.sense.terms]

    @cache
    def naming(names: frozenset[str]) -> list[Memory]:
        return [m for m in partial if names & m.sense.terms]

    @cache
    def endings(names: frozenset[str], wanted: frozenset[str], hops: int) -> list[list[Memory]]:
        if not wanted or not hops:
            return [] if wanted else [[]]
        return [
            [m, *rest]
            for m in naming(names)
            if (wanted & m.sense.terms if hops > 1 else wanted <= m.sense.terms)
            for rest in endings(m.sense.values, wanted - m.sense.terms, hops - 1)
        ]

    for start in partial:
        if start.sense.first_person and _is_about(question, start):
            wanted = question.terms - start.sense.terms
            yield from ([start, *r] for r in endings(start.sense.values, wanted, _MOST_HOPS - 1))


def _is_about(question: Sense, memory: Memory) -> bool:
    return not question.first_person or memory.sense.others <= question.terms


def _may_update(new: Memory, old: Memory) -> bool:
    return (
        isinstance(old.origin, Event)
        and new.sense.announces_change
        and old.origin is not new.origin
        and (old.voice, old.sense.others) == (new.voice, new.sense.others)
    )


def _updates(new: Memory, old: Memory) -> bool:
    topic = _own_topic(old) - old.sense.others
    names_it = bool(old.sense.values) and old.sense.values <= new.sense.values
    return bool(topic) and (
        topic <= new.sense.topic or (names_it and bool(topic & new.sense.topic))
    )


def _own_topic(memory: Memory) -> frozenset[str]:
    return memory.sense.topic - english.sense_of(memory.voice).terms


def _with_terms(sense: Sense, more: str) -> Sense:
    return replace(sense, terms=sense.terms | english.sense_of(more).terms) if more else sense
