"""What a memory had been told by the time of each read. Diagnosis draws on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from pytest_memeval.cases.case import Ask, Case, Export, Forget, Step
from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.contract import Event, Evidence, Fact, Scope
from pytest_memeval.scoring.reading.statements import Told
from pytest_memeval.scoring.words import Texts
from pytest_memeval.suites.scenarios.checks import Checks
from pytest_memeval.suites.scenarios.probes import scope_of
from pytest_memeval.suites.scenarios.scoring.served import Served
from pytest_memeval.suites.scenarios.script import full_text, told_in


class History:
    """A case and its recording."""

    def __init__(self, case: Case, recording: Recording) -> None:
        self.steps = list(case.steps)
        self.recording = recording
        self._probes = case.probes
        # Each event and fact, with the number of its step.
        self.told = [(n, told) for n, step in enumerate(self.steps) for told in told_in(step)]
        self.reads = {
            step.id: Reading(self, number, step, recording.replies[step.id])
            for number, step in enumerate(self.steps)
            if isinstance(step, Ask | Export) and step.id in recording.replies
        }
        scopes = {told.scope for _, told in self.told} | {r.scope for r in self.reads.values()}
        self.has_scopes = len(scopes) > 1

    @cached_property
    def whole_texts(self) -> Told:
        return Told(lambda: (text for _, one in self.told for text in (one.text, full_text(one))))

    @cached_property
    def values(self) -> set[str]:
        """All that the case's checks look for."""
        expected = (probe.expect for probe in self._probes if isinstance(probe.expect, Checks))
        return {value for checks in expected for check in checks.each for value in check.values}

    def telling(self, value: str) -> list[tuple[int, Event | Fact]]:
        """Each event and fact that holds `value`, with the number of its step."""
        return [self.told[place] for place in self._texts.holding(value)]

    @cached_property
    def _texts(self) -> Texts:
        return Texts(full_text(told) for _, told in self.told)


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

    def told(self) -> list[Event | Fact]:
        return [told for number, told in self.history.told if number < self.number]

    def sources(self, value: str) -> list[Event | Fact]:
        """What told `value` before this read, in any scope."""
        return [told for number, told in self.history.telling(value) if number < self.number]

    def own_sources(self, value: str) -> list[Event | Fact]:
        return [told for told in self.sources(value) if told.scope == self.scope]

    def was_erased(self, told: Event | Fact) -> bool:
        last = max(n for n, one in self.history.told if one.id == told.id and n < self.number)
        return any(
            isinstance(step, Forget) and erases(step, told)
            for step in self.history.steps[last : self.number]
        )

    def earlier(self) -> Iterator["Reading"]:
        """The earlier reads of the same scope."""
        reads = self.history.reads.values()
        return (read for read in reads if read.number < self.number and read.scope == self.scope)

    def export(self) -> "Reading | None":
        """What the scope held at this read, if an export was made with no change in between."""
        for number in self._run_of_reads():
            step = self.history.steps[number]
            if isinstance(step, Export) and step.request.scope == self.scope:
                reading = self.history.reads.get(step.id)
                if reading and not reading.reply.unsupported:
                    return reading
        return None

    def _run_of_reads(self) -> Iterator[int]:
        steps: list[Step] = self.history.steps
        for numbers in (range(self.number, len(steps)), range(self.number - 1, -1, -1)):
            for number in numbers:
                if not isinstance(steps[number], Ask | Export):
                    break
                yield number


def erases(step: Forget, told: Event | Fact) -> bool:
    ids = step.request.source_ids
    return told.scope == step.request.scope and (ids is None or told.id in ids)


def scope_name(scope: Scope) -> str:
    return scope.user if scope.workspace == "default" else f"{scope.user}/{scope.workspace}"
