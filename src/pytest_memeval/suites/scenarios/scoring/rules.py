"""Judging one reply against one check."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from pytest_memeval.cases.case import Ask
from pytest_memeval.contract import Event, Evidence
from pytest_memeval.scoring import wording
from pytest_memeval.scoring.words import Texts, holds, holds_any
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.scoring.diagnosis import (
    Problem,
    quoted,
    why_missing,
    why_stale,
    why_unwanted,
)
from pytest_memeval.suites.scenarios.scoring.history import Reading
from pytest_memeval.text import plural

# An engine may date a memory by its session, or by the day that its text refers to.
_EXACT_TIME = timedelta(minutes=10)
_ROUGH_TIME = timedelta(days=2)


class Judged:
    """A check, with the reply that it is on. `others` are all the checks of its probe."""

    def __init__(self, check: Check, reading: Reading, others: Sequence[Check] = ()) -> None:
        self.check = check
        self._others = others or [check]
        # "Moved from A to B" is a good memory, also where only another check asks for B.
        related = (other for other in others if set(other.stale) & set(check.stale))
        self._successors = {*check.present, *(v for other in related for v in other.present)}
        self.reading = reading
        self._shown = reading.uncut if check.uncut else reading.reply.evidence
        # Our cut must not hide the new value, a negation or a name that an item goes on to give.
        self._whole = reading.uncut
        self._texts = Texts(item.text for item in self._shown)
        self._places = {
            value: [place for place in self._holding(value) if reading.counts(self._shown[place])]
            for value in check.present
        }
        self.found = [value for value in check.present if self._places[value]]
        self.unwanted = [*self._absent(), *self._stale(), *self._ahead()]
        self.problems = [
            *self._missing(),
            *self.unwanted,
            *self._first(),
            *self._counts(),
            *self._wording(),
            *self._sources(),
            *self._times(),
            *self._links(),
        ]

    def copies(self, value: str) -> int:
        return len(self._places[value])

    def is_wanted(self, place: int) -> bool:
        return any(place in places for places in self._places.values())

    def items(self, value: str) -> list[Evidence]:
        """The whole items that give a `present` value."""
        return [self._whole[place] for place in self._places[value]]

    def _holding(self, value: str) -> list[int]:
        return self._texts.holding(value)

    def _missing(self) -> Iterator[Problem]:
        claims = {owner: claim for owner, claim in self.check.paired if claim in self.found}
        for value in (value for value in self.check.present if not self._places[value]):
            if claim := claims.get(value):
                reason = f"{quoted(claim)} came back without {quoted(value)}."
                yield Problem("wrong_speaker", reason, claim, self._places[claim][0])
            else:
                yield why_missing(value, self.reading)

    def _absent(self) -> Iterator[Problem]:
        texts = Texts(item.text for item in self._whole if self.check.absent)
        for value in self.check.absent:
            for place in texts.holding(value)[:1]:
                problem = why_unwanted(value, place, self.reading)
                # The engine gave it away, whatever our budget then cut.
                if problem.cause in ("leaked", "not_erased") or self._holding(value):
                    yield problem

    def _served(self, value: str) -> list[int]:
        """The places of the items that give `value` as current."""
        # On a question about the past, the mark excuses only if it tells old from right.
        marks_tell = self.reading.as_of is None or all(
            any(item.current is not False for item in self.items(wanted)) for wanted in self.found
        )
        return [
            place
            for place in self._holding(value)
            if not (marks_tell and self._whole[place].current is False)
            and not holds_any(self._whole[place].text, self._successors)
        ]

    def _stale(self) -> Iterator[Problem]:
        for value in self.check.stale:
            for place in self._served(value)[:1]:
                yield why_stale(value, place, self.reading, self._successors)

    def _best(self) -> int | None:
        return min((places[0] for places in self._places.values() if places), default=None)

    def _ahead(self) -> Iterator[Problem]:
        best = self._best()
        for value in self.check.ahead_of:
            for place in self._served(value)[:1]:
                if best is None:
                    yield why_stale(value, place, self.reading, self._successors)
                elif place < best:
                    reason = f"The old value {quoted(value)} ranks above the new one."
                    yield Problem("stale_value", reason, value, place)

    def _first(self) -> Iterator[Problem]:
        if self.check.first and (best := self._best()):
            above = quoted(self._whole[0].text, 50)
            reason = f"{quoted(self.found[0])} is at rank {best + 1}, outranked by {above}."
            yield Problem("outranked", reason, self.found[0], 0)

    def _counts(self) -> Iterator[Problem]:
        reply, step = self.reading.reply, self.reading.step
        if self.check.abstain and self._whole:
            reason = f"{plural(len(self._whole), 'item')} came back, where none was expected."
            yield Problem("no_abstention", reason)
        if self.check.limited and isinstance(step, Ask) and reply.returned > step.query.top_k:
            reason = f"The engine gave {reply.returned:,} items for top_k={step.query.top_k}."
            yield Problem("over_limit", reason)
        for value in self.check.once:
            if self.copies(value) > self.usual_copies():
                reason = f"{quoted(value)} is in {self.copies(value)} items."
                yield Problem("duplicated", reason, value, self._places[value][-1])

    def usual_copies(self) -> int:
        """Some engines keep each statement twice, as an episode and as a fact."""
        readings = ((other, self.reading.history.reads[other.read]) for other in self._others)
        copies = (
            sum(reading.counts(item) and holds(item.text, value) for item in reading.uncut)
            for other, reading in readings
            if type(reading.step) is type(self.reading.step)
            for value in other.present
            if value not in other.once
        )
        return max([1, *copies])

    def _wording(self) -> Iterator[Problem]:
        for value in self.found:
            texts = [item.text for item in self.items(value)]
            negated, affirmed = value in self.check.negated, value in self.check.affirmed
            if negated and not any(any(wording.negations(text, value)) for text in texts):
                reason = f"No item gives {quoted(value)} with its negation."
                yield Problem("meaning_reversed", reason, value, self._places[value][0])
            if affirmed and not any(wording.affirms(text, value) for text in texts):
                reason = f"Every item gives {quoted(value)} with a negation."
                yield Problem("meaning_reversed", reason, value, self._places[value][0])
        for value in self.check.hearsay:
            sources = self.reading.own_sources(value)
            speakers = [
                told.speaker for told in sources if isinstance(told, Event) and told.speaker
            ]
            for place in self._served(value):
                if not wording.is_attributed(self._whole[place].text, speakers):
                    reason = f"{quoted(value)} reads as the user's own word, but is not."
                    yield Problem("wrong_speaker", reason, value, place)
        pairs = self.check.paired
        for pair in (pair for pair in pairs if set(pair) <= set(self.found)):
            if not any(wording.keeps_pair(i.text, pair, pairs) for i in self.items(pair[1])):
                reason = f"No item ties {quoted(pair[1])} to {quoted(pair[0])} alone."
                yield Problem("wrong_speaker", reason, pair[1], self._places[pair[1]][0])

    def _sources(self) -> Iterator[Problem]:
        for value in self.found if self.check.cites else ():
            # To cite most of a memory is to cite nothing.
            most = max(4, len(self.reading.told()) // 2)
            cited = [item.source_ids for item in self.items(value)]
            if not any(self._names(ids, value) and len(set(ids)) <= most for ids in cited):
                how = "nothing" if not any(cited) else "other steps"
                reason = f"The item with {quoted(value)} cites {how}, not just where it was told."
                yield Problem("wrong_source", reason, value, self._places[value][0])

    def _times(self) -> Iterator[Problem]:
        always = self.check.dated == "always"
        for value in self.found if self.check.dated else ():
            given = [item.time for item in self.items(value) if item.time]
            told = [source.time for source in self.reading.own_sources(value)]
            slack = _EXACT_TIME if always else _ROUGH_TIME
            right = any(abs(_aware(one) - time) <= slack for one in given for time in told)
            if told and not right and (given or always):
                has = f"is dated {given[0].isoformat(' ', 'minutes')}" if given else "has no time"
                reason = f"{quoted(value)} {has}; it was told {told[0].isoformat(' ', 'minutes')}."
                yield Problem("wrong_time", reason, value, self._places[value][0])
            elif late := self._years_to_come(value):
                reason = f"The item with {quoted(value)} names {min(late)}, a year yet to come."
                yield Problem("wrong_time", reason, value, self._places[value][0])

    def _years_to_come(self, value: str) -> set[int]:
        """An engine that resolves "yesterday" by the wall clock writes such a year."""
        told = {year for one in self.reading.own_sources(value) for year in wording.years(one.text)}
        given = {year for item in self.items(value) for year in wording.years(item.text)}
        return {year for year in given - told if year > self.reading.now.year + 1}

    def _links(self) -> Iterator[Problem]:
        if len(self.found) < len(self.check.present):
            return
        items = [item for value in self.found for item in self.items(value)]
        for old in self.check.replaces:
            if not any(self._names(item.supersedes, old) for item in items):
                reason = f"No item's `supersedes` names the source of {quoted(old)}."
                yield Problem("missing_link", reason, old)
        if self.check.conflict is None:
            return
        linked = any(
            self._names(item.conflicts_with, other)
            for value in self.found
            for item in self.items(value)
            for other in self.found
            if other != value
        )
        if self.check.conflict and not linked:
            yield Problem("missing_link", "No item's `conflicts_with` names the other claim.")
        elif linked and not self.check.conflict:
            yield Problem("false_conflict", "Facts that can both be true are linked as a conflict.")

    def _names(self, ids: Sequence[str], value: str) -> bool:
        return any(told.id in ids for told in self.reading.own_sources(value))


def _aware(time: datetime) -> datetime:
    return time if time.utcoffset() is not None else time.replace(tzinfo=UTC)
