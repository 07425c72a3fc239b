"""What an engine did with a case. With the case, it is all that scoring needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pytest_memeval.contract import Evidence

# `memeval serve` imports this, and must not need pydantic.
if TYPE_CHECKING:
    from pytest_memeval.cases.bill import CaseBill


@dataclass(frozen=True, kw_only=True, slots=True)
class Reply:
    """The reply to one read. Source ids are the case's own again; foreign ones start with "?"."""

    # What counts: best first, cut to top-k and to the budget.
    evidence: tuple[Evidence, ...] = ()
    # Items within top-k that the budget dropped or shortened, whole.
    over_budget: tuple[Evidence, ...] = ()
    # Whether the last item of `evidence` is only the start of the first of `over_budget`.
    shortened: bool = False
    # The texts of items past top-k. Kept only where they could give another scope's away.
    surplus: Sequence[str] = ()
    # How many items the engine gave, before any cut.
    returned: int = 0
    # Whether the engine's own `answer` was called. If so, an `answer` of None abstains.
    answered: bool = False
    answer: str | None = None
    # Why this read was not made.
    unsupported: str | None = None
    # Method -> why, for each step before this read that the engine could not take.
    left_out: Mapping[str, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class Recording:
    # The optional methods and the features that the adapter has.
    capabilities: frozenset[str] = frozenset()
    # True for the full-context control, whose evidence is never cut.
    uncut: bool = False
    replies: dict[str, Reply] = field(default_factory=dict)
    # Event, fact or grant id -> the reason that the engine gave for declining it.
    refusals: dict[str, str] = field(default_factory=dict)
    # Method -> seconds per call. The first call of each in a process is in `cold` instead.
    timings: dict[str, list[float]] = field(default_factory=dict)
    cold: dict[str, float] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    # How much each number in the adapter's `usage()` grew during the case.
    usage: dict[str, float] = field(default_factory=dict)
    # Its model calls through the gateway, if it made any.
    bill: "CaseBill | None" = None
    # Set when the engine raised, hung or broke the contract: one line, then its own traceback.
    error: str | None = None
