"""What a benchmark's question is scored against."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# Whose way of counting applies. `longmemeval` is ours with that benchmark's DCG weights.
Formula = Literal["ours", "longmemeval", "longmemeval_official", "locomo_official"]

CUTOFFS = (1, 3, 5, 10, 30, 50)
NO_EVIDENCE = "the data set names no evidence for this question"


@dataclass(frozen=True, kw_only=True, slots=True)
class GoldAnswer:
    """The answer that a benchmark's authors give."""

    # Whose answer metrics apply: locomo, longmemeval, rhelm, beam or custom.
    benchmark: str
    # The question's id and type as the data file spells them. LoCoMo's type is "1" to "5".
    question_id: str
    question_type: str
    text: str
    unanswerable: bool = False
    # BEAM's rubric items, in order.
    rubric: tuple[str, ...] = ()
    # Other fields of the record that scoring needs, such as LoCoMo's `adversarial_answer`.
    extra: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class Gold:
    # The benchmark's own unit. With no reader, a question passes when all of it is found.
    unit: str
    # For each unit in `Case.units`, the ids to find. Empty when there is nothing to find.
    ids: Mapping[str, frozenset[str]]
    # The events that hold the answer, as they were told, for the gold-evidence control.
    event_ids: tuple[str, ...] = ()
    answer: GoldAnswer | None = None
    formula: Formula = "ours"
    # Metrics are given at each of these that is below top-k, and at top-k.
    cutoffs: tuple[int, ...] = CUTOFFS
    # For each unit, how many the memory had been told of when the question was asked.
    candidates: Mapping[str, int] = field(default_factory=dict)
    # For each unit, the evidence as the file lists it, faults included. For `locomo_official`.
    listed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Why there is nothing to find, when that is so.
    why_empty: str = NO_EVIDENCE
