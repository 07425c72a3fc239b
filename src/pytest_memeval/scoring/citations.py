"""What a reply cites, and the ranking of units that follows from it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_memeval.cases.case import Case, Ingest
from pytest_memeval.contract import Event, Evidence, Scope
from pytest_memeval.scoring.attribution import TextTracer

# With no source ids, at least this share of a reply's items must be copies of what was told.
# Below it the engine rewrites, and the items that cannot be traced may well hold the gold.
SOUND_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Citations:
    # For each item, the ids of the events that it came from.
    items: Sequence[Sequence[str]]
    # `source_ids`, `text`, or None if neither can be trusted.
    basis: str | None
    # Whether an item gave only ids that the engine was never given.
    foreign: bool = False
    # The places of the items that say that they are history.
    former: frozenset[int] = frozenset()

    def ranking(self, units: Mapping[str, str], depth: int | None = None) -> list[Hashable]:
        """The distinct units cited, in order. What belongs to no unit still takes a rank."""
        ranked: dict[Hashable, None] = {}
        for place, events in enumerate(self.items):
            if not events:
                ranked[place] = None
            for event in events:
                ranked[units.get(event) or (event,)] = None
            if depth is not None and len(ranked) >= depth:
                break
        return list(ranked)[:depth]

    def events(self) -> Iterator[str | None]:
        """The distinct events cited, in order, with None for an item that cites nothing."""
        seen: set[str] = set()
        for events in self.items:
            if not events:
                yield None
            yield from (event for event in dict.fromkeys(events) if event not in seen)
            seen.update(events)


class Citer:
    """Finds the citations of one case's replies. It reads the events only if ids are missing."""

    def __init__(self, case: Case, gives_ids: bool) -> None:
        self._case = case
        self._gives_ids = gives_ids
        self._tracer: tuple[Scope, TextTracer] | None = None

    def cite(self, evidence: Sequence[Evidence], scope: Scope) -> Citations:
        items: list[Sequence[str]] = []
        by_id = by_text = 0
        foreign = False
        for item in evidence:
            ids: Sequence[str] | None = [name for name in item.source_ids if name[:1] != "?"]
            if ids:
                by_id += 1
            else:
                foreign = foreign or bool(item.source_ids)
                ids = self._tracer_for(scope).trace(item)
                by_text += ids is not None
            items.append(ids or ())
        if not by_id and by_text < SOUND_SHARE * len(evidence):
            return Citations(items, None, foreign)
        uses_text = by_text or not (by_id or self._gives_ids)
        former = frozenset([n for n, item in enumerate(evidence) if item.current is False])
        return Citations(items, "text" if uses_text else "source_ids", foreign, former)

    def _tracer_for(self, scope: Scope) -> TextTracer:
        if self._tracer is None or self._tracer[0] != scope:
            self._tracer = scope, TextTracer(self._events[scope])
        return self._tracer[1]

    @cached_property
    def _events(self) -> dict[Scope, list[Event]]:
        events: dict[Scope, list[Event]] = defaultdict(list)
        for step in self._case.steps:
            if isinstance(step, Ingest):
                for event in step.events:
                    events[event.scope].append(event)
        return events
