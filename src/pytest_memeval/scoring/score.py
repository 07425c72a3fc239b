"""Scoring a case: first what is errored or unsupported, then the rest by its own scorer."""

from collections.abc import Sequence

from pytest_memeval.cases.case import Case, Probe
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import Score
from pytest_memeval.play.capabilities import explain_missing


def score_case(case: Case, recording: Recording, probes: Sequence[Probe]) -> dict[str, Score]:
    """Probe id -> its score, in the order of `probes`."""
    scores = {p.ref.id: score for p in probes if (score := unscorable(p, recording))}
    if scorable := [probe for probe in probes if probe.ref.id not in scores]:
        assert case.scorer
        scores |= case.scorer.score(case, recording, scorable)
    return {probe.ref.id: scores[probe.ref.id] for probe in probes}


def unscorable(probe: Probe, recording: Recording) -> Score | None:
    """The score of a probe that could not be put to the engine, or None if it was."""
    if missing := probe.needs - recording.capabilities:
        return Score(outcome="unsupported", reason=explain_missing(missing))
    if recording.error:
        return Score(outcome="errored", reason=recording.error.partition("\n")[0])
    replies = [recording.replies[read] for read in probe.reads]
    # Later reads may be optional, such as an export that only sharpens the verdict.
    reasons = [replies[0].unsupported]
    for reply in replies:
        # A probe cannot be judged on a memory that was not told everything.
        needed = ("ingest", "write", *sorted(probe.needs))
        reasons += [reply.left_out.get(method) for method in needed]
    reason = next(filter(None, reasons), None)
    return Score(outcome="unsupported", reason=reason) if reason else None
