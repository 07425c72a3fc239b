"""Retrieval as LongMemEval counts it."""

from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import replace
from math import log2

from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.formula import Formula, Units, depths
from pytest_memeval.scoring.gold import Gold
from pytest_memeval.scoring.rank_metrics import Scores, ndcg

# Its code has no fractional recall.
METRICS = ("recall_any", "recall_all", "ndcg_any")
_ASSISTANT = "assistant_session"


def _discount(rank: int) -> float:
    """Ranks 1 and 2 weigh alike."""
    return 1 / log2(max(rank, 2))


class _Official(Formula):
    keeps_blank_turns = True
    null_warnings = {
        "ranking_too_short": "LongMemEval's session figures read down a ranking of turns until it "
        "covers K sessions. Where top-k turns cover fewer, they are null. Raise --memeval-top-k."
    }

    def scores(self, gold: Gold, cited: Citations, units: Units, top_k: int) -> Scores:
        events = list(cited.events())
        corpus = max(gold.candidates.values())
        # LongMemEval ranks the whole corpus. A shorter list that top-k did not cut is all there is.
        cut = len(cited.items) >= top_k and len(events) < corpus
        scores: Scores = {}
        for unit, ids in gold.ids.items():
            ranking = [units[unit].get(event or "", place) for place, event in enumerate(events)]
            for k in depths(self.cutoffs, top_k):
                depth: int | None = k
                if unit == "session" and "turn" in units:
                    depth = turns_for_sessions(ranking, k) or (None if cut else max(k, corpus + 1))
                found: Mapping[str, float | None] = dict.fromkeys(METRICS)
                if depth is not None:
                    found = longmemeval_metrics(ranking, ids, len(gold.event_ids), depth)
                scores |= {f"{unit}.{metric}@{k}": value for metric, value in found.items()}
        return scores


class _Usual(Formula):
    def scores_apart(self, gold: Gold, cited: Citations, units: Units, top_k: int) -> Scores:
        """For a question that only the assistant's turns answer."""
        sessions = units.get("session", {})
        wanted = frozenset(sessions[event] for event in gold.event_ids)
        if gold.answer and gold.answer.unanswerable:
            return {}
        apart = replace(gold, ids={_ASSISTANT: wanted})
        return self.scores(apart, cited, {_ASSISTANT: sessions}, top_k)


# Our count, with the benchmark's weights.
USUAL = _Usual(name="longmemeval", discount=_discount)
OFFICIAL = _Official(name="longmemeval_official")


def longmemeval_metrics(
    ranking: Sequence[Hashable], gold: Set[str], gold_documents: int, k: int
) -> dict[str, float]:
    """LongMemEval's own: an id takes a rank, and earns a gain, each time that it appears."""
    top = ranking[:k]
    hits = [rank for rank, name in enumerate(top, 1) if name in gold]
    return {
        "recall_any": float(bool(hits)),
        "recall_all": float(gold <= set(top)),
        "ndcg_any": ndcg(hits, min(gold_documents, k), _discount),
    }


def turns_for_sessions(sessions: Sequence[Hashable], k: int) -> int | None:
    """How many turns of a ranking cover `k` sessions, given each turn's. None if too few."""
    seen = set()
    for rank, session in enumerate(sessions, 1):
        seen.add(session)
        if len(seen) == k:
            return rank
    return None
