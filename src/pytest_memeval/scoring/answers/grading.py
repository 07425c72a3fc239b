"""Laying an answer and its verdict over what retrieval scored."""

from collections.abc import Sequence
from typing import Any

from pytest_memeval.models.client import ModelError
from pytest_memeval.scoring.answers.expectations import Expectation
from pytest_memeval.scoring.answers.judge import Judge, reference_of
from pytest_memeval.scoring.answers.questions import Question
from pytest_memeval.scoring.answers.strings import string_scores
from pytest_memeval.scoring.result import SHOWN_CHARACTERS, Score
from pytest_memeval.text import one_line, shorten

# Stands between the answers of a probe that has several questions.
NEXT_ANSWER = "\n[next question]\n"


def graded(
    base: Score, questions: Sequence[Question], answers: Sequence[str], judge: Judge | None
) -> Score:
    """`base` with the answers and their scores. With no judge, its outcome stands."""
    pairs, joined = list(zip(questions, answers, strict=True)), NEXT_ANSWER.join(answers)
    try:
        verdicts = [judge.judge(q.query.text, q.wanted, a) for q, a in pairs] if judge else []
    except ModelError as error:
        return errored(base, error, joined)
    first, scores = questions[0].wanted, dict(base.scores)
    if not isinstance(first, Expectation):
        scores |= string_scores(first, answers[0])
    changes: dict[str, Any] = {"answer": joined, "scores": scores}
    if verdicts:
        wrong = [pair for pair, verdict in zip(pairs, verdicts, strict=True) if not verdict.correct]
        scores |= {"answer.accuracy": float(not wrong), **verdicts[0].scores}
        # A scenario tests the memory: a good answer does not excuse a leak or a stale item.
        if not (isinstance(first, Expectation) and base.outcome == "failed"):
            changes |= _failure(base, *wrong[0]) if wrong else _PASSED
    return base.model_copy(update=changes)


def errored(base: Score, error: ModelError, answer: str | None = None) -> Score:
    """The answer is kept, so that it can be judged again."""
    changes = {"outcome": "errored", "reason": str(error), "cause": None, "answer": answer}
    return base.model_copy(update=changes)


_PASSED = {"outcome": "passed", "reason": None, "cause": None}


def _failure(base: Score, question: Question, answer: str) -> dict[str, Any]:
    wanted, said = question.wanted, f'"{one_line(answer, 100)}"'
    changes: dict[str, Any] = {"outcome": "failed", "cause": None}
    if isinstance(wanted, Expectation):
        changes["expected"] = shorten(wanted.text, SHOWN_CHARACTERS)
        text = shorten(question.query.text, SHOWN_CHARACTERS)
        if base.asked and base.asked.text != text:
            # What is shown belongs to the probe's other question.
            asked = base.asked.model_copy(update={"text": text})
            changes |= {"asked": asked, "evidence": []}
    elif not base.expected:
        changes["expected"] = shorten(reference_of(wanted), SHOWN_CHARACTERS)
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
