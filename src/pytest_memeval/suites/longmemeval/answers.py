"""LongMemEval's answers, and the format in which its own judge takes them."""

from pytest_memeval.cases.result import Result
from pytest_memeval.settings.models import AnswerSettings
from pytest_memeval.suites.shared.answers import AnyAnswer

_PROMPTS = {
    "temporal-reasoning": "longmemeval_temporal",
    "knowledge-update": "longmemeval_update",
    "single-session-preference": "longmemeval_preference",
}


class LongMemEvalAnswer(AnyAnswer):
    official_judge = "gpt-4o-2024-08-06"

    @property
    def prompt_name(self) -> str:
        if self.unanswerable:
            return "abstention"
        return _PROMPTS.get(self.question_type, "longmemeval")

    @property
    def reference(self) -> str:
        # Where there is no answer, the text says why.
        return self.accepted


def reader_departures(answer: AnswerSettings) -> list[str]:
    if answer.order == "date":
        return []
    return ["The reader gets the evidence by rank, not by date (answer.order)."]


def hypothesis(result: Result) -> dict[str, str | None]:
    return {"question_id": result.cluster, "hypothesis": result.answer}
