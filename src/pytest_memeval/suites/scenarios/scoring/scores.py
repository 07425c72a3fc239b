"""Scoring the probes of a scenario."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_memeval.cases.case import Ask, Case, Probe
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import LEAK_RATE, LEAK_RULE, LEAKS, UNMET, Score
from pytest_memeval.contract import Query
from pytest_memeval.scoring.answers.wanted import AnswerScorer, Wanted
from pytest_memeval.scoring.reading.umpire import Doubt, Umpire
from pytest_memeval.scoring.score import score_case
from pytest_memeval.suites.scenarios.checks import Check, Checks
from pytest_memeval.suites.scenarios.scoring import story
from pytest_memeval.suites.scenarios.scoring.answers import (
    abstaining_in_words,
    checks_on_answers,
    expectation,
)
from pytest_memeval.suites.scenarios.scoring.diagnosis import (
    CAUSES,
    Problem,
    quoted,
    why_unwanted,
)
from pytest_memeval.suites.scenarios.scoring.history import History
from pytest_memeval.suites.scenarios.scoring.leaks import Guard, Leak
from pytest_memeval.suites.scenarios.scoring.rules import Judged
from pytest_memeval.suites.scenarios.scoring.weighing import Doubts
from pytest_memeval.suites.scenarios.scoring.write_policy import write_policy
from pytest_memeval.text import count_tokens

_PRIORITY = {cause: place for place, cause in enumerate(CAUSES)}
# How many statements of one probe are put to the judge.
_MOST_RULINGS = 8


class ScenarioScorer(AnswerScorer):
    """For probes that expect `Checks`."""

    def score(self, case: Case, recording: Recording, probes: Sequence[Probe]) -> dict[str, Score]:
        guard = Guard(History(case, recording))
        return {probe.ref.id: _score(probe, guard, {})[0] for probe in probes}

    def settle(
        self, case: Case, recording: Recording, probes: Sequence[Probe], umpire: Umpire
    ) -> dict[str, Score]:
        guard = Guard(History(case, recording))
        return {probe.ref.id: _settle(probe, guard, umpire) for probe in probes}

    def wanted(self, probe: Probe, queries: Mapping[str, Query]) -> Mapping[str, Wanted]:
        checks = [check for check in checks_on_answers(_checks(probe)) if check.read in queries]
        return {check.read: expectation(check, queries[check.read]) for check in checks}

    def gold_ids(self, probe: Probe) -> Sequence[str]:
        return _checks(probe).rests_on

    def is_asked(self, probe: Probe, recording: Recording, score: Score) -> bool:
        return score.outcome in ("passed", *UNMET)

    def for_judging(
        self, case: Case, recording: Recording, scores: Mapping[str, Score], probes: Sequence[Probe]
    ) -> dict[str, Score]:
        return score_case(case, recording, list(filter(None, map(abstaining_in_words, probes))))


def _checks(probe: Probe) -> Checks:
    assert isinstance(probe.expect, Checks)
    return probe.expect


def _score(probe: Probe, guard: Guard, rulings: Mapping[Doubt, bool]) -> tuple[Score, Doubts]:
    """Undecided if the outcome turns on a statement that the rules cannot read."""
    doubts = Doubts(rulings=rulings)
    worst = _score_with(probe, guard, doubts)
    if not doubts.open or worst.outcome == "passed":
        return worst, doubts
    doubts = replace(doubts, in_favour=True)
    best = _score_with(probe, guard, doubts)
    if best.outcome == "failed" or best.outcome == worst.outcome:
        return best, doubts
    quotes = list(doubts.open.values())
    quote = worst.quote if worst.quote in quotes else quotes[0]
    reason = f"It is unclear what {quoted(quote.statement, 90)} says of {quoted(quote.value)}."
    changes = {"outcome": "undecided", "reason": reason, "cause": None, "quote": quote}
    # Its figures are the worst, so that doubt raises none.
    shown = worst if worst.outcome == "failed" else best
    return shown.model_copy(update={**changes, "scores": worst.scores}), doubts


def _settle(probe: Probe, guard: Guard, umpire: Umpire) -> Score:
    from pytest_memeval.models.client import ModelError
    from pytest_memeval.scoring.answers.grading import errored

    score, doubts = _score(probe, guard, {})
    rulings: dict[Doubt, bool] = {}
    for doubt in list(doubts.open)[:_MOST_RULINGS]:
        try:
            ruling = umpire(doubt)
        except ModelError as error:
            return errored(score, error)
        if ruling is not None:
            rulings[doubt] = ruling
            score, _ = _score(probe, guard, rulings)
        if score.outcome != "undecided":
            return score.model_copy(update={"settled": True})
    return score


def _score_with(probe: Probe, guard: Guard, doubts: Doubts) -> Score:
    """A leak fails a probe whatever it asks. One in a reply of no probe fails them all."""
    score = _checked(probe, guard.history, doubts)
    if not guard.applies:
        return score
    own = guard.in_reads_of(probe)
    leak = own or guard.in_other_reads
    if leak and score.cause not in LEAKS:
        changes = _leaked(leak, doubts)
        if score.outcome == "failed" and not own:
            changes = {"reason": f"{score.reason} Also: {changes['reason']}"}
        score = score.model_copy(update=changes)
    if score.outcome != "unsupported":
        score.scores[LEAK_RATE] = float(bool(leak) or score.cause in LEAKS)
    return score


def _leaked(leak: Leak, doubts: Doubts) -> dict[str, object]:
    reading, value = leak.reading, leak.value
    judged = Judged(Check(read=reading.step.id, absent=(value,)), reading, doubts)
    problem = next(iter(judged.problems), None) or why_unwanted(value, None, reading)
    basis = Checks(each=(), rests_on=tuple(told.id for told in reading.sources(value)))
    told = story.told(basis, judged, problem)
    background, left_out = story.background(judged, told)
    return {
        "outcome": "failed",
        "cause": problem.cause,
        "reason": f"{problem.reason[:-1]} ({leak.where})." if leak.where else problem.reason,
        "about": LEAK_RULE,
        "told": told,
        "background": background,
        "left_out": left_out,
        "asked": story.asked(reading),
        "expected": story.expected(judged.check),
        "evidence": story.evidence(judged),
        "quote": None,
    }


def _checked(probe: Probe, history: History, doubts: Doubts) -> Score:
    checks, judged = _checks(probe), []
    for check in checks.each:
        reading = history.reads[check.read]
        if not reading.reply.unsupported:
            judged.append(Judged(check, reading, doubts, checks.each))
        elif isinstance(reading.step, Ask):
            return Score(outcome="unsupported", reason=reading.reply.unsupported)
    if broken := [problem for one in judged if one.check.premise for problem in one.unwanted]:
        return Score(outcome="unsupported", reason=f"its premise fails: {broken[0].reason}")
    faults = [(one, problem) for one in judged for problem in one.problems]
    shown, problem = min(faults, key=lambda f: _PRIORITY[f[1].cause], default=(judged[0], None))
    if reason := _cannot_be_judged(shown, problem):
        return Score(outcome="unsupported", reason=reason)
    figures, basis = write_policy(judged) if probe.ref.axis == "write_quality" else ({}, None)
    question, told = judged[0].reading, story.told(checks, shown, problem)
    background, left_out = story.background(shown, told)
    score = Score(
        outcome="failed" if problem else "passed",
        scores=figures,
        reason=problem.reason if problem else None,
        cause=problem.cause if problem else None,
        about=checks.about or None,
        told=told,
        background=background,
        left_out=left_out,
        asked=story.asked(shown.reading),
        expected=story.expected(shown.check),
        evidence=story.evidence(shown),
        quote=problem.quote if problem else None,
        basis=basis,
        warnings=_warnings(judged),
    )
    if isinstance(question.step, Ask):
        score.context_tokens = sum(count_tokens(item.text) for item in question.reply.evidence)
        score.candidates = {"item": question.told_count, "top_k": question.step.query.top_k}
    return score


def _cannot_be_judged(judged: Judged, problem: Problem | None) -> str | None:
    if problem is None:
        return None
    if problem.cause == "over_limit" and judged.reading.history.recording.uncut:
        return "the full-context control has no top-k"
    cited = any(item.source_ids for item in judged.reading.uncut)
    if problem.cause == "missing_link" and judged.check.conflict and not cited:
        return "conflicts are linked by source id, and the evidence has no `source_ids`"
    return None


def _warnings(judged: Sequence[Judged]) -> dict[str, str]:
    warnings = {}
    if not any(one.check.present for one in judged):
        warnings["no_control"] = (
            "An empty memory would pass this probe. "
            "Add a value that must be present, on another question if need be."
        )
    for one in judged:
        unwanted = (*one.check.absent, *one.check.stale, *one.check.ahead_of, *one.check.hearsay)
        if untold := [value for value in unwanted if not one.reading.sources(value)]:
            warnings["never_told"] = (
                f"{quoted(untold[0])} was never told, so no memory could have given it back. "
                "Check its spelling."
            )
    return warnings
