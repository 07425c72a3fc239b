"""One anchor's metrics, and its result."""

from collections.abc import Mapping

from pytest_memeval.cases.result import SHOWN_CHARACTERS, Moment, Score
from pytest_memeval.suites.streammembench.scoring.progress import Progress, Turn
from pytest_memeval.suites.streammembench.stream import Anchor, Segment
from pytest_memeval.text import one_line, shorten

_ABOUT = "Uses what it saw in the stream when first asked, and again in a later, related task."
_BY_QUERY = (
    "StreamMemBench's fidelity is null: it needs the adapter's export(request), which is missing "
    "or switched off. fidelity_by_query judges what the first request retrieves, and is not "
    "comparable with it."
)
_REPLACED = (
    "The judge model repeated an expected behaviour in its feedback. The engine must not see "
    "that, so it was given the deterministic feedback instead."
)


def metrics(progress: Progress) -> dict[str, float | None]:
    fidelity, exchange, followup = progress.fidelity, progress.exchange, progress.followup
    assert fidelity and exchange and followup
    preserved, revised = float(fidelity.preserved), exchange.revised
    return {
        **(
            {"fidelity": preserved}
            if fidelity.mode == "saved_records"
            else {"fidelity": None, "fidelity_by_query": preserved}
        ),
        "initial_evidence_use": float(exchange.initial.verdict.affirmed),
        # Null, so that the mean is over the anchors that needed a revision.
        "feedback_incorporation": float(revised.verdict.affirmed) if revised else None,
        "followup_reuse": float(followup.verdict.affirmed),
    }


def score_anchor(
    segment: Segment, anchor: Anchor, progress: Progress, warnings: Mapping[str, str]
) -> Score:
    """It passes when the first answer and the follow-up were both affirmed."""
    fidelity, exchange, followup = progress.fidelity, progress.exchange, progress.followup
    assert fidelity and exchange and followup
    first = exchange.initial
    name, task, turn = (
        ("follow-up", anchor.followup, followup)
        if first.verdict.affirmed
        else ("first", anchor.initial, first)
    )
    score = Score(
        outcome="passed" if turn.verdict.affirmed else "failed",
        scores=metrics(progress),
        about=_ABOUT,
        told=[
            Moment(time=segment.start.isoformat(), action="stream", text=_shown(text))
            for text in anchor.observations[:3]
        ],
        asked=Moment(time=segment.end.isoformat(), action="ask", text=_shown(task.request)),
        expected=_shown(f"{task.expected_behavior} ({anchor.statement})"),
        evidence=turn.evidence,
        answer=_shown(turn.answer),
        context_tokens=first.context_tokens,
        warnings=dict(warnings),
    )
    if not turn.verdict.affirmed:
        score.reason = one_line(f"The {name} answer was not affirmed. {turn.verdict.reason}", 300)
        score.cause = _cause(turn, lost=fidelity.mode == "saved_records" and not fidelity.preserved)
    if fidelity.mode == "by_query":
        score.warnings["stream_no_export"] = _BY_QUERY
    if first.verdict.replaced:
        score.warnings["stream_feedback_replaced"] = _REPLACED
    return score


def _cause(turn: Turn, *, lost: bool) -> str:
    if turn.retrieved:
        return "answered_wrongly"
    return "never_stored" if lost else "not_retrieved"


def _shown(text: str) -> str:
    return shorten(text, SHOWN_CHARACTERS)
