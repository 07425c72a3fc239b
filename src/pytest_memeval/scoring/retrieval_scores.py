"""A question's retrieval metrics, by the formula that its benchmark and profile ask for."""

from collections.abc import Mapping
from functools import lru_cache

from pytest_memeval.cases.gold import Gold
from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.rank_metrics import (
    LONGMEMEVAL_METRICS,
    Scores,
    distinct_metrics,
    locomo_recall,
    longmemeval_metrics,
    turns_for_sessions,
)

Units = Mapping[str, Mapping[str, str]]


def retrieval_scores(gold: Gold, cited: Citations, units: Units, top_k: int) -> Scores:
    """A unit in which the question has no gold gets no scores."""
    cutoffs = _cutoffs(gold.cutoffs, top_k)
    if gold.formula == "locomo_official":
        return _locomo_official(gold, cited, units, cutoffs)
    if gold.formula == "longmemeval_official":
        return _longmemeval_official(gold, cited, units, cutoffs)
    scores: Scores = {}
    for unit, ids in gold.ids.items():
        if ids:
            ranking = cited.ranking(units[unit], top_k)
            hits = tuple([rank for rank, name in enumerate(ranking, 1) if name in ids])
            scores |= distinct_metrics(unit, hits, len(ids), cutoffs, gold.formula == "longmemeval")
    return scores


@lru_cache
def _cutoffs(usual: tuple[int, ...], top_k: int) -> tuple[int, ...]:
    return (*(k for k in usual if k < top_k), top_k)


def _locomo_official(
    gold: Gold, cited: Citations, units: Units, cutoffs: tuple[int, ...]
) -> Scores:
    scores: Scores = {}
    for unit, listed in gold.listed.items():
        ranking = cited.ranking(units[unit], cutoffs[-1])
        scores |= {f"{unit}.recall@{k}": locomo_recall(listed, ranking[:k]) for k in cutoffs}
    return scores


def _longmemeval_official(
    gold: Gold, cited: Citations, units: Units, cutoffs: tuple[int, ...]
) -> Scores:
    events = list(cited.events())
    corpus = max(gold.candidates.values())
    # LongMemEval ranks the whole corpus. A shorter list that top-k did not cut is all there is.
    cut = len(cited.items) >= cutoffs[-1] and len(events) < corpus
    scores: Scores = {}
    for unit, ids in gold.ids.items():
        ranking = [units[unit].get(event or "", place) for place, event in enumerate(events)]
        for k in cutoffs:
            depth: int | None = k
            if unit == "session" and "turn" in units:
                depth = turns_for_sessions(ranking, k) or (None if cut else max(k, corpus + 1))
            found: Mapping[str, float | None] = dict.fromkeys(LONGMEMEVAL_METRICS)
            if depth is not None:
                found = longmemeval_metrics(ranking, ids, len(gold.event_ids), depth)
            scores |= {f"{unit}.{metric}@{k}": value for metric, value in found.items()}
    return scores
