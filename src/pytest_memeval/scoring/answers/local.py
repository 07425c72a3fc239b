"""A reader and a judge that need no model. They go by shared words, and understand nothing."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from pytest_memeval.scoring.answers.prompts import ABSTENTION

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_ENDING = re.compile(r"(?<=[^\W\d]{3})(?:ing|ed|es|s|e)$")
_RUBRIC_LEAD = re.compile(r"^\s*LLM response should \w+:", re.IGNORECASE)
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "a about am an and any are as at be been by can could d did do does for from had has have "
        "he her his how i in is it its ll m me my of on or our re s she should t that the their "
        "them they this to ve was we were what when where which who whom whose why will with "
        "would you your",
    )
)
_NOT = r"(?:\w+ not|\w+n't|cannot|never|unable to|not able to|no way to)"
_DECLINES = re.compile(
    r"\bno (?:\w+ ){0,2}(?:information|record|mention|memory|memories|idea|data)\b"
    r"|\b(?:not|never|\w+n't) (?:been )?"
    r"(?:mentioned|known|specified|stated|provided|recorded|answerable|sure)\b"
    r"|\b(?:not enough|insufficient) (?:information|context)\b"
    rf"|\b{_NOT} (?:be )?(?:answer|determin|mention)"
    rf"|\b(?:i|i'm|i am|we|you|memories|records) {_NOT} (?:know|recall|remember|find|say|tell|told)"
    rf"|\bi {_NOT} have (?:\w+ ){{0,3}}(?:information|record|memory|details?)\b"
    r"|^\W*(?:unknown|unanswerable|n/a)\W*$"
    r"|不知道|没有(?:相关)?(?:信息|记录|提到)|无法回答"
)

_SENTENCES_READ = 2
_TEXTS_KEPT = 8192


def read(question: str, texts: Sequence[str]) -> str:
    """The sentences that share most words with the question, if they share a third of them."""
    shared = _shared_words(question, [s for text in texts for s in _sentences(text)])
    most = max(shared.values(), default=0)
    best = [sentence for sentence, count in shared.items() if count == most]
    return " ".join(best[:_SENTENCES_READ]) or ABSTENTION


def recite(question: str, texts: Sequence[str], most: int) -> str:
    """The `most` texts nearest to the question, whole, since it may take several to answer it."""
    shared = _shared_words(question, texts)
    return "\n".join(sorted(shared, key=lambda text: -shared[text])[:most]) or ABSTENTION


def _shared_words(question: str, texts: Sequence[str]) -> dict[str, int]:
    """Text -> how many of the question's words it has. Empty if no text has a third of them."""
    asking = [sentence for sentence in _sentences(question) if sentence.endswith(("?", "？"))]
    asked = content_words(" ".join(asking) or question)
    shared = {text: len(asked & content_words(text)) for text in texts}
    most = max(shared.values(), default=0)
    return shared if most and most * 3 >= len(asked) else {}


# The full transcript is read again for each question.
@lru_cache(maxsize=_TEXTS_KEPT)
def _sentences(text: str) -> tuple[str, ...]:
    return tuple(sentence.strip() for sentence in _SENTENCE_END.split(text))


def declines(answer: str) -> bool:
    """Whether the answer says that it does not know, in one of the usual ways."""
    return _DECLINES.search(answer.casefold().replace("’", "'")) is not None


def coverage(wanted: str, answer: str) -> float:
    """The share of the words of `wanted` that the answer has."""
    wanted = _RUBRIC_LEAD.sub("", wanted)
    words = content_words(wanted) or set(_words(wanted))
    given = {_bare(word) for word in _words(answer)} | set(_words(answer))
    return len(words & given) / len(words) if words else 0.0


@lru_cache(maxsize=_TEXTS_KEPT)
def content_words(text: str) -> frozenset[str]:
    return frozenset(_bare(word) for word in _words(text) if word not in _COMMON)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _bare(word: str) -> str:
    return _ENDING.sub("", word)
