"""Judging an answer by its benchmark's rules, with a model or by shared words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from pytest_memeval.cases.gold import GoldAnswer
from pytest_memeval.models.client import Model, ModelError
from pytest_memeval.models.prompt_texts import ABSTENTION
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers import local, verdicts
from pytest_memeval.suites.beam import formulas as beam
from pytest_memeval.suites.scenarios.scoring.answers import Expectation

T = TypeVar("T")

# Each line of an ordering costs up to one call per event.
MOST_LINES = 200

_LONGMEMEVAL_PROMPTS = {
    "temporal-reasoning": "longmemeval_temporal",
    "knowledge-update": "longmemeval_update",
    "single-session-preference": "longmemeval_preference",
}
_OFFICIAL_JUDGES = {"longmemeval": "gpt-4o-2024-08-06", "rhelm": "gpt-4o", "beam": "gpt-4.1-mini"}
# The shares of a rubric item's words for which the local judge gives full and half marks.
_FULL_MARKS, _HALF_MARKS = 0.8, 0.5


@dataclass(frozen=True)
class Verdict:
    correct: bool
    # Any scores besides `answer.accuracy`.
    scores: dict[str, float | None] = field(default_factory=dict)


def prompt_name(wanted: GoldAnswer | Expectation) -> str:
    if isinstance(wanted, Expectation):
        return "abstention" if wanted.unanswerable else "lifecycle"
    if wanted.benchmark == "beam" and wanted.rubric:
        return "beam_event" if wanted.question_type == "event_ordering" else "beam_rubric"
    if wanted.benchmark == "rhelm":
        return "rhelm"
    if wanted.unanswerable:
        return "abstention"
    if wanted.benchmark == "longmemeval":
        return _LONGMEMEVAL_PROMPTS.get(wanted.question_type, "longmemeval")
    return "general"


def reference_of(wanted: GoldAnswer | Expectation) -> str:
    # Elsewhere, the text of an unanswerable question may be the tempting, wrong answer.
    explained = isinstance(wanted, GoldAnswer) and wanted.benchmark in ("longmemeval", "rhelm")
    return ABSTENTION if wanted.unanswerable and not explained else wanted.text


@dataclass(frozen=True, kw_only=True)
class Judge:
    # None for the local judge.
    model: Model | None
    prompts: Mapping[str, Prompt]
    half_credit: bool = True

    def judge(self, question: str, wanted: GoldAnswer | Expectation, answer: str) -> Verdict:
        """Raises ModelError."""
        name = prompt_name(wanted)
        if isinstance(wanted, GoldAnswer) and name == "beam_event":
            return self._order(wanted, answer)
        if isinstance(wanted, GoldAnswer) and name == "beam_rubric":
            return self._rubric(question, wanted, answer)
        if self.model is None:
            return Verdict(_correct_by_words(wanted, answer))
        values = {"question": question, "reference": reference_of(wanted), "response": answer}
        if name == "rhelm":
            correct, quality = self._ask(name, verdicts.accuracy_and_quality, values)
            return Verdict(correct, {"answer.quality": quality})
        return Verdict(self._ask(name, verdicts.yes_or_no, values))

    def departure(self, gold: GoldAnswer) -> str | None:
        """How judging by this model differs from the benchmark's own protocol, if it does."""
        if self.model is None or gold.benchmark == "custom":
            return None
        name, official = self.model.settings.model, _OFFICIAL_JUDGES.get(gold.benchmark)
        if official is None:
            return "The benchmark has no judge of its own. Its official figure is answer.f1."
        parts = [f"by {name}, where the benchmark uses {official}"] if name != official else []
        if self.prompts[prompt_name(gold)].built_in:
            parts.append("with its rules in our words, not with the original prompt")
        return f"Answers were judged {', and '.join(parts)}." if parts else None

    def _rubric(self, question: str, gold: GoldAnswer, answer: str) -> Verdict:
        def mark(criterion: str) -> float:
            if self.model is None:
                return _mark_by_words(gold, criterion, answer)
            values = {"question": question, "criterion": criterion, "response": answer}
            return self._ask("beam_rubric", verdicts.rubric_score, values)

        score = beam.rubric_mean([mark(item) for item in gold.rubric], self.half_credit)
        return Verdict(score == 1, {"answer.score": score})

    def _order(self, gold: GoldAnswer, answer: str) -> Verdict:
        def same(event: str, line: str) -> bool:
            if self.model is None:
                return local.coverage(event, line) >= _FULL_MARKS
            return self._ask("beam_event", verdicts.yes_or_no, {"event": event, "response": line})

        if answer.count("\n") >= MOST_LINES:
            raise ModelError(f"An order of events of over {MOST_LINES} lines cannot be judged.")
        found = beam.ordering(beam.align(answer, gold.rubric, same), gold.rubric)
        return Verdict(found.right, {"answer.score": found.tau_norm, "answer.event_f1": found.f1})

    def _ask(self, name: str, parse: Callable[[str], T], values: Mapping[str, str]) -> T:
        assert self.model is not None
        return self.model.ask(self.prompts[name].fill(**values), parse)


def _correct_by_words(wanted: GoldAnswer | Expectation, answer: str) -> bool:
    if isinstance(wanted, Expectation):
        return wanted.met_by(answer)
    if wanted.unanswerable:
        return local.declines(answer)
    return answer != ABSTENTION and local.coverage(wanted.text, answer) == 1


def _mark_by_words(gold: GoldAnswer, criterion: str, answer: str) -> float:
    if gold.unanswerable:
        return float(local.declines(answer))
    share = local.coverage(criterion, answer)
    return 1.0 if share >= _FULL_MARKS else 0.5 if share >= _HALF_MARKS else 0.0
