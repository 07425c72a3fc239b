"""What an answer must be, and how it is judged. A suite overrides what its rules change."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import ClassVar

from pytest_memeval.cases.case import Case, Probe
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import Score
from pytest_memeval.contract import Evidence, Query
from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers import local, verdicts
from pytest_memeval.scoring.answers.judge import Judge, Verdict
from pytest_memeval.scoring.answers.prompts import ABSTENTION, ANSWER_TOKENS, Style
from pytest_memeval.scoring.reading.umpire import Umpire
from pytest_memeval.text import count_tokens

# A guess at a verdict of one word.
WORD_TOKENS = 4


@dataclass(frozen=True, kw_only=True, slots=True)
class Wanted(ABC):
    text: str
    unanswerable: bool = False

    # Whether a right answer passes the probe although its evidence failed.
    outweighs_evidence: ClassVar[bool] = True

    @property
    def style(self) -> Style:
        return "brief"

    @property
    def prompt_name(self) -> str:
        return "abstention" if self.unanswerable else "general"

    @property
    def reference(self) -> str:
        """For the judge. The text of an unanswerable question may be the tempting, wrong answer."""
        return ABSTENTION if self.unanswerable else self.text

    @abstractmethod
    def met_by(self, answer: str) -> bool:
        """By words alone."""

    @abstractmethod
    def gold_evidence(self, told: Sequence[Evidence], ids: Set[str]) -> Sequence[Evidence] | None:
        """What the gold-evidence control reads, or None if there is nothing to give it."""

    def expected(self, score: Score) -> str:
        """What a failure shows as expected, given the score of its evidence."""
        return score.expected or self.reference

    def string_scores(self, answer: str) -> dict[str, float]:
        """The metrics that need no judge."""
        return {}

    def verdict(self, judge: Judge, question: str, answer: str) -> Verdict:
        """Raises ModelError."""
        if judge.model is None:
            return Verdict(self.met_by(answer))
        values = {"question": question, "reference": self.reference, "response": answer}
        return Verdict(judge.ask(self.prompt_name, verdicts.yes_or_no, **values))

    def departure(self, judge: Judge) -> str | None:
        """How judging by this judge differs from a benchmark's own protocol, if it does."""
        return None

    def judging_load(self, question: str, style: Style, prompts: Mapping[str, Prompt]) -> Load:
        """A guess at the judge's calls on an answer in this `style`."""
        size = count_tokens(prompts[self.prompt_name].template) + count_tokens(question + self.text)
        return Load(1, size + ANSWER_TOKENS[style], WORD_TOKENS)


@dataclass(frozen=True, kw_only=True, slots=True)
class GoldAnswer(Wanted):
    """The answer that a benchmark's authors give."""

    # As the data file spells it.
    question_type: str = ""

    # The model that the benchmark's authors judge with.
    official_judge: ClassVar[str | None] = None

    def met_by(self, answer: str) -> bool:
        if self.unanswerable:
            return local.declines(answer)
        return answer != ABSTENTION and local.coverage(self.text, answer) == 1

    def gold_evidence(self, told: Sequence[Evidence], ids: Set[str]) -> Sequence[Evidence] | None:
        gold = [item for item in told if item.source_ids[0] in ids]
        return gold if gold or self.unanswerable else None

    def departure(self, judge: Judge) -> str | None:
        if judge.model is None or self.official_judge is None:
            return None
        name, official = judge.model.settings.model, self.official_judge
        parts = [f"by {name}, where the benchmark uses {official}"] if name != official else []
        if judge.prompts[self.prompt_name].built_in:
            parts.append("with its rules in our words, not with the original prompt")
        return f"Answers were judged {', and '.join(parts)}." if parts else None


class AnswerScorer(ABC):
    """A case's scorer whose probes can also be judged on answers."""

    @abstractmethod
    def wanted(self, probe: Probe, queries: Mapping[str, Query]) -> Mapping[str, Wanted]:
        """Id of an Ask -> what its answer must be. `queries` has those of the whole case."""

    @abstractmethod
    def gold_ids(self, probe: Probe) -> Sequence[str]:
        """The events that hold the answer."""

    @abstractmethod
    def is_asked(self, probe: Probe, recording: Recording, score: Score) -> bool:
        """Whether the reader is to get this probe, given the score of its evidence."""

    @abstractmethod
    def for_judging(
        self, case: Case, recording: Recording, scores: Mapping[str, Score], probes: Sequence[Probe]
    ) -> dict[str, Score]:
        """The scores that change once the answers to `probes` are going to be judged."""

    def settle(
        self, case: Case, recording: Recording, probes: Sequence[Probe], umpire: Umpire
    ) -> dict[str, Score]:
        """The scores of these undecided probes, once a model has read what the rules could not."""
        return {}
