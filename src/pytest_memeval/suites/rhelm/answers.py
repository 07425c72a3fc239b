"""RHELM's answers: three string matches, and a judge that gives two scores."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers import verdicts
from pytest_memeval.scoring.answers.judge import Judge, Verdict
from pytest_memeval.scoring.answers.prompts import Style
from pytest_memeval.suites.shared.answers import AnyAnswer

_VERDICT_TOKENS = 25


class RhelmAnswer(AnyAnswer):
    official_judge = "gpt-4o"

    @property
    def prompt_name(self) -> str:
        return "rhelm"

    def matches(self, answer: str, gold: str) -> dict[str, float]:
        return {f"answer.{name}": v for name, v in rhelm_matches(answer, gold).items()}

    def verdict(self, judge: Judge, question: str, answer: str) -> Verdict:
        if judge.model is None:
            return super().verdict(judge, question, answer)
        values = {"question": question, "reference": self.reference, "response": answer}
        correct, quality = judge.ask(self.prompt_name, accuracy_and_quality, **values)
        return Verdict(correct, {"answer.quality": quality})

    def judging_load(self, question: str, style: Style, prompts: Mapping[str, Prompt]) -> Load:
        load = super().judging_load(question, style, prompts)
        return replace(load, output_tokens=_VERDICT_TOKENS)


def rhelm_matches(answer: str, gold: str) -> dict[str, float]:
    answer, gold = answer.lower().strip(), gold.lower().strip()
    return {
        "exact_match": float(answer == gold),
        "contains_answer": float(gold in answer),
        "fuzzy_match": SequenceMatcher(None, answer, gold).ratio(),
    }


def accuracy_and_quality(reply: str) -> tuple[bool, float]:
    """RHELM's two scores. As in its own code, an accuracy of 0.5 or more counts as 1."""
    accuracy = verdicts.number(reply, "accuracy_score", most=1)
    return accuracy >= 0.5, verdicts.number(reply, "overall_score", most=10) / 10
