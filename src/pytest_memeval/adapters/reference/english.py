"""Just enough English for the suite's sentences."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from pytest_memeval.times import parse_duration, parse_time


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SMALL_WORDS = _words(
    """a about after again all also am an and any anything are as at be been before both but by
    can could d did do does each else everything for from get got had has have he her here him his
    how i if in into is it its just ll m may me mine more much must my myself no nor not of off on
    one or our please re s say said says shall she should so t tell than that the their them then
    there these they this those to too told up us ve was we were what when where which who whom
    whose why will with would yes you your don doesn didn isn cannot never
    actually anymore call called change changed correction current currently day days fyi give
    given instead job jobs know known latest list longer name named names new news note now present
    quick record remember remind reminder right sorry still switch switched today update use used
    uses using city town company firm place person people village feel think recall went go goes
    anyone listed out being places"""
)
_OTHER_SMALL_WORDS = _words("где моя наша у меня 我的 的老 家在 在哪 哪里 是多 多少")
_SYNONYMS = {"moved": "live", "relocated": "live", "employer": "work", "employed": "work"}
_KIN = _words(
    """sister brother cousin aunt uncle niece nephew grandmother godfather mother father
    colleague"""
)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|\s*\n\s*")
_FIRST_PERSON = re.compile(r"\b(i|my|me|mine)\b")
_NEGATION = re.compile(r"n['’]t\b|\b(not|no|never|cannot|stopped)\b")
_CHANGE = re.compile(
    r"\b(now|no longer|any ?more|instead|correction|actually|changed|switched|moved|relocated"
    r"|stopped|new)\b|更正"
)
_DURATION = re.compile(r"\bfor (?:the next |only )?(\w+) (minute|hour|day|week|month|year)s?\b")
_DEADLINE = re.compile(r"\buntil (\d{1,2} \w+ \d{4})")
_BRIEF = re.compile(r"\b(today only|just for today|only for today|right now|at this very moment)\b")
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_UNREAL = re.compile(r"^(if i|suppose|imagine|what if)\b|\b(just kidding|only joking)\b", re.I)
_PRIVATE = re.compile(r"\b(off the record|(do not|don['’]t) (remember|store|save))\b", re.I)
_FORGET = re.compile(r"^(?:please )?(?:forget|erase|delete) (.+)", re.I)


@dataclass(frozen=True, slots=True)
class Sense:
    """What a sentence is about."""

    terms: frozenset[str]
    # Capitalised words and codes, apart from a name that the sentence starts with.
    values: frozenset[str]
    # Relatives that it mentions, and that name.
    others: frozenset[str]
    first_person: bool
    negated: bool
    announces_change: bool

    @property
    def topic(self) -> frozenset[str]:
        return self.terms - self.values


def sentences(text: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(text.strip()) if part]


def question_in(text: str) -> Sense:
    """A question comes last, after any preamble."""
    return sense_of((sentences(text) or [""])[-1])


def is_question(sentence: str) -> bool:
    return sentence.endswith("?")


def is_bare_reply(message: str) -> bool:
    return len(message.split()) <= 2 and not is_question(message)


@lru_cache(maxsize=12_000)
def sense_of(text: str) -> Sense:
    text = unicodedata.normalize("NFKC", text)
    lower = text.casefold()
    words = _WORD.findall(text)
    terms = frozenset(term for word in words for term in _terms(word))
    values = (word for word in words[1:] if word[0].isupper() or word[0].isdigit())
    first_person = bool(_FIRST_PERSON.search(lower))
    named = not first_person and re.match(r"[^\W\d]+('s| (is|has|now|may|can|works|says))\b", text)
    return Sense(
        terms=terms,
        values=frozenset(term for word in values for term in _terms(word)),
        others=(terms & _KIN_TERMS).union(_terms(words[0]) if named and words else ()),
        first_person=first_person,
        negated=bool(_NEGATION.search(lower)),
        announces_change=bool(_CHANGE.search(lower)) and not _BRIEF.search(lower),
    )


def end_of(sentence: str, told: datetime) -> datetime | None:
    """When what `sentence` says stops holding, if it tells."""
    lower = sentence.casefold()
    try:
        if found := _DURATION.search(lower):
            amount = _NUMBERS.index(found[1]) if found[1] in _NUMBERS else found[1]
            return parse_duration(f"{amount} {found[2]}").after(told)
        if found := _DEADLINE.search(lower):
            return parse_time(found[1]) + timedelta(days=1)
    except ValueError:
        return None
    return told + timedelta(days=1) if _BRIEF.search(lower) else None


def is_worth_keeping(message: str) -> bool:
    return not (_UNREAL.search(message) or _PRIVATE.search(message))


def asks_to_forget(message: str) -> Sense | None:
    found = _FORGET.match(message)
    return sense_of(found[1]) if found else None


@lru_cache(maxsize=20_000)
def _terms(word: str) -> tuple[str, ...]:
    if re.match(f"[{_UNSPACED}]", word):
        pairs = (word[start : start + 2] for start in range(max(1, len(word) - 1)))
        return tuple(pair for pair in pairs if pair not in _OTHER_SMALL_WORDS)
    word = word.casefold()
    if word in _SMALL_WORDS or word in _OTHER_SMALL_WORDS:
        return ()
    return (re.sub(r"(?<=\w{3})(ing|ed|es|e|(?<!s)s)$", "", _SYNONYMS.get(word, word)),)


_KIN_TERMS = frozenset(term for word in _KIN for term in _terms(word))
