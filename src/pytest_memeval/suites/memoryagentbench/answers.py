"""MemoryAgentBench's answers. It matches strings, and has no judge."""

import re
import string
from collections import Counter
from collections.abc import Mapping

from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers.judge import Judge, Verdict
from pytest_memeval.scoring.answers.prompts import Style
from pytest_memeval.settings.models import AnswerSettings
from pytest_memeval.suites.shared.answers import AnyAnswer

ACCURACY = "answer.substring_exact_match"
METRICS = (ACCURACY, "answer.exact_match", "answer.f1")

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_LABELLED = re.compile(r"answer:(?:[^\S\n]*answer:)?(.*)", re.IGNORECASE)
# These earn no F1 but against themselves.
_ALL_OR_NOTHING = (["yes"], ["no"], ["noanswer"])


class FactAnswer(AnyAnswer):
    @property
    def style(self) -> Style:
        return "phrase"

    def matches(self, answer: str, gold: str) -> dict[str, float]:
        """Each metric is the better of the whole reply's and that of its answering line."""
        labelled = _LABELLED.search(answer)
        line = labelled[1] if labelled else answer.partition("\n")[0]
        pairs = zip(_compared(answer, gold), _compared(line, gold), strict=True)
        return dict(zip(METRICS, map(max, pairs), strict=True))

    def verdict(self, judge: Judge, question: str, answer: str) -> Verdict:
        return Verdict(self.string_scores(answer)[ACCURACY] == 1)

    def judging_load(self, question: str, style: Style, prompts: Mapping[str, Prompt]) -> Load:
        return Load(0, 0, 0)


def _compared(answer: str, gold: str) -> tuple[float, float, float]:
    said, wanted = _words(answer), _words(gold)
    shared = (Counter(said) & Counter(wanted)).total()
    if said != wanted and (said in _ALL_OR_NOTHING or wanted in _ALL_OR_NOTHING):
        shared = 0
    f1 = 2 * shared / (len(said) + len(wanted)) if shared else 0.0
    return float(" ".join(wanted) in " ".join(said)), float(said == wanted), f1


def _words(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def reader_departures(answer: AnswerSettings) -> list[str]:
    return [
        "The reader is told that a later memory holds, not that a higher serial number does, and "
        "has no limit of 10 tokens unless max_output_tokens sets it. ROUGE is not computed."
    ]
