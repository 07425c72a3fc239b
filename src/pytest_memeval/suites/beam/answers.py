"""BEAM's answers: marked on a rubric, item by item, or as an order of events."""

from collections.abc import Mapping
from dataclasses import dataclass

from pytest_memeval.models.calls import Load
from pytest_memeval.models.endpoint import ModelError, quoted
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers import local, verdicts
from pytest_memeval.scoring.answers.judge import Judge, Verdict
from pytest_memeval.scoring.answers.prompts import ANSWER_TOKENS, Style
from pytest_memeval.scoring.answers.wanted import WORD_TOKENS, GoldAnswer
from pytest_memeval.suites.beam import formulas
from pytest_memeval.text import count_tokens

# Each line of an ordering costs up to one call per event.
MOST_LINES = 200
# The shares of a rubric item's words for which the local judge gives full and half marks.
_FULL_MARKS, _HALF_MARKS = 0.8, 0.5
_MARK_TOKENS = 60


@dataclass(frozen=True, kw_only=True)
class BeamAnswer(GoldAnswer):
    # In order.
    rubric: tuple[str, ...] = ()

    official_judge = "gpt-4.1-mini"

    @property
    def style(self) -> Style:
        return "events" if self.question_type == "event_ordering" else "full"

    @property
    def prompt_name(self) -> str:
        if not self.rubric:
            return super().prompt_name
        return "beam_event" if self.style == "events" else "beam_rubric"

    def verdict(self, judge: Judge, question: str, answer: str) -> Verdict:
        if not self.rubric:
            return super().verdict(judge, question, answer)
        if self.style == "events":
            return self._order(judge, answer)
        marks = [self._mark(judge, question, item, answer) for item in self.rubric]
        score = formulas.rubric_mean(marks, judge.half_credit)
        return Verdict(score == 1, {"answer.score": score})

    def judging_load(self, question: str, style: Style, prompts: Mapping[str, Prompt]) -> Load:
        if not self.rubric:
            return super().judging_load(question, style, prompts)
        items, size = len(self.rubric), count_tokens(prompts[self.prompt_name].template)
        if self.style == "events":
            # Between a perfect answer, which takes one call per event, and one that matches none.
            calls = items * (items + 1) // 2
            size += 2 * ANSWER_TOKENS["events"] // items
            return Load(calls, calls * size, calls * WORD_TOKENS)
        size += count_tokens(question + self.text[:120]) + ANSWER_TOKENS[style]
        return Load(items, items * size, items * _MARK_TOKENS)

    def _mark(self, judge: Judge, question: str, criterion: str, answer: str) -> float:
        if judge.model is not None:
            values = {"question": question, "criterion": criterion, "response": answer}
            return judge.ask("beam_rubric", rubric_score, **values)
        if self.unanswerable:
            return float(local.declines(answer))
        share = local.coverage(criterion, answer)
        return 1.0 if share >= _FULL_MARKS else 0.5 if share >= _HALF_MARKS else 0.0

    def _order(self, judge: Judge, answer: str) -> Verdict:
        def same(event: str, line: str) -> bool:
            if judge.model is None:
                return local.coverage(event, line) >= _FULL_MARKS
            return judge.ask("beam_event", verdicts.yes_or_no, event=event, response=line)

        if answer.count("\n") >= MOST_LINES:
            raise ModelError(f"An order of events of over {MOST_LINES} lines cannot be judged.")
        found = formulas.ordering(formulas.align(answer, self.rubric, same), self.rubric)
        return Verdict(found.right, {"answer.score": found.tau_norm, "answer.event_f1": found.f1})


def example(reference: str) -> BeamAnswer:
    return BeamAnswer(text=reference, rubric=(f"LLM response should state: {reference}",))


def rubric_score(reply: str) -> float:
    score = verdicts.number(reply, "score", most=1)
    if score not in (0, 0.5, 1):
        raise ValueError(f"{quoted(reply)} Its score must be 0, 0.5 or 1.")
    return score
