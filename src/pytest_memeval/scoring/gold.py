"""What a benchmark's question is scored against."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_memeval.scoring.answers.wanted import GoldAnswer

NO_EVIDENCE = "the data set names no evidence for this question"


@dataclass(frozen=True, slots=True)
class Change:
    """Something that was overwritten or withdrawn, as ids in the gold's own unit."""

    new: frozenset[str]
    old: frozenset[str]


@dataclass(frozen=True, kw_only=True, slots=True)
class Gold:
    # The benchmark's own unit. With no reader, a question passes when all of it is found.
    unit: str
    # For each unit in `Case.units`, the ids to find. Empty when there is nothing to find.
    ids: Mapping[str, frozenset[str]]
    # The events that hold the answer, as they were told, for the gold-evidence control.
    event_ids: tuple[str, ...] = ()
    answer: GoldAnswer | None = None
    # For each unit, how many the memory had been told of when the question was asked.
    candidates: Mapping[str, int] = field(default_factory=dict)
    # For each unit, the evidence as the file lists it, faults included.
    listed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Why there is nothing to find, when that is so.
    why_empty: str = NO_EVIDENCE
    changes: tuple[Change, ...] = ()
