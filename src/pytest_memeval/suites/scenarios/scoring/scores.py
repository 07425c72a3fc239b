"""Scoring the probes of a scenario."""

from collections.abc import Mapping, Sequence

from pytest_memeval.cases.case import Ask, Case, Probe
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import Score
from pytest_memeval.contract import Query
from pytest_memeval.scoring.answers.wanted import AnswerScorer, Wanted
from pytest_memeval.scoring.score import score_case
from pytest_memeval.suites.scenarios.checks import Checks
from pytest_memeval.suites.scenarios.scoring import story
from pytest_memeval.suites.scenarios.scoring.answers import (
    abstaining_in_words,
    checks_on_answers,
    expectation,
)
from pytest_memeval.suites.scenarios.scoring.diagnosis import CAUSES, Problem, quoted
from pytest_memeval.suites.scenarios.scoring.history import History
from pytest_memeval.suites.scenarios.scoring.rules import Judged
from pytest_memeval.suites.scenarios.scoring.write_policy import write_policy
from pytest_memeval.text import count_tokens

_PRIORITY = {cause: place for place, cause in enumerate(CAUSES)}


class ScenarioScorer(AnswerScorer):
    """For probes that expect `Checks`."""

    def score(self, case: Case, recording: Recording, probes: Sequence[Probe]) -> dict[str, Score]:
        history = History(case, recording)
        return {probe.ref.id: _score(probe, _checks(probe), history) for probe in probes}

    def wanted(self, probe: Probe, queries: Mapping[str, Query]) -> Mapping[str, Wanted]:
        checks = [check for check in checks_on_answers(_checks(probe)) if check.read in queries]
        return {check.read: expectation(check, queries[check.read].text) for check in checks}

    def gold_ids(self, probe: Probe) -> Sequence[str]:
        return _checks(probe).rests_on

    def is_asked(self, probe: Probe, recording: Recording, score: Score) -> bool:
        return score.outcome in ("passed", "failed")

    def for_judging(
        self, case: Case, recording: Recording, scores: Mapping[str, Score], probes: Sequence[Probe]
    ) -> dict[str, Score]:
        return score_case(case, recording, list(filter(None, map(abstaining_in_words, probes))))


def _checks(probe: Probe) -> Checks:
    assert isinstance(probe.expect, Checks)
    return probe.expect


def _score(probe: Probe, checks: Checks, history: History) -> Score:
    judged = []
    for check in checks.each:
        reading = history.reads[check.read]
        if not reading.reply.unsupported:
            judged.append(Judged(check, reading, checks.each))
        elif isinstance(reading.step, Ask):
            return Score(outcome="unsupported", reason=reading.reply.unsupported)
    if broken := [problem for one in judged if one.check.premise for problem in one.unwanted]:
        return Score(outcome="unsupported", reason=f"its premise fails: {broken[0].reason}")
    faults = [(one, problem) for one in judged for problem in one.problems]
    shown, problem = min(faults, key=lambda f: _PRIORITY[f[1].cause], default=(judged[0], None))
    if reason := _cannot_be_judged(shown, problem):
        return Score(outcome="unsupported", reason=reason)
    figures, basis = write_policy(judged) if probe.ref.axis == "write_quality" else ({}, None)
    question = judged[0].reading
    score = Score(
        outcome="failed" if problem else "passed",
        scores=figures,
        reason=problem.reason if problem else None,
        cause=problem.cause if problem else None,
        about=checks.about or None,
        told=story.told(checks, shown, problem),
        asked=story.asked(shown.reading),
        expected=story.expected(shown.check),
        evidence=story.evidence(shown),
        basis=basis,
        warnings=_warnings(judged),
    )
    if isinstance(question.step, Ask):
        score.context_tokens = sum(count_tokens(item.text) for item in question.reply.evidence)
        score.candidates = {"item": len(question.told()), "top_k": question.step.query.top_k}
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
