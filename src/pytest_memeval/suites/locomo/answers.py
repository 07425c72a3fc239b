"""LoCoMo's answers, and their F1."""

from statistics import fmean

from pytest_memeval.scoring.answers.judge import Judge
from pytest_memeval.scoring.answers.prompts import Style
from pytest_memeval.scoring.answers.token_f1 import token_f1
from pytest_memeval.settings.models import AnswerSettings
from pytest_memeval.suites.shared.answers import AnyAnswer


class LocomoAnswer(AnyAnswer):
    """Its type is the category, "1" to "5"."""

    @property
    def style(self) -> Style:
        return "phrase"

    def matches(self, answer: str, gold: str) -> dict[str, float]:
        # LoCoMo rounds each question before it averages.
        return {"answer.f1": round(locomo_f1(answer, gold, self.question_type), 3)}

    def departure(self, judge: Judge) -> str | None:
        if judge.model is None:
            return None
        return "The benchmark has no judge of its own. Its official figure is answer.f1."


def locomo_f1(answer: str, gold: str, category: str) -> float:
    if category == "5":
        return float(
            any(p in answer.lower() for p in ("no information available", "not mentioned"))
        )
    if category == "1":
        parts = answer.split(",")
        return fmean(max(token_f1(part, wanted) for part in parts) for wanted in gold.split(","))
    return token_f1(answer, gold.partition(";")[0] if category == "3" else gold)


def reader_departures(answer: AnswerSettings) -> list[str]:
    return [
        "The reader gets no hint on dates for category 2, no choice of two answers for "
        "category 5, and no limit of 32 tokens unless max_output_tokens sets it."
    ]
