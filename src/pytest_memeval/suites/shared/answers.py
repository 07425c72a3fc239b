"""A benchmark's answer, of which a file may list several that are right."""

from dataclasses import dataclass, replace

from pytest_memeval.scoring.answers.wanted import GoldAnswer


@dataclass(frozen=True, kw_only=True)
class AnyAnswer(GoldAnswer):
    # As right as `text`.
    also: tuple[str, ...] = ()

    @property
    def accepted(self) -> str:
        return "".join([self.text, *(f" (also right: {other})" for other in self.also)])

    @property
    def reference(self) -> str:
        return super().reference if self.unanswerable else self.accepted

    def met_by(self, answer: str) -> bool:
        each = (replace(self, text=gold) for gold in (self.text, *self.also))
        return any(GoldAnswer.met_by(one, answer) for one in each)

    def string_scores(self, answer: str) -> dict[str, float]:
        each = [self.matches(answer, gold) for gold in (self.text, *self.also)]
        return {name: max(scores[name] for scores in each) for name in each[0]}

    def matches(self, answer: str, gold: str) -> dict[str, float]:
        """The metrics that need no judge, against one right answer."""
        return {}
