"""Whether a benchmark's reader had the gold before it, which is what a wrong answer is laid to.

Retrieval's own outcome does not say. It passes on any turn of a gold session, and fails gold that
an item cites beyond the first top-k units, though the reader saw that item.
"""

from collections.abc import Sequence

from pytest_memeval.cases.case import Ask, Case
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import Score
from pytest_memeval.contract import Evidence, Scope
from pytest_memeval.scoring.citations import Citer
from pytest_memeval.scoring.gold import Gold


class GoldCheck:
    def __init__(self, case: Case, recording: Recording) -> None:
        self._units, self._replies = case.units, recording.replies
        self._scopes = {s.id: s.query.scope for s in case.steps if isinstance(s, Ask)}
        self._citer = Citer(case, "source_ids" in recording.capabilities)

    def as_read(self, score: Score, gold: Gold, read: str) -> Score:
        """`score`, passed if the reader got all of the gold whole, and failed if it did not."""
        if score.outcome not in ("passed", "failed") or not any(gold.ids.values()):
            return score
        reply, scope = self._replies[read], self._scopes[read]
        whole = reply.evidence[:-1] if reply.shortened else reply.evidence
        if self._holds(whole, gold, scope):
            return score.model_copy(update={"outcome": "passed", "reason": None, "cause": None})
        if score.outcome == "failed":
            return score
        cause, reason = "not_retrieved", f"found the gold {gold.unit}, but not all its gold turns"
        if reply.over_budget and self._holds((*whole, *reply.over_budget), gold, scope):
            cause, reason = "cut_by_budget", "some of the gold lies past the token budget"
        return score.model_copy(update={"outcome": "failed", "reason": reason, "cause": cause})

    def _holds(self, evidence: Sequence[Evidence], gold: Gold, scope: Scope) -> bool:
        cited = self._citer.cite(evidence, scope)
        return all(ids <= set(cited.ranking(self._units[unit])) for unit, ids in gold.ids.items())
