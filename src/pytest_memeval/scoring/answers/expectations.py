"""What a scenario's check asks of an answer."""

from dataclasses import dataclass, replace

from pytest_memeval.scoring import wording
from pytest_memeval.scoring.answers.local import declines
from pytest_memeval.suites.case import Probe
from pytest_memeval.suites.scenarios.checks import Check, Checks
from pytest_memeval.suites.scenarios.words import holds, holds_any


@dataclass(frozen=True, slots=True)
class Expectation:
    check: Check

    @property
    def unanswerable(self) -> bool:
        return self.check.abstain

    @property
    def text(self) -> str:
        """For a judge, and for a person who reads a failure."""
        check = self.check
        old = [v for v in (*check.stale, *check.ahead_of) if v not in check.answer_excludes]
        demands = {
            "gives {}": check.answer_contains,
            "does not mention {}": check.answer_excludes,
            "does not give {} as the answer": old,
            "says no to {}": check.negated,
        }
        parts = [
            form.format(", ".join(f'"{value}"' for value in dict.fromkeys(values)))
            for form, values in demands.items()
            if values
        ]
        return f"an answer that {' and '.join(['declines'] * check.abstain + parts)}"

    def met_by(self, answer: str) -> bool:
        check = self.check
        if holds_any(answer, check.answer_excludes):
            return False
        if check.abstain:
            return declines(answer)
        negated = (any(wording.negations(answer, value)) for value in check.negated)
        return all(holds(answer, value) for value in check.answer_contains) and all(negated)


def expectations_of(checks: Checks) -> dict[str, Expectation]:
    """Read id -> what its answer must be. None for a probe that is about the size of a reply."""
    if any(check.limited or check.uncut for check in checks.each):
        return {}
    return {
        check.read: Expectation(check)
        for check in checks.each
        if check.abstain or check.answer_contains or check.answer_excludes
    }


def abstaining_in_words(probe: Probe) -> Probe | None:
    """If the probe demands no evidence, the same without that: an answer can decline instead."""
    checks = probe.expect
    if not isinstance(checks, Checks) or not any(check.abstain for check in checks.each):
        return None
    each = tuple(replace(check, abstain=False) for check in checks.each)
    return replace(probe, expect=replace(checks, each=each))
