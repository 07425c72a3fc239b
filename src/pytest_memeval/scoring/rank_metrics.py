"""The formulas of the retrieval metrics."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import log2

METRICS = ("recall", "recall_any", "recall_all", "ndcg_any")

Scores = dict[str, float | None]
# Rank, from 1 -> the weight of a hit there.
Discount = Callable[[int], float]


@lru_cache(maxsize=8192)
def distinct_metrics(
    unit: str, hits: tuple[int, ...], gold: int, cutoffs: tuple[int, ...], discount: Discount
) -> Scores:
    """Every metric at every cutoff. `hits` are the ranks, from 1, of the gold that was found."""
    scores: Scores = {}
    for k in cutoffs:
        found = [rank for rank in hits if rank <= k]
        scores[f"{unit}.recall@{k}"] = len(found) / gold
        scores[f"{unit}.recall_any@{k}"] = float(bool(found))
        scores[f"{unit}.recall_all@{k}"] = float(len(found) == gold)
        scores[f"{unit}.ndcg_any@{k}"] = ndcg(found, min(gold, k), discount)
    return scores


def ndcg(hits: Sequence[int], best: int, discount: Discount) -> float:
    return sum(map(discount, hits)) / sum(map(discount, range(1, best + 1))) if best else 0.0


def usual_discount(rank: int) -> float:
    return 1 / log2(rank + 1)
