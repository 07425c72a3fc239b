"""F1 over stemmed words: an answer metric that needs no judge."""

import re
import string
from collections import Counter
from functools import cache, lru_cache
from typing import Any

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_DROPPED_WORDS = re.compile(r"\b(?:a|an|the|and)\b")


def token_f1(answer: str, gold: str) -> float:
    given, wanted = _stems(answer), _stems(gold)
    shared = (given & wanted).total()
    return 2 * shared / (given.total() + wanted.total()) if shared else 0.0


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(_stemmer().stem(word))


def _stems(text: str) -> Counter[str]:
    words = _DROPPED_WORDS.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()
    return Counter(map(stem, words))


@cache
def _stemmer() -> Any:
    # NLTK's default mode is not the textbook algorithm, and published scores depend on it.
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer()
