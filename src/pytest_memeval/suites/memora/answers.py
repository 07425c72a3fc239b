"""Memora's answers: yes-or-no checks of what must be there and what must be gone, and FAMA."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers import local, verdicts
from pytest_memeval.scoring.answers.judge import Judge, Verdict
from pytest_memeval.scoring.answers.prompts import ANSWER_TOKENS, ONLY_DATA, Style
from pytest_memeval.scoring.answers.wanted import WORD_TOKENS, GoldAnswer
from pytest_memeval.text import count_tokens

_PROMPT = f"""\
Look at a response to a request, and answer one check about it.

<question>
{{question}}
</question>

<response>
{{response}}
</response>

<check>
{{check}}
</check>

{ONLY_DATA}
Go only by what the response says. The same thing in other words counts.
Reply with one word and nothing else: YES or NO."""
JUDGE_PROMPTS = {"memora_check": _PROMPT}

# The share of a value's words at which the local judge takes it as mentioned.
_MENTIONED = 0.8


class Check(NamedTuple):
    text: str
    expects_yes: bool
    # Whether it is about something that should no longer surface.
    forgetting: bool
    # What it is about, for the local judge.
    value: str


@dataclass(frozen=True, kw_only=True)
class MemoraAnswer(GoldAnswer):
    """It has no reference as text."""

    rubric: tuple[Check, ...]

    @property
    def style(self) -> Style:
        return "full"

    @property
    def prompt_name(self) -> str:
        return "memora_check"

    def verdict(self, judge: Judge, question: str, answer: str) -> Verdict:
        presence: list[bool] = []
        forgetting: list[bool] = []
        for check in self.rubric:
            met = self._holds(judge, question, check, answer) == check.expects_yes
            (forgetting if check.forgetting else presence).append(met)
        scores: dict[str, float | None] = {
            "answer.fama": fama(sum(presence), len(presence), sum(forgetting), len(forgetting))
        }
        for name, marks in (("presence", presence), ("forgetting", forgetting)):
            if marks:
                scores[f"answer.{name}"] = sum(marks) / len(marks)
        return Verdict(all(presence + forgetting), scores)

    def _holds(self, judge: Judge, question: str, check: Check, answer: str) -> bool:
        if judge.model is None:
            mentioned = local.coverage(check.value, answer) >= _MENTIONED
            return mentioned != ("avoid" in check.text.lower().split())
        values = {"question": question, "check": check.text, "response": answer}
        return judge.ask(self.prompt_name, verdicts.yes_or_no, **values)

    def departure(self, judge: Judge) -> str | None:
        by = f"{judge.model.settings.model} alone" if judge.model else "shared words"
        return (
            f"Checks were judged by {by}, where the benchmark has gpt-4.1, claude-haiku-4.5 and "
            "gemini-2.5-flash vote, with a prompt of its own."
        )

    def judging_load(self, question: str, style: Style, prompts: Mapping[str, Prompt]) -> Load:
        each = count_tokens(prompts[self.prompt_name].template + question) + ANSWER_TOKENS[style]
        size = sum(each + count_tokens(check.text) for check in self.rubric)
        return Load(len(self.rubric), size, len(self.rubric) * WORD_TOKENS)


def fama(recalled: int, to_recall: int, forgotten: int, to_forget: int) -> float:
    """Recall, less each thing that surfaced and should not, as a share of all the checks."""
    if not to_recall:
        return 0.0
    return max(0.0, recalled / to_recall - (to_forget - forgotten) / (to_recall + to_forget))
