"""How a benchmark counts retrieval. Ours is the default, and a benchmark may bring its own."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.gold import Gold
from pytest_memeval.scoring.precedence import precedence
from pytest_memeval.scoring.rank_metrics import Discount, Scores, distinct_metrics, usual_discount

CUTOFFS = (1, 3, 5, 10, 30, 50)

Units = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True, kw_only=True)
class Formula:
    """K counts distinct units, and gold is a set."""

    # Part of each case's hash.
    name: str = "ours"
    # Metrics are given at each of these that is below top-k, and at top-k.
    cutoffs: tuple[int, ...] = CUTOFFS
    discount: Discount = usual_discount

    # Why a question with no gold is a miss, where it is one. Otherwise it is not scored.
    empty_is_miss: ClassVar[str | None] = None
    # Code -> message, for a question of which some scores are null.
    null_warnings: ClassVar[Mapping[str, str]] = {}
    # Many engines reject blank text, so such turns are left out unless the count needs them.
    keeps_blank_turns: ClassVar[bool] = False

    def wanted(self, gold: Gold) -> Set[str]:
        """What must be found for the question to pass."""
        return gold.ids.get(gold.unit, frozenset())

    def scores(self, gold: Gold, cited: Citations, units: Units, top_k: int) -> Scores:
        """A unit in which the question has no gold gets no scores."""
        cutoffs = depths(self.cutoffs, top_k)
        scores: Scores = {}
        for unit, ids in gold.ids.items():
            if ids:
                ranking = cited.ranking(units[unit], top_k)
                hits = tuple([rank for rank, name in enumerate(ranking, 1) if name in ids])
                scores |= distinct_metrics(unit, hits, len(ids), cutoffs, self.discount)
        if gold.changes:
            scores |= precedence(gold, cited, units[gold.unit], cutoffs)
        return scores

    def scores_apart(self, gold: Gold, cited: Citations, units: Units, top_k: int) -> Scores:
        """What can still be said of a question with no gold, under names of its own."""
        return {}


@lru_cache
def depths(cutoffs: tuple[int, ...], top_k: int) -> tuple[int, ...]:
    return (*(k for k in cutoffs if k < top_k), top_k)
