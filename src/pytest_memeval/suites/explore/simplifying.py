"""Ways to make a timeline plainer. Each takes away one mark, if the fault can do without it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pytest_memeval.cases.case import Ask, Consolidate, Export, Forget, Ingest, Restart, Share
from pytest_memeval.contract import Event, Fact, Query
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.draft import DAY, SECOND
from pytest_memeval.suites.explore.marks import time_marks
from pytest_memeval.suites.explore.suspect import Suspect
from pytest_memeval.suites.explore.timeline import (
    ROOMY,
    Crowd,
    Piece,
    Timeline,
    Told,
    all_told,
    clock_of,
    mended,
    scopes_in,
    times_in,
    told_alone,
    with_scopes,
    with_times,
    with_told,
)
from pytest_memeval.suites.scenarios.probes import scope_of
from pytest_memeval.suites.scenarios.timeline import DEFAULT_SCOPE, START

Simplifier = Callable[[Suspect], Iterator[Suspect]]

_GAPS = (DAY, 60 * SECOND, 100 * DAY)


def _on_timeline(simplify: Callable[[Timeline], Iterator[Timeline]]) -> Simplifier:
    return lambda suspect: (replace(suspect, timeline=new) for new in simplify(suspect.timeline))


def _on_told(change: Callable[[Told], Told | None]) -> Simplifier:
    """All the statements at once, and then one at a time. Crowds stay as they are."""

    def simplify(timeline: Timeline) -> Iterator[Timeline]:
        ids = [told.id for told in told_alone(timeline) if change(told) != told]
        for chosen in (ids, *([id] for id in ids)) if ids else ():
            yield _changed(timeline, chosen, change)

    return _on_timeline(simplify)


def _changed(
    timeline: Timeline, ids: Collection[str], change: Callable[[Told], Told | None]
) -> Timeline:
    return with_told(timeline, lambda told: change(told) if told.id in ids else told)


def _on_facts(change: Callable[[Fact], Fact]) -> Simplifier:
    return _on_told(lambda told: change(told) if isinstance(told, Fact) else told)


def _on_queries(change: Callable[[Query], Query]) -> Simplifier:
    def simplify(timeline: Timeline) -> Iterator[Timeline]:
        yield tuple(Ask(p.id, change(p.query)) if isinstance(p, Ask) else p for p in timeline)

    return _on_timeline(simplify)


def _plain_text(told: Told) -> Told:
    return replace(
        told, text=words.sentence(words.subject_of(told.text), *words.values_in(told.text))
    )


def _plain_voice(told: Told) -> Told:
    return (
        replace(told, role="user", source="chat", speaker=None) if isinstance(told, Event) else told
    )


def _short_names(suspect: Suspect) -> Iterator[Suspect]:
    def shortened(told: Told) -> Told:
        if isinstance(told, Fact):
            key = told.key.removeprefix(words.LONG_KEY)
            told = replace(told, key=key, value=words.shortened(told.value))
        return replace(told, text=words.shortened(told.text))

    value = suspect.value and words.shortened(suspect.value)
    ids = {told.id for told in told_alone(suspect.timeline)}
    yield Suspect(_changed(suspect.timeline, ids, shortened), suspect.cause, value)


def _plain_scopes(timeline: Timeline) -> Iterator[Timeline]:
    scopes = scopes_in(timeline)
    if scopes != [DEFAULT_SCOPE]:
        yield with_scopes(timeline, lambda scope: DEFAULT_SCOPE)
    if not set(scopes) <= set(words.PLAIN_SCOPES):
        yield with_scopes(timeline, lambda scope: words.PLAIN_SCOPES[scopes.index(scope)])
        by_workspace = [words.PLAIN_SCOPES[place] for place in (0, 2, 1)]
        yield with_scopes(timeline, lambda scope: by_workspace[scopes.index(scope)])


def _in_utc(timeline: Timeline) -> Iterator[Timeline]:
    # Times that differ only in their offsets are equal, so the shrinker could not tell.
    if "offsets" in time_marks(timeline):
        yield with_times(timeline, lambda time: time.astimezone(UTC))


def _evenly(timeline: Timeline) -> Iterator[Timeline]:
    """The same order of times, at an even pace."""
    waits = set(time_marks(timeline)) - {"offsets"}
    for gap in _GAPS if len(waits) > 1 else _GAPS[:1]:
        yield _paced(timeline, gap)


def _paced(timeline: Timeline, gap: timedelta) -> Timeline:
    places = {time: place for place, time in enumerate(sorted(set(times_in(timeline))))}

    def paced(time: datetime) -> datetime:
        return (START + places[time] * gap).astimezone(time.tzinfo)

    return with_times(timeline, paced)


def _asked_instead(suspect: Suspect) -> Iterator[Suspect]:
    """A question shows a fault in plainer terms than an export."""
    read = suspect.read
    tellings = suspect.model.everywhere(suspect.value or "")
    if isinstance(read, Export) and tellings:
        text = words.question(tellings[0].subject)
        query = Query(text=text, scope=scope_of(read), now=read.request.now, top_k=ROOMY)
        yield replace(suspect, timeline=(*suspect.timeline[:-1], Ask(read.id, query)))


def _asked_then(timeline: Timeline) -> Iterator[Timeline]:
    """A question about the past, asked at that time instead."""
    if isinstance(last := timeline[-1], Ask) and (then := last.query.as_of):
        earlier = [p for p in timeline[:-1] if (clock_of(p) or then) <= then]
        ask = Ask(last.id, replace(last.query, now=then, as_of=None))
        yield mended([*earlier, ask], timeline)


def _fewer_events(timeline: Timeline) -> Iterator[Timeline]:
    calls = [piece.events for piece in timeline if isinstance(piece, Ingest)]
    for id in dict.fromkeys(event.id for events in calls if events[1:] for event in events):
        yield mended(_changed(timeline, [id], lambda told: None), timeline)
    yield tuple(
        one
        for piece in timeline
        for one in ([Ingest((e,)) for e in piece.events] if isinstance(piece, Ingest) else [piece])
    )


def _own_sessions(timeline: Timeline) -> Iterator[Timeline]:
    calls = [piece.events for piece in timeline if isinstance(piece, Ingest)]
    if all(len(events) == 1 for events in calls):
        ids = [events[0].id for events in calls]
        yield _changed(
            timeline, ids, lambda t: replace(t, session=t.id) if isinstance(t, Event) else t
        )


def _fewer_ids(timeline: Timeline) -> Iterator[Timeline]:
    for place, piece in enumerate(timeline):
        if not isinstance(piece, Forget):
            continue
        ids, alone = piece.request.source_ids, told_alone(timeline[:place])
        if ids is None:
            shorter = [[t.id for t in all_told(timeline[:place]) if t.scope == piece.request.scope]]
        else:
            shorter = [[id for id in ids if id != t.id] for t in alone if t.id in ids]
        for kept in filter(None, shorter):
            forget = Forget(replace(piece.request, source_ids=tuple(kept)))
            yield _with_piece(timeline, place, forget)


def _plainer_grants(timeline: Timeline) -> Iterator[Timeline]:
    """Of the whole scope, or else of fewer ids."""
    for place, piece in enumerate(timeline):
        if isinstance(piece, Share) and (ids := piece.grant.source_ids):
            fewer = (tuple(id for id in ids if id != gone) for gone in ids)
            for kept in (None, *filter(None, fewer)):
                share = Share(replace(piece.grant, source_ids=kept))
                yield mended(_with_piece(timeline, place, share), timeline)


def _smaller_crowds(suspect: Suspect) -> Iterator[Suspect]:
    timeline = suspect.timeline
    for place, piece in enumerate(timeline):
        if not isinstance(piece, Crowd):
            continue
        told = all_told([piece])
        ids, half = [one.id for one in told], len(told) // 2
        at = next((n for n, one in enumerate(told) if (suspect.value or "") in one.text), 0)
        few = (ids[at : at + 1], ids[at : at + 2], ids[max(0, at - 1) : at + 1], ids[-2:])
        for kept in filter(None, (*few, ids[:half], ids[half:])):
            smaller = _changed(timeline, set(ids) - set(kept), lambda told: None)
            if len(kept) <= 2 and isinstance(rest := smaller[place], Crowd):
                smaller = _with_piece(smaller, place, *rest.steps)
            yield replace(suspect, timeline=mended(smaller, timeline))


def _untwinned(timeline: Timeline) -> Iterator[Timeline]:
    alone = told_alone(timeline)
    values = [words.values_in(told.text)[0] for told in alone]
    for told, value in zip(alone, values, strict=True):
        if values.count(value) > 1:
            yield _revalued(timeline, told, value, words.unused_value(values))


def _revalued(timeline: Timeline, told: Told, old: str, new: str) -> Timeline:
    told = replace(told, text=told.text.replace(old, new))
    other = replace(told, value=new) if isinstance(told, Fact) else told
    return _changed(timeline, [told.id], lambda _: other)


def _apart(timeline: Timeline) -> Iterator[Timeline]:
    """Statements on one key or at one time, moved to their own."""
    alone = told_alone(timeline)
    for place, told in enumerate(alone):
        others = [*alone[:place], *alone[place + 1 :]]
        if any(other.time == told.time for other in alone[:place]):
            yield _changed(timeline, [told.id], lambda t: replace(t, time=t.time + SECOND))
        facts = [other for other in others if isinstance(other, Fact)]
        is_linked = any(fact.supersedes == told.id for fact in facts)
        if not isinstance(told, Fact) or told.supersedes or is_linked:
            continue
        if any((fact.scope, fact.key) == (told.scope, told.key) for fact in facts):
            own: dict[Told, Told] = {
                told: replace(told, key=f"{told.key}-{told.id.partition('-')[2]}")
            }
            yield _changed(timeline, [told.id], own.get)


def _in_order(timeline: Timeline) -> Iterator[Timeline]:
    """What was told late, told at its time instead. Maintenance and restarts, put off."""
    for place, piece in enumerate(timeline[:-1]):
        rest = (*timeline[:place], *timeline[place + 1 :])
        if isinstance(piece, Restart | Consolidate):
            if isinstance(piece, Consolidate) and (now := clock_of(timeline[-1])):
                piece = Consolidate(replace(piece.request, now=now))
            if not all(isinstance(p, Restart | Consolidate) for p in timeline[place:-1]):
                yield (*rest[:-1], piece, rest[-1])
        elif (told := told_alone([piece])) and told[0] not in told_alone(timeline[:place]):
            time = told[0].time
            later = (n for n in range(place) if (clock_of(timeline[n]) or time) > time)
            if (first := next(later, None)) is not None:
                yield mended((*rest[:first], piece, *rest[first:]), timeline)


def _with_piece(timeline: Timeline, place: int, *pieces: Piece) -> Timeline:
    return (*timeline[:place], *pieces, *timeline[place + 1 :])


# These keep what the model expects, so all of them can be tried at once.
COSMETIC: tuple[Simplifier, ...] = (
    _on_told(_plain_text),
    _on_told(_plain_voice),
    _on_facts(lambda fact: replace(fact, kind="fact")),
    _short_names,
    _on_queries(lambda query: replace(query, text=words.question(words.subject_of(query.text)))),
    _on_queries(lambda query: replace(query, top_k=ROOMY)),
    _on_timeline(_in_utc),
    _on_timeline(_own_sessions),
    _on_timeline(_plain_scopes),
    _on_timeline(_evenly),
)
STRUCTURAL: tuple[Simplifier, ...] = (
    _smaller_crowds,
    _on_timeline(_fewer_events),
    _on_timeline(_fewer_ids),
    _on_timeline(_plainer_grants),
    _asked_instead,
    _on_queries(lambda query: replace(query, as_of=None)),
    _on_timeline(_asked_then),
    _on_facts(
        lambda fact: replace(fact, expires=None, kind="core" if fact.kind == "core" else "fact")
    ),
    _on_facts(lambda fact: replace(fact, supersedes=None)),
    _on_timeline(_untwinned),
    _on_timeline(_apart),
    _on_timeline(_in_order),
)
