"""The answer metrics that need no judge: LoCoMo's F1, and RHELM's three."""

import re
import string
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

from pytest_memeval.cases.gold import GoldAnswer

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_UNSPACED = re.compile(r"[\u3040-\u9fff]")
_DROPPED_WORDS = re.compile(r"\b(?:a|an|the|and)\b")


def string_scores(gold: GoldAnswer, answer: str) -> dict[str, float]:
    if gold.benchmark == "locomo":
        # LoCoMo rounds each question before it averages.
        return {"answer.f1": round(locomo_f1(answer, gold.text, gold.question_type), 3)}
    if gold.benchmark == "rhelm":
        return {f"answer.{name}": v for name, v in rhelm_matches(answer, gold.text).items()}
    if gold.benchmark == "custom" and not gold.unanswerable:
        return {"answer.f1": token_f1(_spaced(answer), _spaced(gold.text))}
    return {}


def locomo_f1(answer: str, gold: str, category: str) -> float:
    if category == "5":
        return float(
            any(p in answer.lower() for p in ("no information available", "not mentioned"))
        )
    if category == "1":
        parts = answer.split(",")
        return fmean(max(token_f1(part, wanted) for part in parts) for wanted in gold.split(","))
    return token_f1(answer, gold.partition(";")[0] if category == "3" else gold)


def token_f1(answer: str, gold: str) -> float:
    given, wanted = _stems(answer), _stems(gold)
    shared = (given & wanted).total()
    return 2 * shared / (given.total() + wanted.total()) if shared else 0.0


def _spaced(text: str) -> str:
    """LoCoMo's tokens know only ASCII punctuation, and words with spaces between them."""
    text = unicodedata.normalize("NFKC", text)
    bare = "".join(c for c in text if not unicodedata.category(c).startswith("P"))
    return _UNSPACED.sub(r" \g<0> ", bare)


def rhelm_matches(answer: str, gold: str) -> dict[str, float]:
    answer, gold = answer.lower().strip(), gold.lower().strip()
    return {
        "exact_match": float(answer == gold),
        "contains_answer": float(gold in answer),
        "fuzzy_match": SequenceMatcher(None, answer, gold).ratio(),
    }


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(_stemmer().stem(word))


def _stems(text: str) -> Counter[str]:
    words = _DROPPED_WORDS.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()
    return Counter(map(stem, words))


@cache
def _stemmer() -> Any:
    # NLTK's default mode is not the textbook algorithm, and LoCoMo's scores depend on it.
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer()
