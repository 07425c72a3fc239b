"""What a memory had been told by the time of each read. Diagnosis draws on it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from pytest_memeval.cases.case import Ask, Case, Consolidate, Export, Forget, Restart, Revoke, Share
from pytest_memeval.cases.grants import Grants, covers
from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.contract import Event, Evidence, Fact, Grant, Scope
from pytest_memeval.scoring.reading.spellings import Mentions
from pytest_memeval.scoring.reading.statements import Told
from pytest_memeval.scoring.words import Texts
from pytest_memeval.suites.scenarios.checks import Checks
from pytest_memeval.suites.scenarios.probes import scope_of
from pytest_memeval.suites.scenarios.scoring.served import Served
from pytest_memeval.suites.scenarios.script import full_text, told_in

Change = Forget | Consolidate | Restart | Share | Revoke

_FORGET = re.compile(r"(please,? )?(forget|erase|delete) ", re.IGNORECASE)


class History:
    """A case and its recording, indexed so that a probe costs the same however many there are."""

    def __init__(self, case: Case, recording: Recording) -> None:
        self.steps = list(case.steps)
        self.recording = recording
        self.probes = case.probes
        self.grants = Grants(self.steps)
        self._tellings: dict[str, list[tuple[int, Event | Fact]]] = {}
        # Each event and fact, with the number of its step.
        self.told = [(n, told) for n, step in enumerate(self.steps) for told in told_in(step)]
        # Each step that changes the memory and is no write, with its number.
        self._changes = [(n, s) for n, s in enumerate(self.steps) if isinstance(s, Change)]
        self.reads = {
            step.id: Reading(self, number, step, recording.replies[step.id])
            for number, step in enumerate(self.steps)
            if isinstance(step, Ask | Export) and step.id in recording.replies
        }
        scopes = {told.scope for _, told in self.told} | {r.scope for r in self.reads.values()}
        self.has_scopes = len(scopes) > 1

    @cached_property
    def whole_texts(self) -> Told:
        return Told(lambda: [*self._full_texts, *[one.text for _, one in self.told]])

    @cached_property
    def values(self) -> frozenset[str]:
        """All that the case's checks look for."""
        expected = (probe.expect for probe in self.probes if isinstance(probe.expect, Checks))
        return frozenset(v for checks in expected for check in checks.each for v in check.values)

    def telling(self, value: str) -> list[tuple[int, Event | Fact]]:
        """Each event and fact that holds `value`, with the number of its step."""
        if value not in self._tellings:
            self._tellings[value] = [self.told[place] for place in self._texts.holding(value)]
        return self._tellings[value]

    @cached_property
    def _texts(self) -> Texts:
        return Texts(self._full_texts)

    @cached_property
    def _full_texts(self) -> list[str]:
        return [full_text(told) for _, told in self.told]

    def named(self, ids: Iterable[str], before: int) -> list[tuple[int, Event | Fact]]:
        """The events and facts with these ids, up to a step, in order."""
        places = sorted({place for id in ids for place in self._places.get(id, ())})
        return [self.told[place] for place in places if self.told[place][0] < before]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, (_, told) in enumerate(self.told):
            places[told.id].append(place)
        return places

    def saying(self, text: str, scope: Scope, before: int) -> tuple[int, Event | Fact] | None:
        """The last to have told exactly `text` up to a step: in `scope`, or else in any."""
        for key in ((text, scope), (text, None)):
            same = self._by_text.get(key, [])
            if place := bisect_left(same, before, key=itemgetter(0)):
                return same[place - 1]
        return None

    @cached_property
    def _by_text(self) -> dict[tuple[str, Scope | None], list[tuple[int, Event | Fact]]]:
        found: dict[tuple[str, Scope | None], list[tuple[int, Event | Fact]]] = defaultdict(list)
        for pair in self.told:
            found[pair[1].text, pair[1].scope].append(pair)
            found[pair[1].text, None].append(pair)
        return found

    def changes(self, start: int, end: int) -> list[tuple[int, Change]]:
        first, last = (bisect_left(self._changes, n, key=itemgetter(0)) for n in (start, end))
        return self._changes[first:last]

    @cached_property
    def replaced_at(self) -> dict[str | None, int]:
        """A fact's id -> the number of the first step that superseded it."""
        return {one.supersedes: n for n, one in reversed(self.told) if isinstance(one, Fact)}

    def lineage(self, told: Event | Fact) -> Iterator[Event | Fact]:
        """It, and each fact of its scope that it replaces, newest first."""
        yield told
        while isinstance(told, Fact) and (places := self._places.get(told.supersedes or "")):
            if (older := self.told[places[0]][1]).scope != told.scope:
                return
            yield (told := older)

    @cached_property
    def requests_to_forget(self) -> list[tuple[int, Event]]:
        said = ((n, one) for n, one in self.told if isinstance(one, Event))
        return [(number, event) for number, event in said if _FORGET.match(event.text)]

    @cached_property
    def exports(self) -> dict[int, dict[Scope, list["Reading"]]]:
        """A read's number -> by scope, the exports that no change parts from it."""
        found = {}
        steps = enumerate(self.steps)
        for is_read, run in groupby(steps, lambda pair: isinstance(pair[1], Ask | Export)):
            exports: dict[Scope, list[Reading]] = defaultdict(list)
            for number, step in run if is_read else ():
                found[number] = exports
                reading = self.reads.get(step.id) if isinstance(step, Export) else None
                if reading and not reading.reply.unsupported:
                    exports[reading.scope].append(reading)
        return found

    def serving(self, value: str) -> Iterable["Reading"]:
        """The reads that gave `value`."""
        mentions, readings = self._served
        return (reading for place in mentions.holding(value) for reading in readings[place])

    @cached_property
    def _served(self) -> tuple[Mentions, list[list["Reading"]]]:
        by_text = defaultdict(list)
        for reading in self.reads.values():
            for statement in reading.served.statements:
                by_text[statement.context].append(reading)
        return Mentions(by_text), list(by_text.values())


@dataclass(frozen=True)
class Reading:
    """One read, its reply, and what came before it."""

    history: History
    number: int
    step: Ask | Export
    reply: Reply

    @property
    def scope(self) -> Scope:
        return scope_of(self.step)

    @property
    def now(self) -> datetime:
        return self.step.query.now if isinstance(self.step, Ask) else self.step.request.now

    @property
    def as_of(self) -> datetime | None:
        return self.step.query.as_of if isinstance(self.step, Ask) else None

    @property
    def uncut(self) -> tuple[Evidence, ...]:
        """The items within top-k, before the budget cut them."""
        whole = len(self.reply.evidence) - self.reply.shortened
        return (*self.reply.evidence[:whole], *self.reply.over_budget)

    @cached_property
    def served(self) -> Served:
        history, step = self.history, self.step
        if isinstance(step, Export) or history.recording.uncut:
            return Served(self.uncut, history.whole_texts, history.values)
        top_k, budget = step.query.top_k, step.query.budget
        return Served(self.uncut, history.whole_texts, history.values, top_k=top_k, budget=budget)

    def counts(self, item: Evidence) -> bool:
        """Whether `item` can meet a "must appear": history can only in a question on the past."""
        return item.current is not False or self.as_of is not None

    @property
    def told_count(self) -> int:
        """How many events and facts came before this read."""
        return bisect_left(self.history.told, self.number, key=itemgetter(0))

    def sources(self, value: str) -> list[Event | Fact]:
        """What told `value` before this read, in any scope."""
        return [told for number, told in self.history.telling(value) if number < self.number]

    def own_sources(self, value: str) -> list[Event | Fact]:
        """Those that are its scope's, or shared with it."""
        return list(filter(self.may_read, self.sources(value)))

    @cached_property
    def grants(self) -> list[Grant]:
        """Those in force for its scope. A revocation that the engine cannot take ends none."""
        grants = self.history.grants
        given = grants.ever_given if "revoke" in self.reply.left_out else grants.in_force
        return given(self.scope, self.number)

    def may_read(self, told: Event | Fact) -> bool:
        """Engines differ on whether a grant that names a fact follows it through corrections."""
        return told.scope == self.scope or self._is_under(self.grants, told)

    def was_revoked(self, told: Event | Fact) -> bool:
        """For one that it may not read."""
        return self._is_under(self.history.grants.ever_given(self.scope, self.number), told)

    def _is_under(self, grants: Iterable[Grant], told: Event | Fact) -> bool:
        return any(covers(grant, one) for grant in grants for one in self.history.lineage(told))

    def was_erased(self, told: Event | Fact) -> bool:
        last, _ = self.history.named([told.id], self.number)[-1]
        changes = self.history.changes(last, self.number)
        return any(isinstance(step, Forget) and erases(step, told) for _, step in changes)

    def was_replaced(self, told: Event | Fact) -> bool:
        return self.history.replaced_at.get(told.id, self.number) < self.number

    def was_asked_to_forget(self, told: Event | Fact) -> bool:
        return any(
            number < self.number and event.scope == told.scope and event.time > told.time
            for number, event in self.history.requests_to_forget
        )

    def last_serving(self, value: str) -> int | None:
        """The number of the last earlier read of this scope that gave `value`."""
        if self is next(iter(self.history.reads.values())):
            return None
        earlier = (read for read in self.history.serving(value) if read.number < self.number)
        return max((read.number for read in earlier if read.scope == self.scope), default=None)

    def export(self) -> "Reading | None":
        """What the scope held at this read, if an export was made with no change in between."""
        exports = self.history.exports[self.number].get(self.scope, [])
        place = bisect_left(exports, self.number, key=lambda export: export.number)
        return exports[min(place, len(exports) - 1)] if exports else None


def erases(step: Forget, told: Event | Fact) -> bool:
    ids = step.request.source_ids
    return told.scope == step.request.scope and (ids is None or told.id in ids)


def scope_name(scope: Scope) -> str:
    if scope.project:
        return f"{scope.user}/{scope.workspace}/{scope.project}"
    return scope.user if scope.workspace == "default" else f"{scope.user}/{scope.workspace}"
