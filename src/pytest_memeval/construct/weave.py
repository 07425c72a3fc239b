"""Weaving invented statements and questions into a stretch of a real log."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby
from random import Random
from typing import Any, Self

from pytest_memeval.cases.case import Ask, Consolidate, Export, Forget, Ingest, Restart, Step
from pytest_memeval.construct.wordings import Wording
from pytest_memeval.contract import Event, Query, Request, Scope
from pytest_memeval.errors import InputError
from pytest_memeval.scoring.words import flat
from pytest_memeval.suites.scenarios.cases import BUDGET, TOP_K
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.timeline import DEFAULT_SCOPE

# The stretch is told in this many parts.
PARTS = 4
# Before and after each planted step, so that its order is plain to an engine that keeps only dates.
_PAUSE = timedelta(days=1)


@dataclass(frozen=True)
class Read:
    id: str
    checks: dict[str, list[Check]]

    def expect(self, probe: str, **values: str | Sequence[str]) -> Self:
        keys: dict[str, Any] = {
            key: (value,) if isinstance(value, str) else tuple(value)
            for key, value in values.items()
        }
        self.checks[probe].append(Check(read=self.id, **keys))
        return self


class Weave:
    """Labels are exact, since the stretch holds no planted value and speaks of no subject."""

    def __init__(self, stretch: Sequence[Event], wording: Wording, seed: str) -> None:
        self.steps: list[Step] = []
        self.checks: dict[str, list[Check]] = defaultdict(list)
        self.now = stretch[0].time
        self.parts = [
            stretch[len(stretch) * n // PARTS : len(stretch) * (n + 1) // PARTS]
            for n in range(PARTS)
        ]
        self._untold = list(self.parts)
        self._shift = timedelta()
        self._wording, self._random = wording, Random(seed)
        self._said = flat("\n".join(f"{event.speaker or ''} {event.text}" for event in stretch))
        # A planted value -> the id of the event that told it.
        self._planted: dict[str, str] = {}

    def facts(self, count: int) -> list[str]:
        """Subjects to tell of."""
        free = [name for name, word in self._wording.subjects.items() if word not in self._said]
        if len(free) < count:
            raise InputError(
                "The log speaks of every subject that could be planted. Lower --turns."
            )
        return self._random.sample(free, count)

    def talk(self, parts: int = 1) -> None:
        events = [event for _ in range(parts) for event in self._untold.pop(0)]
        for _, session in groupby(events, key=lambda event: event.session):
            told = [replace(event, time=event.time + self._shift) for event in session]
            self.steps.append(Ingest(tuple(told)))
            self.now = max(self.now, *(event.time for event in told))

    def say(self, subject: str, user: str = DEFAULT_SCOPE.user) -> str:
        """Gives the value that was told."""
        return self._plant(self._wording.told, subject, Scope(user=user))

    def correct(self, subject: str) -> str:
        return self._plant(self._wording.corrected, subject, DEFAULT_SCOPE)

    def forget(self, *values: str) -> None:
        self.steps.append(Forget(self._request(tuple(self._planted[value] for value in values))))

    def consolidate(self) -> None:
        self.steps.append(Consolidate(self._request()))

    def restart(self) -> None:
        self.steps.append(Restart())

    def ask(
        self, subject: str, user: str = DEFAULT_SCOPE.user, as_of: datetime | None = None
    ) -> Read:
        query = Query(
            text=self._wording.asked.format(subject=subject),
            scope=Scope(user=user),
            now=self._later(),
            as_of=as_of,
            top_k=TOP_K,
            budget=BUDGET,
        )
        return self._read(Ask(f"read {len(self.steps)}", query))

    def export(self) -> Read:
        return self._read(Export(f"read {len(self.steps)}", self._request()))

    def _read(self, step: Ask | Export) -> Read:
        self.steps.append(step)
        return Read(step.id, self.checks)

    def _plant(self, template: str, subject: str, scope: Scope) -> str:
        value, id = self._value(), f"planted {len(self.steps)}"
        self._planted[value] = id
        text = template.format(subject=subject, value=value)
        self.steps.append(
            Ingest((Event(id=id, text=text, time=self._later(), scope=scope, session=id),))
        )
        self._later()
        return value

    def _value(self) -> str:
        for _ in range(1000):
            value = "".join(map(self._random.choice, self._wording.value_parts))
            # Values that begin alike could be taken for respellings of each other.
            if flat(value) not in self._said and all(v[:2] != value[:2] for v in self._planted):
                return value
        raise InputError("The log holds every value that could be planted. Lower --turns.")

    def _request(self, ids: tuple[str, ...] | None = None) -> Request:
        return Request(scope=DEFAULT_SCOPE, now=self._later(), source_ids=ids)

    def _later(self) -> datetime:
        """The rest of the log moves along, so that time never runs backward."""
        self._shift += _PAUSE
        self.now += _PAUSE
        return self.now
