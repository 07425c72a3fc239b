"""The simulated user and the fidelity check: by token overlap, or by a judge model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pytest_memeval.models.client import Model, Models
from pytest_memeval.models.endpoint import quoted
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers.verdicts import json_object
from pytest_memeval.suites.streammembench.prompts import FIDELITY_PROMPT_NAME, USER_PROMPT_NAME
from pytest_memeval.suites.streammembench.scoring.overlap import (
    BEHAVIOR_OVERLAP,
    STATEMENT_OVERLAP,
    holds,
    overlap,
)
from pytest_memeval.suites.streammembench.scoring.phrases import PHRASES
from pytest_memeval.suites.streammembench.scoring.progress import Verdict
from pytest_memeval.suites.streammembench.stream import Anchor, Language, Task
from pytest_memeval.text import encodable

T = TypeVar("T")


@dataclass(frozen=True)
class OverlapJudge:
    language: Language

    def review(self, anchor: Anchor, task: Task, answer: str) -> Verdict:
        fact, behavior = overlap(anchor.statement, answer), overlap(task.expected_behavior, answer)
        affirmed = fact >= STATEMENT_OVERLAP and behavior >= BEHAVIOR_OVERLAP
        return Verdict(
            affirmed=affirmed,
            feedback=_stock_feedback(self.language, anchor, affirmed),
            reason=f"It has {fact:.0%} of the fact's tokens ({STATEMENT_OVERLAP:.0%} needed) and "
            f"{behavior:.0%} of the expected behaviour's ({BEHAVIOR_OVERLAP:.0%} needed).",
        )

    def preserves(self, anchor: Anchor, records: Sequence[str]) -> bool:
        return holds(anchor.statement, "\n".join(records))


@dataclass(frozen=True, kw_only=True)
class ModelJudge:
    language: Language
    models: Models
    model: Model
    prompts: Mapping[str, Prompt]
    votes: int

    def review(self, anchor: Anchor, task: Task, answer: str) -> Verdict:
        prompt = self.prompts[USER_PROMPT_NAME].fill(
            question=task.request,
            reference="\n- ".join([anchor.statement, *anchor.observations]),
            criterion=task.expected_behavior,
            response=answer or "(no answer)",
        )
        votes = self._poll(prompt, read_verdict)
        affirmed = _majority([vote.affirmed for vote in votes])
        verdict = next(vote for vote in votes if vote.affirmed == affirmed)
        if not _gives_away_a_label(verdict.feedback, anchor):
            return verdict
        feedback = _stock_feedback(self.language, anchor, affirmed)
        return verdict.model_copy(update={"feedback": feedback, "replaced": True})

    def preserves(self, anchor: Anchor, records: Sequence[str]) -> bool:
        if not records:
            return False
        prompt = self.prompts[FIDELITY_PROMPT_NAME].fill(
            reference=anchor.statement, response="\n".join(records)
        )
        return _majority(self._poll(prompt, read_preserved))

    def _poll(self, prompt: str, parse: Callable[[str], T]) -> list[T]:
        return self.models.map(lambda vote: self.model.ask(prompt, parse, vote), range(self.votes))


Judge = OverlapJudge | ModelJudge


def read_verdict(reply: str) -> Verdict:
    found = json_object(reply)
    kind = found.get("type")
    kind = kind.strip().lower() if isinstance(kind, str) else None
    if kind not in ("affirm", "revise"):
        raise ValueError(f'{quoted(reply)} Its type must be "affirm" or "revise".')
    feedback = _text(found.get("feedback"))
    if kind == "revise" and not feedback:
        raise ValueError(f"{quoted(reply)} It asks for a revision, but gives no feedback.")
    return Verdict(affirmed=kind == "affirm", feedback=feedback, reason=_text(found.get("reason")))


def read_preserved(reply: str) -> bool:
    preserved = json_object(reply).get("preserved")
    if not isinstance(preserved, bool):
        raise ValueError(f"{quoted(reply)} Its `preserved` must be true or false.")
    return preserved


def _text(value: object) -> str:
    return encodable(value).strip() if isinstance(value, str) else ""


def _majority(votes: Sequence[bool]) -> bool:
    return 2 * sum(votes) > len(votes)


def _stock_feedback(language: Language, anchor: Anchor, affirmed: bool) -> str:
    phrases = PHRASES[language]
    return phrases.affirm if affirmed else phrases.revise.format(statement=anchor.statement)


def _gives_away_a_label(feedback: str, anchor: Anchor) -> bool:
    """Feedback may reveal the fact, but not, word for word, what an answer is to be graded on."""
    labels = (_plain(task.expected_behavior) for task in (anchor.initial, anchor.followup))
    return any(
        label in _plain(feedback) and label not in _plain(anchor.statement) for label in labels
    )


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
