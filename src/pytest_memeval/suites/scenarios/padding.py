"""What is added to a scenario's own steps: padding, and exports for diagnosis."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from pytest_memeval.cases.case import (
    Ask,
    Consolidate,
    Export,
    Forget,
    Restart,
    Revoke,
    Share,
    Together,
    Write,
)
from pytest_memeval.contract import Event, Fact, Request, Scope
from pytest_memeval.suites.scenarios.probes import scope_of
from pytest_memeval.suites.scenarios.script import Beat, Noise, told_in

# A padded case holds this many times top-k, and this many times the budget.
FACTOR = 4
_NEAR_MISSES_INGESTED = 3


def padded(
    beats: Sequence[Beat],
    *,
    hidden: Collection[str],
    top_k: int,
    budget: int,
    near: Callable[[], tuple[str, ...]],
    extra: int,
) -> list[Beat]:
    """Noise on both sides of the statements, so that neither the oldest nor the newest items
    of a scope answer a question. `hidden` has the ids of the asks that are to be padded."""
    asks = [beat for beat in beats if isinstance(beat, Ask)]
    scopes = list(dict.fromkeys(ask.query.scope for ask in asks if ask.id in hidden))
    main = scopes[0] if scopes else asks[0].query.scope if asks else None
    if main is None:
        return list(beats)

    def block(scope: Scope, start: datetime, end: datetime) -> Noise:
        return Noise(items=top_k, tokens=budget, scope=scope, start=start, end=end, near=near())

    body = list(_with_blocks_before_asks(beats, hidden, block))
    times = [told.time for beat in beats for told in _told(beat)]
    end = min([*times, asks[0].query.now]) - timedelta(hours=1)
    leads = [block(scope, end - timedelta(hours=1), end) for scope in scopes or [main]]
    early = [*leads[1:], *body[: body.index(asks[0])]]
    blocks = max(1, FACTOR - sum(isinstance(b, Noise) and b.tokens > 0 for b in early))
    leads[0] = replace(leads[0], items=blocks * top_k, tokens=blocks * budget)
    return _enlarged([*leads, *body], extra) if extra else [*leads, *body]


def filler_of(
    beats: Sequence[Beat], filled: Sequence[Beat], floods: Sequence[Event], sought: Collection[str]
) -> frozenset[str]:
    """The ids of the noise, and of floods that no probe looks for.

    The first near misses are left out: an extractor that takes one for the real thing is at fault.
    """
    own = {beat.id for beat in beats if isinstance(beat, Event)}
    near = {text for beat in beats if isinstance(beat, Noise) for text in beat.near}
    added = [beat for beat in filled if isinstance(beat, Event) and beat.id not in own]
    kept = [event.id for event in added if event.text in near][:_NEAR_MISSES_INGESTED]
    noise = (event.id for event in added if event.id not in kept)
    words = {word for value in sought for word in re.findall(r"\w+", value.casefold())}
    unsought = (e.id for e in floods if words.isdisjoint(re.findall(r"\w+", e.text.casefold())))
    return frozenset([*noise, *unsought])


def with_exports(beats: Sequence[Beat]) -> Iterator[Beat]:
    """Exports that tell a value that was never stored from one that was lost, or not found."""
    return _exports_after_reads(list(_exports_before_changes(beats)))


def _exports_before_changes(beats: Sequence[Beat]) -> Iterator[Beat]:
    """Before each step that could lose something, of each scope that has news and is asked."""
    asked = {beat.query.scope for beat in beats if isinstance(beat, Ask)}
    news: dict[Scope, Event | Fact] = {}
    exports = count(1)
    for beat in beats:
        if isinstance(beat, Ask | Export):
            news.pop(scope_of(beat), None)
        elif isinstance(beat, Consolidate | Forget | Restart | Revoke):
            for scope, last in news.items():
                yield Export(f"stock {next(exports)} export", Request(scope=scope, now=last.time))
            news = {}
        for told in _told(beat):
            if told.scope in asked and told.time >= news.get(told.scope, told).time:
                news[told.scope] = told
        yield beat


def _exports_after_reads(beats: Sequence[Beat]) -> Iterator[Beat]:
    """After each run of reads, an export of each scope that was asked and not exported."""
    asked: dict[Scope, Ask] = {}
    exported: set[Scope] = set()
    for beat in (*beats, None):
        if isinstance(beat, Ask):
            asked[beat.query.scope] = beat
        elif isinstance(beat, Export):
            exported.add(beat.request.scope)
        else:
            for scope, ask in asked.items():
                if scope not in exported:
                    yield Export(f"{ask.id} export", Request(scope=scope, now=ask.query.now))
            asked, exported = {}, set()
        if beat is not None:
            yield beat


def _with_blocks_before_asks(
    beats: Sequence[Beat],
    hidden: Collection[str],
    block: Callable[[Scope, datetime, datetime], Noise],
) -> Iterator[Beat]:
    exposed: set[Scope] = set()
    readers: dict[Scope, list[Scope]] = {}
    clock: datetime | None = None
    for beat in beats:
        if isinstance(beat, Ask) and beat.id in hidden and beat.query.scope in exposed:
            exposed.remove(beat.query.scope)
            now = beat.query.now
            start = min(clock or now, now)
            yield block(beat.query.scope, start, min(now, start + timedelta(minutes=30)))
        if isinstance(beat, Share):
            readers.setdefault(beat.grant.owner, []).append(beat.grant.reader)
            exposed.add(beat.grant.reader)
        for told in _told(beat):
            exposed.update([told.scope, *readers.get(told.scope, ())])
        times = [*(told.time for told in _told(beat)), *_time_of(beat), *([clock] if clock else [])]
        clock = max(times, default=None)
        yield beat


def _enlarged(beats: list[Beat], extra: int) -> list[Beat]:
    """Half of the extra noise goes first, over a year, and half after the last statement."""
    blocks = [(place, beat) for place, beat in enumerate(beats) if isinstance(beat, Noise)]
    for (place, noise), days in ((blocks[0], 365), (blocks[-1], 0)):
        start = noise.start - timedelta(days=days)
        beats[place] = replace(noise, items=noise.items + extra // 2, start=start)
    return beats


def _told(beat: Beat) -> tuple[Event | Fact, ...]:
    if isinstance(beat, Event):
        return (beat,)
    return told_in(beat) if isinstance(beat, Write | Together) else ()


def _time_of(beat: Beat) -> list[datetime]:
    if isinstance(beat, Noise):
        return [beat.end]
    if isinstance(beat, Ask):
        return [beat.query.now]
    if isinstance(beat, Share | Revoke):
        return [beat.grant.time]
    request = getattr(beat, "request", None)
    return [request.now] if request else []
