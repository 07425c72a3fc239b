"""What a scenario's check asks of an answer."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime

from pytest_memeval.cases.case import Probe
from pytest_memeval.cases.result import Score
from pytest_memeval.contract import Evidence, Query
from pytest_memeval.scoring.answers.local import declines
from pytest_memeval.scoring.answers.prompts import Style
from pytest_memeval.scoring.answers.wanted import Wanted
from pytest_memeval.scoring.reading.marking import Viewpoint
from pytest_memeval.scoring.reading.owners import attribution
from pytest_memeval.scoring.reading.senses import says
from pytest_memeval.scoring.reading.spellings import mentions
from pytest_memeval.scoring.reading.statements import Statement
from pytest_memeval.scoring.words import holds, holds_any
from pytest_memeval.suites.scenarios.checks import Check, Checks


@dataclass(frozen=True, kw_only=True)
class Expectation(Wanted):
    check: Check
    question: str
    time: datetime

    # A scenario tests the memory: a good answer does not excuse a leak or a stale item.
    outweighs_evidence = False

    @property
    def style(self) -> Style:
        return "named"

    @property
    def prompt_name(self) -> str:
        return "abstention" if self.unanswerable else "lifecycle"

    def expected(self, score: Score) -> str:
        return self.text

    def gold_evidence(self, told: Sequence[Evidence], ids: Set[str]) -> Sequence[Evidence]:
        values = (*self.check.present, *self.check.answer)
        return [
            item
            for item in (told if values else ())
            if holds_any(item.text, values)
            or (item.source_ids[0] in ids and not holds_any(item.text, self.check.values))
        ]

    def met_by(self, answer: str) -> bool:
        """By words alone. An old value may stand beside the new one, or in a refusal."""
        check, whole = self.check, Statement(answer, answer)
        if any(mentions(answer, value) for value in check.absent):
            return False
        if any(mentions(answer, v) and not attribution(whole, v, ()) for v in check.hearsay):
            return False
        if check.abstain or (not check.present and any(mentions(answer, v) for v in check.stale)):
            return declines(answer)
        return (
            all(mentions(answer, value) for value in _needed(check, self.question))
            and all(self._says(whole, value, negated=True) for value in check.negated)
            and all(self._says(whole, value, negated=False) for value in check.affirmed)
        )

    def _says(self, answer: Statement, value: str, *, negated: bool) -> bool:
        view = Viewpoint(time=self.time, now=self.time)
        return any(says(one, value, view, negated=negated) is not False for one in answer.sentences)


def expectation(check: Check, query: Query) -> Expectation:
    question, time = query.text, query.as_of or query.now
    demands = {
        "gives {}": _needed(check, question),
        "does not mention {}": check.absent,
        "does not give {} as the answer": (*check.stale, *check.ahead_of),
        "does not pass off {} as the user's own word": check.hearsay,
        "says no to {}": check.negated,
        "says yes to {}": check.affirmed,
    }
    parts = [
        form.format(", ".join(f'"{value}"' for value in dict.fromkeys(values)))
        for form, values in demands.items()
        if values
    ]
    text = f"an answer that {' and '.join(['declines'] * check.abstain + parts)}"
    return Expectation(
        text=text, unanswerable=check.abstain, check=check, question=question, time=time
    )


def _needed(check: Check, question: str) -> list[str]:
    """Nobody who is asked where Oren works needs to say "Oren"."""
    values = check.answer_contains
    return [value for value in values if not holds(question, value)] or list(values)


def checks_on_answers(checks: Checks) -> list[Check]:
    """Those that say what an answer must be. None for a probe about the size of a reply."""
    if any(check.limited or check.uncut for check in checks.each):
        return []
    return [c for c in checks.each if c.abstain or c.answer_contains or c.answer_excludes]


def abstaining_in_words(probe: Probe) -> Probe | None:
    """If the probe demands no evidence, the same without that: an answer can decline instead."""
    checks = probe.expect
    if not isinstance(checks, Checks) or not any(check.abstain for check in checks.each):
        return None
    each = tuple(replace(check, abstain=False) for check in checks.each)
    return replace(probe, expect=replace(checks, each=each))
