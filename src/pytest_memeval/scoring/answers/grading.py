"""Laying an answer and its verdict over what retrieval scored."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pytest_memeval.cases.result import SHOWN_CHARACTERS, Moment, Retrieved, Score
from pytest_memeval.contract import Evidence
from pytest_memeval.models.client import ModelError
from pytest_memeval.scoring.answers.judge import Judge
from pytest_memeval.scoring.answers.questions import Question
from pytest_memeval.text import one_line, shorten

# Stands between the answers of a probe that has several questions.
NEXT_ANSWER = "\n[next question]\n"


class Answered(NamedTuple):
    question: Question
    evidence: Sequence[Evidence]
    answer: str


def graded(base: Score, answered: Sequence[Answered], judge: Judge | None) -> Score:
    """`base` with the answers and their scores. With no judge, its outcome stands."""
    joined = NEXT_ANSWER.join(one.answer for one in answered)
    try:
        verdicts = (
            [q.wanted.verdict(judge, q.query.text, a) for q, _, a in answered] if judge else []
        )
    except ModelError as error:
        return errored(base, error, joined)
    first, scores = answered[0].question.wanted, dict(base.scores)
    scores |= first.string_scores(answered[0].answer)
    changes: dict[str, Any] = {"answer": joined, "scores": scores}
    if verdicts:
        wrong = [
            one for one, verdict in zip(answered, verdicts, strict=True) if not verdict.correct
        ]
        scores |= {"answer.accuracy": float(not wrong), **verdicts[0].scores}
        # A good answer settles no doubt about the evidence, and a wrong one makes it moot.
        is_in_doubt = base.outcome == "undecided" and not wrong
        if first.outweighs_evidence or not (base.outcome == "failed" or is_in_doubt):
            changes |= _failure(base, wrong[0]) if wrong else _PASSED
            if wrong and wrong[0] is not answered[0] and base.asked:
                changes |= _shown(wrong[0])
    return base.model_copy(update=changes)


def errored(base: Score, error: ModelError, answer: str | None = None) -> Score:
    """The answer is kept, so that it can be judged again."""
    changes = {"outcome": "errored", "reason": str(error), "cause": None, "answer": answer}
    return base.model_copy(update=changes)


_PASSED = {"outcome": "passed", "reason": None, "cause": None}


def _failure(base: Score, one: Answered) -> dict[str, Any]:
    wanted, said = one.question.wanted, f'"{one_line(one.answer, 100)}"'
    changes: dict[str, Any] = {"outcome": "failed", "cause": None}
    changes["expected"] = shorten(wanted.expected(base), SHOWN_CHARACTERS)
    reason = f"The answer {said} was judged wrong"
    if wanted.unanswerable:
        reason, changes["cause"] = f"The answer {said} does not decline.", "no_abstention"
    elif base.outcome == "passed":
        reason, changes["cause"] = f"{reason}, though the evidence was there.", "answered_wrongly"
    elif base.outcome == "failed":
        reason, changes["cause"] = f"{reason}; {base.reason}.", base.cause
    else:
        reason += "."
    return changes | {"reason": reason}


def _shown(one: Answered) -> dict[str, Any]:
    """A probe shows its first question, unless the answer to another was wrong."""
    query = one.question.query
    shown = one.evidence[: query.top_k]
    text = shorten(query.text, SHOWN_CHARACTERS)
    return {
        "asked": Moment(time=query.now.isoformat(), action="ask", text=text),
        "evidence": [Retrieved(text=shorten(i.text, SHOWN_CHARACTERS)) for i in shown],
    }
