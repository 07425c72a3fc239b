"""A timeline is a row of ordinary steps. These are the ways to read and rewrite one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pytest_memeval.cases.case import (
    Ask,
    Consolidate,
    Export,
    Forget,
    Ingest,
    Revoke,
    Share,
    Step,
    Write,
)
from pytest_memeval.contract import Event, Fact, Grant, Query, Request, Scope
from pytest_memeval.suites.scenarios.script import told_in

# More than a timeline without a crowd can hold on one subject, so that ranking does not matter.
ROOMY = 64

Told = Event | Fact
Read = Ask | Export


@dataclass(frozen=True, slots=True)
class Crowd:
    """Many like statements, which are shown and shrunk as one step."""

    steps: tuple[Step, ...]


Piece = Step | Crowd
Timeline = tuple[Piece, ...]


def steps_in(timeline: Iterable[Piece]) -> Iterator[Step]:
    for piece in timeline:
        yield from piece.steps if isinstance(piece, Crowd) else (piece,)


def all_told(timeline: Iterable[Piece]) -> list[Told]:
    return [told for step in steps_in(timeline) for told in told_in(step)]


def told_alone(timeline: Iterable[Piece]) -> list[Told]:
    """What is told outside the crowds, each once."""
    steps = (piece for piece in timeline if not isinstance(piece, Crowd))
    return list({told.id: told for told in all_told(steps)}.values())


def scopes_in(timeline: Iterable[Piece]) -> list[Scope]:
    found: list[Scope] = []
    for piece in timeline:
        found += [told.scope for told in _first_told(piece)]
        found += [asked.scope] if (asked := _argument(piece)) else []
        found += [grant.owner, grant.reader] if (grant := grant_in(piece)) else []
    return list(dict.fromkeys(found))


def times_in(timeline: Iterable[Piece]) -> list[datetime]:
    """Every time that it names. A crowd counts as at its start."""
    found: list[datetime | None] = []
    for piece in timeline:
        for told in _first_told(piece):
            found += [told.time, told.expires if isinstance(told, Fact) else None]
        if asked := _argument(piece):
            found += [asked.now, asked.as_of if isinstance(asked, Query) else None]
        found += [grant.time] if (grant := grant_in(piece)) else []
    return list(filter(None, found))


def clock_of(piece: Piece) -> datetime | None:
    if asked := _argument(piece):
        return asked.now
    if grant := grant_in(piece):
        return grant.time
    last = piece.steps[-1] if isinstance(piece, Crowd) else piece
    return max((told.time for told in told_in(last)), default=None)


def grant_in(piece: Piece) -> Grant | None:
    return piece.grant if isinstance(piece, Share | Revoke) else None


def _first_told(piece: Piece) -> Sequence[Told]:
    return told_in(piece.steps[0])[:1] if isinstance(piece, Crowd) else told_in(piece)


def _argument(piece: Piece) -> Query | Request | None:
    if isinstance(piece, Ask):
        return piece.query
    return piece.request if isinstance(piece, Export | Forget | Consolidate) else None


def with_told(timeline: Iterable[Piece], change: Callable[[Told], Told | None]) -> Timeline:
    """`change` gives what to tell in place of each statement, or None to leave it out."""
    pieces: list[Piece] = []
    for piece in timeline:
        if isinstance(piece, Crowd):
            steps = tuple(steps_in(with_told(piece.steps, change)))
            pieces += [Crowd(steps)] if steps else []
        elif isinstance(piece, Write | Ingest):
            kept = [new for told in told_in(piece) if (new := change(told))]
            if [*map(id, kept)] == [*map(id, told_in(piece))]:
                pieces.append(piece)
                continue
            events = tuple(told for told in kept if isinstance(told, Event))
            pieces += [Write(told) for told in kept if isinstance(told, Fact)]
            pieces += [Ingest(events)] if events else []
        else:
            pieces.append(piece)
    return tuple(pieces)


def with_scopes(timeline: Iterable[Piece], change: Callable[[Scope], Scope]) -> Timeline:
    def changed(piece: Piece) -> Piece:
        match piece:
            case Ask():
                return replace(piece, query=replace(piece.query, scope=change(piece.query.scope)))
            case Export() | Forget() | Consolidate():
                request = replace(piece.request, scope=change(piece.request.scope))
                return replace(piece, request=request)
            case Share(grant) | Revoke(grant):
                grant = replace(grant, owner=change(grant.owner), reader=change(grant.reader))
                return replace(piece, grant=grant)
        return with_told([piece], lambda told: replace(told, scope=change(told.scope)))[0]

    pieces = map(changed, timeline)
    return tuple(p for p in pieces if not ((grant := grant_in(p)) and grant.owner == grant.reader))


def with_times(timeline: Iterable[Piece], change: Callable[[datetime], datetime]) -> Timeline:
    def moved(told: Told, time: datetime) -> Told:
        if isinstance(told, Fact) and told.expires:
            return replace(told, time=time, expires=change(told.expires))
        return replace(told, time=time)

    def changed(piece: Piece) -> Piece:
        match piece:
            case Ask():
                query = piece.query
                as_of = query.as_of and change(query.as_of)
                return replace(piece, query=replace(query, now=change(query.now), as_of=as_of))
            case Export() | Forget() | Consolidate():
                return replace(piece, request=replace(piece.request, now=change(piece.request.now)))
            case Share(grant) | Revoke(grant):
                return replace(piece, grant=replace(grant, time=change(grant.time)))
            case Crowd():
                start = all_told(piece.steps[:1])[0].time
                if (new := change(start)) == start:
                    return piece
                return with_told([piece], lambda told: moved(told, new + (told.time - start)))[0]
        return with_told([piece], lambda told: moved(told, change(told.time)))[0]

    return tuple(map(changed, timeline))


def mended(timeline: Sequence[Piece], whole: Sequence[Piece]) -> Timeline:
    """A part of `whole` that names only what it has told. Chains close over what is gone."""
    replaces = {told.id: told.supersedes for told in all_told(whole) if isinstance(told, Fact)}
    links: dict[str, str | None] = {}

    def linked(told: Told) -> Told:
        if told.id not in links:
            target = told.supersedes if isinstance(told, Fact) else None
            while target and target not in links:
                target = replaces.get(target)
            links[told.id] = target
        if isinstance(told, Fact) and told.supersedes != links[told.id]:
            return replace(told, supersedes=links[told.id])
        return told

    pieces: list[Piece] = []
    granted: dict[str, Grant] = {}
    for piece in timeline:
        if isinstance(piece, Share):
            named = piece.grant.source_ids and tuple(
                i for i in piece.grant.source_ids if i in links
            )
            if named != ():
                granted[piece.grant.id] = replace(piece.grant, source_ids=named)
                pieces.append(Share(granted[piece.grant.id]))
        elif isinstance(piece, Revoke):
            if grant := granted.get(piece.grant.id):
                pieces.append(Revoke(replace(grant, time=piece.grant.time)))
        elif not isinstance(piece, Forget) or piece.request.source_ids is None:
            pieces += with_told([piece], linked)
        elif ids := tuple(id for id in piece.request.source_ids if id in links):
            pieces.append(Forget(replace(piece.request, source_ids=ids)))
    return tuple(pieces)


def is_sound(timeline: Sequence[Piece]) -> bool:
    """Whether the model can judge it: time does not run backwards, nor against a correction."""
    times: dict[str, datetime] = {}
    latest: datetime | None = None
    for step in steps_in(timeline):
        for told in told_in(step):
            times[told.id] = told.time
            if isinstance(told, Fact) and (
                times.get(told.supersedes or "", told.time) > told.time
                or (told.expires and told.expires <= told.time)
            ):
                return False
        if clock := clock_of(step):
            if latest and clock < latest and not told_in(step):
                return False
            latest = max(latest or clock, clock)
    return True
