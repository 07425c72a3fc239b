"""A probe's expectation, as plain data. docs/scenarios.md explains each field."""

from dataclasses import dataclass, field
from typing import Literal

Values = tuple[str, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class Check:
    """What the reply to one read must hold. Values match as whole words, in any case."""

    # The id of an Ask or an Export.
    read: str
    # Each is in an item, which in the present tense is not marked `current=False`.
    present: Values = ()
    # None is in any item, however marked.
    absent: Values = ()
    # None is served as current: that is, unmarked and without a `present` value beside it.
    stale: Values = ()
    # None is served as current above the first `present` value.
    ahead_of: Values = ()
    # The first item holds a `present` value.
    first: bool = False
    # There is no evidence at all.
    abstain: bool = False
    # `present` values that some item gives with a negation, and without one.
    negated: Values = ()
    affirmed: Values = ()
    # The two `present` values of each pair go together, and not with another pair's.
    paired: tuple[tuple[str, str], ...] = ()
    # These may appear only in an item that says that they are not the user's own words.
    hearsay: Values = ()
    # `present` values that are in no more items than the other `present` values are.
    once: Values = ()
    # The engine itself gave at most top-k items.
    limited: bool = False
    # `present` values also count in what the budget cut off.
    uncut: bool = False
    # Items with `present` values cite the events that told them, and carry their times.
    cites: bool = False
    dated: Literal["if_given", "always"] | None = None
    # An item with a `present` value names, in `supersedes`, the source of each of these.
    replaces: Values = ()
    # Whether the `present` values are linked through `conflicts_with`.
    conflict: bool | None = None
    # If an unwanted value comes back here, the probe is skipped: its premise does not hold.
    premise: bool = False
    # What an answer must hold, when that is less than `present`.
    answer: Values = ()
    # A case's hash has the `repr` of its checks, and these only where they are set.
    # `cites` and `conflict` ask for every source and every pair, and not for one.
    complete: bool = field(default=False, repr=False)
    # Scores do not rise down the list.
    descending: bool = field(default=False, repr=False)

    @property
    def values(self) -> Values:
        """Every value that it names."""
        unwanted = (*self.absent, *self.stale, *self.ahead_of, *self.hearsay, *self.replaces)
        return tuple(dict.fromkeys((*self.present, *unwanted)))

    @property
    def answer_contains(self) -> Values:
        """An answer to this read must hold all of these, unless it has to `abstain`."""
        return self.answer or self.present

    @property
    def answer_excludes(self) -> Values:
        """An answer must hold none of these. It may name an old value beside the new one."""
        return self.absent if self.present else (*self.absent, *self.stale, *self.hearsay)


@dataclass(frozen=True, kw_only=True, slots=True)
class Checks:
    """All must hold. A check on an export is left out when the engine has no `export`."""

    # In the order of `Probe.reads`. The first is on the probe's question.
    each: tuple[Check, ...]
    # What the probe checks, and why that matters.
    about: str = ""
    # Ids of the events and facts without which the expectation would be unfair. So would it be
    # without any Forget step that comes before its reads.
    rests_on: tuple[str, ...] = ()
