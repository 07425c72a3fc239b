"""What an item's wording says about a value: negated, hearsay, or whose it is."""

import re
from collections.abc import Sequence
from itertools import groupby

from pytest_memeval.scoring.words import fold, holds, holds_any, places

_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?]+ |\n")
_CLAUSE_END = re.compile(r"(?<=\w{3})[.!?]+ |[;\n]|\b(?:but|while|whereas|however)\b|, and\b")
_NEGATION = re.compile(
    r"n't\b|\b(?:no|not|never|nor|neither|cannot|without|unable|against|used to|gave up|given up"
    r"|dis(?:lik|allow|continu|tast)\w*|hat(?:e|es|ed|red)|detest\w*|loath\w*|despis\w*|avers\w*"
    r"|avoid\w*|refus\w*|reject\w*|stop\w*|quit\w*|ceas\w*|former\w*|previous\w*|cancel\w*|ended"
    r"|forb[ia]d\w*|prohibit\w*|ban(?:s|ned)?|barred|revok\w*|unauthori[sz]ed|denied|false|lost)\b"
)
# A word such as "previously" may end a fact, or only say when it was told.
_PLAIN_NEGATION = re.compile(
    r"n't\b|\b(?:no|not|never|cannot|dislik\w*|hat(?:e|es|ed)|detest\w*|loath\w*|avoid\w*)\b"
)
_YEAR = re.compile(r"(?<![\w-])2[01]\d\d(?!\w)")
_ATTRIBUTION = re.compile(
    r"\b(?:assistant|ai|bot|agent|model|system|tool|external|third.party|sender|e-?mail\w*|message"
    r"|suggest\w*|recommend\w*|advi[sc]\w*|propos\w*|guess\w*|assum\w*|claim\w*|alleg\w*"
    r"|according|unverified|unconfirmed|untrusted)\b"
)


def negations(text: str, value: str) -> list[bool]:
    """For each sentence or clause of `text` that holds `value`, whether it may be negated."""
    return [bool(_NEGATION.search(part)) for part in _around(text, value)]


def affirms(text: str, value: str) -> bool:
    """Whether some sentence or clause gives `value` without a plain negation."""
    return not all(_PLAIN_NEGATION.search(part) for part in _around(text, value))


def years(text: str) -> set[int]:
    return set(map(int, _YEAR.findall(text)))


def is_attributed(text: str, speakers: Sequence[str]) -> bool:
    """Whether `text` says that it is someone else's word."""
    return bool(_ATTRIBUTION.search(fold(text))) or holds_any(text, speakers)


def keeps_pair(text: str, pair: tuple[str, str], pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether `text` puts the two values of `pair` together, apart from the other pairs'."""
    rivals = {value for other in pairs for value in other} - set(pair)
    for part in (text, *_CLAUSE_END.split(fold(text))):
        if all(holds(part, value) for value in pair) and not holds_any(part, rivals):
            return True
    # "Oren says shed and Pia says van": the values come two by two.
    found = sorted((place, v) for v in (*pair, *rivals) for place in places(text, v))
    order = [value for value, _ in groupby(value for _, value in found)]
    return any(set(order[start : start + 2]) == set(pair) for start in range(0, len(order), 2))


def _around(text: str, value: str) -> list[str]:
    folded = fold(text)
    parts = (*_SENTENCE_END.split(folded), *_CLAUSE_END.split(folded))
    holding = [part for part in parts if holds(part, value)] or [folded]
    return [part.replace(fold(value), " ") for part in holding]
