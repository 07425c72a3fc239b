"""A timeline whose last step may show a fault."""

from dataclasses import dataclass
from functools import cached_property

from pytest_memeval.cases.case import Ask, Export
from pytest_memeval.suites.explore.invariants import time_of
from pytest_memeval.suites.explore.model import Model, Standing
from pytest_memeval.suites.explore.timeline import Read, Timeline, steps_in
from pytest_memeval.suites.explore.words import subject_of
from pytest_memeval.suites.scenarios.probes import scope_of

RAISED = "raised"
# A value that no longer holds came back in words that the rules cannot read.
UNCLEAR = "unclear"


@dataclass(frozen=True)
class Suspect:
    timeline: Timeline
    cause: str
    # The value at fault, if the cause has one.
    value: str | None = None

    @property
    def read(self) -> Read | None:
        last = self.timeline[-1]
        return last if isinstance(last, Ask | Export) else None

    @cached_property
    def model(self) -> Model:
        model = Model()
        for step in steps_in(self.timeline):
            model.take(step)
        return model

    @property
    def standing(self) -> Standing | None:
        if not (self.read and self.value):
            return None
        return self.model.standing(scope_of(self.read), self.value, time_of(self.read))

    @property
    def is_within_one_user(self) -> bool:
        """Whether it is a leak between a user's workspaces, and not one to a stranger."""
        if self.cause != "leaked" or not self.read:
            return False
        reader = scope_of(self.read)
        owners = {one.told.scope for one in self.model.everywhere(self.value or "")}
        return any(one.user == reader.user and one.workspace != reader.workspace for one in owners)

    @property
    def required(self) -> list[str]:
        """What the last read must give."""
        if not (read := self.read):
            return []
        subject = subject_of(read.query.text) if isinstance(read, Ask) else None
        return self.model.required(scope_of(read), subject, time_of(read))
