"""Scoring a benchmark's questions by what the engine retrieved."""

from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass

from pytest_memeval.cases.case import Ask, Case, Ingest, Probe
from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.cases.result import SHOWN_CHARACTERS, Moment, Retrieved, Score
from pytest_memeval.contract import Event, Query
from pytest_memeval.scoring.answers.wanted import AnswerScorer, Wanted
from pytest_memeval.scoring.citations import Citations, Citer
from pytest_memeval.scoring.formula import Formula
from pytest_memeval.scoring.gold import Gold
from pytest_memeval.scoring.gold_check import GoldCheck
from pytest_memeval.scoring.score import unscorable
from pytest_memeval.scoring.sessions import Sessions
from pytest_memeval.text import count_tokens, plural, shorten

_MOST_TOLD = 5
_MOST_NAMED = 8

_WARNINGS = {
    "attributed_by_text": "The engine gave evidence without source ids, so it was traced to "
    "events by its text. Return `source_ids` for figures that rest on the engine's own word.",
    "unattributed_evidence": "Some evidence has no source ids and does not repeat what was told, "
    "so its retrieval figures are null. Return `source_ids`, or judge answers with a reader.",
    "unknown_source_ids": "The engine cited ids that it was never given. "
    "Put the `id` of each event in `source_ids`.",
    "attributed_to_sessions": "The engine cites whole sessions, so questions pass by their "
    "sessions, and figures for turns are null. Compare it with others by `session.*`.",
}


@dataclass(frozen=True)
class RetrievalScorer(AnswerScorer):
    """For probes that expect `Gold`."""

    formula: Formula

    def score(self, case: Case, recording: Recording, probes: Sequence[Probe]) -> dict[str, Score]:
        events = {name for probe in probes for name in _gold(probe).event_ids}
        scoring = _Scoring(case, recording, self.formula, events)
        return {probe.ref.id: scoring.score(probe.reads[0], _gold(probe)) for probe in probes}

    def wanted(self, probe: Probe, queries: Mapping[str, Query]) -> Mapping[str, Wanted]:
        answer = _gold(probe).answer
        return {probe.reads[0]: answer} if answer else {}

    def gold_ids(self, probe: Probe) -> Sequence[str]:
        return _gold(probe).event_ids

    def is_asked(self, probe: Probe, recording: Recording, score: Score) -> bool:
        # A question can be answered even if its retrieval cannot be scored.
        return unscorable(probe, recording) is None

    def for_judging(
        self, case: Case, recording: Recording, scores: Mapping[str, Score], probes: Sequence[Probe]
    ) -> dict[str, Score]:
        check = GoldCheck(case, recording)
        return {p.ref.id: check.as_read(scores[p.ref.id], _gold(p), p.reads[0]) for p in probes}


def _gold(probe: Probe) -> Gold:
    assert isinstance(probe.expect, Gold)
    return probe.expect


class _Scoring:
    def __init__(
        self, case: Case, recording: Recording, formula: Formula, gold_events: Set[str]
    ) -> None:
        self._case, self._recording, self._formula = case, recording, formula
        self._citer = Citer(case, "source_ids" in recording.capabilities)
        self._queries: dict[str, Query] = {}
        self._events: dict[str, Event] = {}
        for step in case.steps:
            if isinstance(step, Ask):
                self._queries[step.id] = step.query
            elif isinstance(step, Ingest):
                self._events |= {e.id: e for e in step.events if e.id in gold_events}
        # The same few hundred texts come back for every question of a conversation.
        self._shown: dict[tuple[str, str | None], Retrieved] = {}
        self._sessions = self._sessions_if_cited_whole()
        self._unmeasured = self._sessions.finer_units() if self._sessions else set()

    def _sessions_if_cited_whole(self) -> Sessions | None:
        replies = self._recording.replies
        # Most engines end here, before the events are read again.
        if all(len(i.source_ids) == 1 for reply in replies.values() for i in reply.evidence):
            return None
        cited = (
            self._citer.cite(replies[read].evidence, query.scope)
            for read, query in self._queries.items()
            if read in replies
        )
        sessions = Sessions(self._case)
        return sessions if sessions.are_all_that_is_cited(cited) else None

    def score(self, read: str, gold: Gold) -> Score:
        query, reply = self._queries[read], self._recording.replies[read]
        cited = self._citer.cite(reply.evidence, query.scope)
        # The figures rest on `gold`, and the outcome on what this engine can tell apart.
        aim, units = gold, self._case.units.get(gold.unit, {})
        if self._sessions and gold.unit in self._unmeasured and gold.ids.get(gold.unit):
            aim, units = self._sessions.widened(gold), self._sessions.of
        wanted = aim.ids.get(aim.unit, frozenset())
        score = Score(
            outcome="unsupported",
            asked=Moment(time=query.now.isoformat(), action="ask", text=_short(query.text)),
            expected=_expected(aim, wanted),
            evidence=self._retrieved(reply, cited, aim, units, query.top_k),
            context_tokens=sum([count_tokens(item.text) for item in reply.evidence]),
        )
        if not wanted and not self._formula.empty_is_miss:
            score.reason = f"not scored for retrieval: {gold.why_empty}"
            apart = self._formula.scores_apart(gold, cited, self._case.units, query.top_k)
            score.scores = apart if cited.basis else dict.fromkeys(apart)
            score.basis = cited.basis if apart else None
            return score
        score.scores = self._formula.scores(gold, cited, self._case.units, query.top_k)
        score.candidates = dict(gold.candidates)
        score.basis = cited.basis
        score.warnings = _warnings(cited)
        if None in score.scores.values():
            score.warnings |= self._formula.null_warnings
        if coarse := [name for name in score.scores if name.partition(".")[0] in self._unmeasured]:
            score.scores |= dict.fromkeys(coarse)
            score.warnings["attributed_to_sessions"] = _WARNINGS["attributed_to_sessions"]
        if cited.basis is None:
            score.scores = dict.fromkeys(score.scores)
            score.reason = "the evidence has no source ids, and does not repeat what was told"
        else:
            self._decide(score, read, aim, units, cited)
        return score

    def _decide(
        self, score: Score, read: str, gold: Gold, units: Mapping[str, str], cited: Citations
    ) -> None:
        top_k = self._queries[read].top_k
        wanted = self._formula.wanted(gold)
        depth = None if self._recording.uncut else top_k
        missed = wanted - set(cited.ranking(units, depth))
        if wanted and not missed:
            score.outcome = "passed"
            if not self._recording.uncut and score.scores.get(f"{gold.unit}.stale_first@{top_k}"):
                score.outcome, score.cause = "failed", "stale_value"
                score.reason = "found all its gold, but behind what that replaced"
                score.told = [_moment(self._events[e]) for e in gold.event_ids[:_MOST_TOLD]]
            return
        score.outcome = "failed"
        events = [name for name in gold.event_ids if units.get(name) in missed]
        score.told = [_moment(self._events[e]) for e in events[:_MOST_TOLD]]
        if not wanted:
            score.reason = self._formula.empty_is_miss
            score.cause = "faulty_gold"
            return
        found = f"{len(wanted) - len(missed)} of {plural(len(wanted), f'gold {gold.unit}')}"
        score.reason = f"found {found} in the top {top_k}; missed {_named(missed)}"
        score.cause = self._cause(read, cited, units, events)

    def _cause(
        self, read: str, cited: Citations, units: Mapping[str, str], events: Sequence[str]
    ) -> str:
        reply = self._recording.replies[read]
        if not events:
            return "faulty_gold"
        if any(event in self._recording.refusals for event in events):
            return "refused"
        missed: set[Hashable] = {units[event] for event in events}
        if reply.over_budget:
            dropped = self._citer.cite(reply.over_budget, self._queries[read].scope)
            if missed.intersection(dropped.ranking(units)):
                return "cut_by_budget"
        return "outranked" if missed <= set(cited.ranking(units)) else "not_retrieved"

    def _retrieved(
        self, reply: Reply, cited: Citations, gold: Gold, units: Mapping[str, str], top_k: int
    ) -> list[Retrieved]:
        wanted = gold.ids.get(gold.unit, frozenset())
        stale = {name for change in gold.changes for name in change.old}
        shown = []
        for item, events in zip(reply.evidence[:top_k], cited.items, strict=False):
            note = None if events else "untraced"
            for event in events:
                if units.get(event) in wanted:
                    note = "gold"
                elif units.get(event) in stale and item.current is not False:
                    note = note or "stale"
            if (known := self._shown.get((item.text, note))) is None:
                known = self._shown[item.text, note] = Retrieved(text=_short(item.text), note=note)
            shown.append(known)
        return shown


def _warnings(cited: Citations) -> dict[str, str]:
    applies = {
        "attributed_by_text": cited.basis == "text" and bool(cited.items),
        "unattributed_evidence": cited.basis is None,
        "unknown_source_ids": cited.foreign,
    }
    return {code: _WARNINGS[code] for code, raised in applies.items() if raised}


def _expected(gold: Gold, wanted: Set[str]) -> str | None:
    parts = [f"{gold.unit} {_named(wanted)}"] if wanted else []
    if gold.answer and gold.answer.text:
        parts.append(f"answer: {gold.answer.text}")
    return _short("; ".join(parts)) or None


def _named(ids: Set[str]) -> str:
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    return ", ".join(sorted(ids)[:_MOST_NAMED]) + more


def _moment(event: Event) -> Moment:
    action = event.role if event.source == "chat" else event.source
    text = f"{event.speaker}: {event.text}" if event.speaker else event.text
    return Moment(time=event.time.isoformat(), action=action, text=_short(text))


def _short(text: str) -> str:
    return shorten(text, SHOWN_CHARACTERS)
