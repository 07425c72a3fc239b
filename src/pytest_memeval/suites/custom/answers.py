"""The answers to users' own questions."""

import re
import unicodedata

from pytest_memeval.scoring.answers.prompts import Style
from pytest_memeval.scoring.answers.token_f1 import token_f1
from pytest_memeval.suites.shared.answers import AnyAnswer

_UNSPACED = re.compile(r"[\u3040-\u9fff]")


class CustomAnswer(AnyAnswer):
    @property
    def style(self) -> Style:
        return "phrase"

    def matches(self, answer: str, gold: str) -> dict[str, float]:
        if self.unanswerable:
            return {}
        return {"answer.f1": token_f1(_spaced(answer), _spaced(gold))}


def _spaced(text: str) -> str:
    """F1's tokens know only ASCII punctuation, and words with spaces between them."""
    text = unicodedata.normalize("NFKC", text)
    bare = "".join(c for c in text if not unicodedata.category(c).startswith("P"))
    return _UNSPACED.sub(r" \g<0> ", bare)
