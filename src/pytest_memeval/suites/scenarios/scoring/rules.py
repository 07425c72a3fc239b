"""Judging one reply against one check, statement by statement."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_memeval.cases.case import Ask
from pytest_memeval.cases.result import LEAKS
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.scoring.diagnosis import (
    Problem,
    quoted,
    why_misread,
    why_missing,
    why_stale,
    why_unwanted,
)
from pytest_memeval.suites.scenarios.scoring.history import Reading
from pytest_memeval.suites.scenarios.scoring.meaning import meaning_problems
from pytest_memeval.suites.scenarios.scoring.provenance import provenance_problems
from pytest_memeval.suites.scenarios.scoring.weighing import Doubts, Scales
from pytest_memeval.text import plural


class Judged:
    """A check, with the reply that it is on. `others` are all the checks of its probe."""

    def __init__(
        self, check: Check, reading: Reading, doubts: Doubts, others: Sequence[Check] = ()
    ) -> None:
        self.check, self.reading, self.doubts = check, reading, doubts
        self._others = others or [check]
        self._served = reading.served
        # What replaced an old value may be asked for only by another check.
        related = (other for other in others if set(other.stale) & set(check.stale))
        self._successors = (*check.present, *(v for other in related for v in other.present))
        self.scales = Scales(check, reading, self._successors, doubts)
        # The places of the statements that give each `present` value.
        self.places = {value: self._giving(value) for value in check.present}
        self.found = [value for value in check.present if self.places[value]]
        self.unwanted = [*self._absent(), *self._stale(), *self._ahead()]
        hearsay = {value: self._serving(value) for value in check.hearsay}
        self.problems = [
            *self._missing(),
            *self.unwanted,
            *self._first(),
            *self._counts(),
            *meaning_problems(check, reading, self.scales, self.places, hearsay),
            *provenance_problems(check, reading, self.places),
        ]

    def copies(self, value: str) -> int:
        """A value in a heading is there once, however many statements stand under it."""
        return sum(self._served.states(place, value) for place in self.places[value]) or 1

    def is_wanted(self, place: int) -> bool:
        return any(place in places for places in self.places.values())

    def _within_reach(self, value: str) -> list[int]:
        served = self._served
        return [
            place
            for place in served.holding(value)
            if place < served.ranked and (self.check.uncut or served.fits(place, value))
        ]

    def _giving(self, value: str) -> list[int]:
        check, places = self.check, self._within_reach(value)
        # What is said of these has rules of its own.
        if value in (*check.negated, *check.affirmed, *(owner for owner, _ in check.paired)):
            return [place for place in places if self.reading.counts(self._served.items[place])]
        return [place for place in places if self.scales.gives(place, value)]

    def _shown(self, value: str) -> list[int]:
        served = self._served
        return [
            place
            for place in served.holding(value)
            if place < served.exposed and (self.check.uncut or served.fits(place, value))
        ]

    def _serving(self, value: str) -> list[int]:
        """The places of the statements that give `value` as current."""
        items = self._served.items
        # On a question about the past, the mark excuses only if it tells old from right.
        marks_tell = self.reading.as_of is None or all(
            any(items[place].current is not False for place in self.places[wanted])
            for wanted in self.found
        )
        return [
            place
            for place in self._shown(value)
            if not (marks_tell and items[place].current is False)
            and self.scales.serves(place, value)
        ]

    def _missing(self) -> Iterator[Problem]:
        claims = {owner: claim for owner, claim in self.check.paired if claim in self.found}
        for value in (value for value in self.check.present if not self.places[value]):
            if claim := claims.get(value):
                reason = f"{quoted(claim)} came back without {quoted(value)}."
                yield Problem("wrong_speaker", reason, claim, self.places[claim][0])
            elif places := self._within_reach(value):
                yield why_misread(self.scales.quote(places[0], value), places[0], self.reading)
            else:
                yield why_missing(value, self.reading)

    def _absent(self) -> Iterator[Problem]:
        for value in self.check.absent:
            if self._served.gives_away(value):
                shown = self._shown(value)
                place = next(iter(shown or self._served.holding(value)), None)
                problem = why_unwanted(value, place, self.reading)
                # The engine gave it away, however it is worded and whatever we then cut.
                if shown or problem.cause in (*LEAKS, "not_erased"):
                    yield problem

    def _as_stale(self, value: str, place: int) -> Problem:
        problem = why_stale(value, place, self.reading, self._successors)
        return replace(problem, quote=self.scales.quote(place, value))

    def _stale(self) -> Iterator[Problem]:
        for value in self.check.stale:
            for place in self._serving(value)[:1]:
                yield self._as_stale(value, place)

    def _best(self) -> int | None:
        return min((places[0] for places in self.places.values() if places), default=None)

    def _ahead(self) -> Iterator[Problem]:
        best = self._best()
        for value in self.check.ahead_of:
            for place in self._serving(value)[:1]:
                if best is None:
                    yield self._as_stale(value, place)
                elif place < best or (place == best and self._leads(place, value)):
                    reason = f"The old value {quoted(value)} ranks above the new one."
                    quote = self.scales.quote(place, value)
                    yield Problem("stale_value", reason, value, place, quote)

    def _leads(self, place: int, value: str) -> bool:
        """Whether it comes first in a statement that also gives a `present` value."""
        start = self._served.start_of
        return all(start(place, value) < start(place, wanted) for wanted in self.found)

    def _first(self) -> Iterator[Problem]:
        if self.check.first and (best := self._best()):
            above = quoted(self._served.statements[0].text, 50)
            reason = f"{quoted(self.found[0])} is at rank {best + 1}, outranked by {above}."
            yield Problem("outranked", reason, self.found[0], 0)

    def _counts(self) -> Iterator[Problem]:
        step, count = self.reading.step, len(self._served.statements)
        if self.check.abstain and count:
            reason = f"{plural(count, 'statement')} came back, where none was expected."
            yield Problem("no_abstention", reason)
        if self.check.limited and isinstance(step, Ask):
            # Items past top-k are not kept, and each is at least one statement.
            count += self.reading.reply.returned - len(self.reading.uncut)
            if count > step.query.top_k:
                reason = f"The engine gave {count:,} statements for top_k={step.query.top_k}."
                yield Problem("over_limit", reason)
        for value in self.check.once:
            if self.copies(value) > self.usual_copies():
                reason = f"{quoted(value)} is in {self.copies(value)} statements."
                yield Problem("duplicated", reason, value, self.places[value][-1])

    def usual_copies(self) -> int:
        """Some engines keep each statement twice, as an episode and as a fact."""
        readings = ((other, self.reading.history.reads[other.read]) for other in self._others)
        copies = (
            sum(
                reading.counts(reading.served.items[place]) and reading.served.states(place, value)
                for place in reading.served.holding(value)
                if place < reading.served.ranked
            )
            for other, reading in readings
            if type(reading.step) is type(self.reading.step)
            for value in other.present
            if value not in other.once
        )
        return max([1, *copies])
