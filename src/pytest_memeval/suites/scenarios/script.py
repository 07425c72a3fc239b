"""A script is a case whose noise has not been written yet. It is quick to make and to hash."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count

from pytest_memeval.cases.case import Ingest, Step, Together, Write
from pytest_memeval.contract import Event, Fact, Scope
from pytest_memeval.suites.scenarios.templates import Draw
from pytest_memeval.text import count_tokens

SESSION_EVENTS = 40


@dataclass(frozen=True, kw_only=True, slots=True)
class Noise:
    """At least this many items and tokens of unrelated talk, between two times."""

    items: int
    tokens: int = 0
    scope: Scope
    start: datetime
    end: datetime
    # The session to go on with. Padding has None, and starts sessions of its own.
    session: str | None = None
    near: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class NewCall:
    """Events after this do not share a call to `ingest` with those before."""


Beat = Event | Noise | NewCall | Step


def steps_of(beats: Iterable[Beat]) -> list[Step]:
    """Events in a row, of one session and scope, become one Ingest. Noise is left out."""
    steps: list[Step] = []
    call: dict[str, Event] = {}
    for beat in (*beats, NewCall()):
        if isinstance(beat, Noise):
            continue
        if call and not (isinstance(beat, Event) and _joins(beat, call)):
            steps.append(Ingest(tuple(call.values())))
            call = {}
        if isinstance(beat, Event):
            call[beat.id] = beat
        elif not isinstance(beat, NewCall):
            steps.append(beat)
    return steps


def told_in(step: Step) -> tuple[Event | Fact, ...]:
    """The events and facts of a step."""
    match step:
        case Ingest():
            return step.events
        case Write():
            return (step.fact,)
        case Together():
            return tuple(told for inner in step.steps for told in told_in(inner))
    return ()


def full_text(told: Event | Fact) -> str:
    """All the words of an event or fact that an engine may give back."""
    extra = told.speaker if isinstance(told, Event) else told.value
    return f"{extra}: {told.text}" if extra and extra not in told.text else told.text


def with_noise(beats: Iterable[Beat], draw: Draw, track: str, ids: set[str]) -> Iterator[Beat]:
    """`beats` with their noise written out, under ids that are not in `ids`."""
    free_ids = (name for number in count(1) if (name := f"noise-{number}") not in ids)
    for beat in beats:
        if not isinstance(beat, Noise):
            yield beat
            continue
        texts = _texts(beat, draw)
        seconds = (beat.end - beat.start).total_seconds()
        session = ""
        for number, text in enumerate(texts):
            id = next(free_ids)
            time = beat.start + timedelta(seconds=seconds * (number + 1) // (len(texts) + 1))
            if track == "scripted":
                key = id.replace("noise-", "note_")
                yield Write(
                    Fact(id=id, key=key, value=text, text=text, time=time, scope=beat.scope)
                )
                continue
            if number % SESSION_EVENTS == 0:
                session = id if beat.session is None else beat.session
            yield Event(id=id, text=text, time=time, scope=beat.scope, session=session)
            if number == 2 and beat.session is None:
                yield Event(
                    id=next(free_ids),
                    text=draw.fill("$reply"),
                    time=time,
                    scope=beat.scope,
                    session=session,
                    role="assistant",
                )


def _texts(noise: Noise, draw: Draw) -> list[str]:
    texts: list[str] = []
    tokens = 0
    while len(texts) < noise.items or tokens < noise.tokens:
        texts.append(draw.fill("$noise"))
        tokens += count_tokens(texts[-1])
    middle = len(texts) // 2
    return [*texts[:middle], *noise.near, *texts[middle:]]


def _joins(event: Event, call: dict[str, Event]) -> bool:
    first = next(iter(call.values()))
    return (event.session, event.scope) == (first.session, first.scope) and event.id not in call
