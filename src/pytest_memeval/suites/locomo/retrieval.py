"""Retrieval as LoCoMo's own code counts it, for the official profile."""

from collections.abc import Hashable, Sequence, Set

from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.formula import Formula, Units, depths
from pytest_memeval.scoring.gold import Gold
from pytest_memeval.scoring.rank_metrics import Scores


class _Official(Formula):
    empty_is_miss = "LoCoMo's own code counts a question with no evidence as a miss"

    def wanted(self, gold: Gold) -> Set[str]:
        return frozenset(gold.listed.get(gold.unit, ()))

    def scores(self, gold: Gold, cited: Citations, units: Units, top_k: int) -> Scores:
        scores: Scores = {}
        for unit, listed in gold.listed.items():
            ranking = cited.ranking(units[unit], top_k)
            for k in depths(self.cutoffs, top_k):
                scores[f"{unit}.recall@{k}"] = locomo_recall(listed, ranking[:k])
        return scores


OFFICIAL = _Official(name="locomo_official", cutoffs=(1, 2, 3, 5, 10, 25, 30, 50))


def locomo_recall(listed: Sequence[str], retrieved: Sequence[Hashable]) -> float:
    """LoCoMo's own, as its report counts it: every entry as spelled, and 0 if there is none."""
    return sum(entry in retrieved for entry in listed) / len(listed) if listed else 0.0
