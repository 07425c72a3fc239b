"""The formulas of the retrieval metrics."""

from collections.abc import Hashable, Sequence, Set
from functools import lru_cache
from math import log2

METRICS = ("recall", "recall_any", "recall_all", "ndcg_any")
# LongMemEval's code has no fractional recall.
LONGMEMEVAL_METRICS = METRICS[1:]

Scores = dict[str, float | None]


@lru_cache(maxsize=8192)
def distinct_metrics(
    unit: str, hits: tuple[int, ...], gold: int, cutoffs: tuple[int, ...], longmemeval: bool
) -> Scores:
    """Every metric at every cutoff. `hits` are the ranks, from 1, of the gold that was found."""
    scores: Scores = {}
    for k in cutoffs:
        found = [rank for rank in hits if rank <= k]
        scores[f"{unit}.recall@{k}"] = len(found) / gold
        scores[f"{unit}.recall_any@{k}"] = float(bool(found))
        scores[f"{unit}.recall_all@{k}"] = float(len(found) == gold)
        scores[f"{unit}.ndcg_any@{k}"] = _ndcg(found, min(gold, k), longmemeval)
    return scores


def longmemeval_metrics(
    ranking: Sequence[Hashable], gold: Set[str], gold_documents: int, k: int
) -> dict[str, float]:
    """LongMemEval's own: an id takes a rank, and earns a gain, each time that it appears."""
    top = ranking[:k]
    hits = [rank for rank, name in enumerate(top, 1) if name in gold]
    return {
        "recall_any": float(bool(hits)),
        "recall_all": float(gold <= set(top)),
        "ndcg_any": _ndcg(hits, min(gold_documents, k), longmemeval=True),
    }


def turns_for_sessions(sessions: Sequence[Hashable], k: int) -> int | None:
    """How many turns of a ranking cover `k` sessions, given each turn's. None if too few."""
    seen = set()
    for rank, session in enumerate(sessions, 1):
        seen.add(session)
        if len(seen) == k:
            return rank
    return None


def locomo_recall(listed: Sequence[str], retrieved: Sequence[Hashable]) -> float:
    """LoCoMo's own, as its report counts it: every entry as spelled, and 0 if there is none."""
    return sum(entry in retrieved for entry in listed) / len(listed) if listed else 0.0


def _ndcg(hits: Sequence[int], best: int, longmemeval: bool) -> float:
    def weight(rank: int) -> float:
        # LongMemEval weighs ranks 1 and 2 alike.
        return 1 / log2(max(rank, 2) if longmemeval else rank + 1)

    return sum(map(weight, hits)) / sum(map(weight, range(1, best + 1))) if best else 0.0
