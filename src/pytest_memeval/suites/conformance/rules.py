"""What a conformance probe expects. Each demand carries the explanation of its own failure."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Mistake:
    # Stable, for the report.
    code: str
    # What happened, and what to change. Not in the repr, so rewording it changes no case's hash.
    explanation: str = field(repr=False)


@dataclass(frozen=True)
class Has:
    read: str
    value: str
    mistake: Mistake


@dataclass(frozen=True)
class Lacks:
    read: str
    value: str
    mistake: Mistake
    # Whether an item marked `current=False` may still give the value.
    history_allowed: bool = False


@dataclass(frozen=True)
class AtMost:
    """The engine returned no more than `count` items, before any cut of ours."""

    read: str
    count: int
    mistake: Mistake


@dataclass(frozen=True)
class Cites:
    """An item that gives `value` cites it: a statement's value is also its id."""

    read: str
    value: str
    mistake: Mistake


@dataclass(frozen=True)
class Dated:
    """Items that give `value` bear a time within a day of `time`, if they bear any."""

    read: str
    value: str
    time: datetime
    mistake: Mistake


@dataclass(frozen=True)
class Several:
    """A demand on several (read, value) pairs."""

    pairs: tuple[tuple[str, str], ...]
    mistake: Mistake

    @property
    def read(self) -> str:
        return self.pairs[0][0]


class HasAny(Several):
    """Some read gives its value."""


class NotLast(Several):
    """Not every read has its value in the last place."""


Demand = Has | HasAny | Lacks | AtMost | Cites | Dated | NotLast


@dataclass(frozen=True)
class Rule:
    about: str = field(repr=False)
    # The first that is not met is reported, so what the others rest on comes first.
    demands: tuple[Demand, ...]
