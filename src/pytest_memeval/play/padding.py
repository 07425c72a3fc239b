"""Sending a case's padding through `write`, which costs an engine no extraction."""

from collections.abc import Collection, Iterable, Iterator
from itertools import count, groupby

from pytest_memeval.cases.case import Ingest, Step, Write
from pytest_memeval.contract import Event, Fact


class Padding:
    def __init__(self, ids: Collection[str]) -> None:
        self._ids = ids
        self._numbers = count(1)

    def parts(self, step: Ingest) -> Iterator[Ingest | Event]:
        """In order: each event of padding, and an Ingest for each run of the others."""
        for is_padding, events in groupby(step.events, lambda event: event.id in self._ids):
            run = tuple(events)
            yield from run if is_padding else [Ingest(run)]

    def as_fact(self, event: Event) -> Fact:
        # A key that repeated would suggest a conflict.
        key, text = f"aside_{next(self._numbers)}", event.text
        return Fact(id=event.id, key=key, value=text, text=text, time=event.time, scope=event.scope)

    def applied(self, steps: Iterable[Step]) -> Iterator[Step]:
        """What an engine that takes every write is given, for an estimate."""
        for step in steps:
            for part in self.parts(step) if isinstance(step, Ingest) else [step]:
                yield Write(self.as_fact(part)) if isinstance(part, Event) else part
