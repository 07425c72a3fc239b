"""The answers to users' own questions."""

import re
import unicodedata

from pytest_memeval.scoring.answers.prompts import Style
from pytest_memeval.scoring.answers.token_f1 import token_f1
from pytest_memeval.scoring.answers.wanted import GoldAnswer

_UNSPACED = re.compile(r"[\u3040-\u9fff]")


class CustomAnswer(GoldAnswer):
    @property
    def style(self) -> Style:
        return "phrase"

    def string_scores(self, answer: str) -> dict[str, float]:
        if self.unanswerable:
            return {}
        return {"answer.f1": token_f1(_spaced(answer), _spaced(self.text))}


def _spaced(text: str) -> str:
    """F1's tokens know only ASCII punctuation, and words with spaces between them."""
    text = unicodedata.normalize("NFKC", text)
    bare = "".join(c for c in text if not unicodedata.category(c).startswith("P"))
    return _UNSPACED.sub(r" \g<0> ", bare)
