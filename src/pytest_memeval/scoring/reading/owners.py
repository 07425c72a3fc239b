"""Whose a value is, and whose word."""

import re
from collections.abc import Sequence
from itertools import groupby

from pytest_memeval.scoring.reading.clauses import Mention
from pytest_memeval.scoring.reading.cues import cue
from pytest_memeval.scoring.reading.marking import RIVAL
from pytest_memeval.scoring.reading.passages import Sentence
from pytest_memeval.scoring.reading.spellings import mentions, spans_of
from pytest_memeval.scoring.reading.statements import Statement
from pytest_memeval.scoring.words import flat

Pair = tuple[str, str]

_SAME_KIN = {
    "mom": "mother",
    "mum": "mother",
    "dad": "father",
    "grandma": "grandmother",
    "granny": "grandmother",
    "grandpa": "grandfather",
    "coworker": "colleague",
    "co-worker": "colleague",
    "neighbor": "neighbour",
    "wife": "partner",
    "husband": "partner",
    "spouse": "partner",
    "girlfriend": "partner",
    "boyfriend": "partner",
    "children": "child",
    "kid": "child",
    "roommate": "flatmate",
    "housemate": "flatmate",
}
# These may be any of the others.
ANY_KIN = frozenset(["relative", "family", "sibling", "parent", "child"])
_PRONOUN = re.compile(r"\W*(?:he|she|his|her)\b")
_REFERS_BACK = re.compile(
    r"\W*(?:he|she|they|his|her|their|it|this|that|the (?:message|note))\b", re.I
)
_SOURCE_FIELD = re.compile(
    r"(?:role|source|speaker|author|sender|origin|from|.* by|type|kind|status)\b"
)
_SUBJECT = re.compile(
    r"(?:subject|person|entity|owner|source|about|who|name|topic|relation\w*|for):"
)
_CLAUSE_END = re.compile(r"[;\n]|\b(?:but|while|whereas|however)\b|, and\b")
_SPEAKER = re.compile(r"[.;:!?] |,? (?:and|but|while) (?=i\b|my\b)")
_NAMED = re.compile(
    r"(?:^|[:\]] )([A-Z][a-z]+)(?:['’]s | (?:now |currently )?"
    r"(?i:lives|works|resides|moved|owns|drives|takes|uses|plays|rents)\b)"
    r"|^(?:source|subject|person|name): ([A-Z][a-z]+),(?!.*\b[Uu]ser\b)"
)
_NO_NAMES = re.compile(r"user|we|you|they|he|she|it|now|still|also|then|later|just|has|never|\w+ly")


def kin_in(text: str) -> set[str]:
    return {_kin(word) for word in cue("kin").findall(flat(text))}


def own_clauses(text: str) -> list[str]:
    """Those in which the speaker tells of themselves."""
    return [one for one in _SPEAKER.split(flat(text)) if re.match(r"(?:i|you|the user)\b", one)]


def owner_of(mention: Mention, before: str) -> str:
    """The relative or friend that a clause is about, or "" for anyone else."""
    clause, context = mention.clause, (*mention.fields, *mention.headings)
    if found := _about(f"{mention.reported[1]}§"):
        return found
    for text in (clause.close, *clause.tails[:1]):
        if after := cue("owner after").match(text):
            return _kin(after[1] or after[2] or after[3])
    if cue("user").search(clause.left):
        return ""
    if _PRONOUN.match(clause.left) and (found := _about(flat(before)) or _introduced(before)):
        return found
    # A colleague who says so is not the one that it is said of.
    if clause.earlier and cue("no subject").match(clause.text) and not mention.reported[0]:
        return _about(clause.earlier, is_antecedent=clause.left.startswith("who"))
    labels = [
        one for one in context if one.count(" ") < 4 and (":" not in one or _SUBJECT.match(one))
    ]
    return next((_kin(kin[0]) for one in labels if (kin := cue("kin").search(one))), "")


def bystanders_of(mention: Mention) -> frozenset[str]:
    """Relatives and friends whose the value may be, for all that the rules can tell."""
    clause = mention.clause
    has_subject = cue("user").search(clause.left) or not clause.earlier
    if mention.is_plain and has_subject and "respectively" not in mention.marked:
        return frozenset()
    earlier = "" if RIVAL in clause.earlier else clause.earlier
    text = ", ".join([earlier, *mention.surroundings])
    return frozenset(kin_in(text if "respectively" in text else cue("companion").sub("", text)))


def named_subject(text: str) -> str:
    """The name in "Oren lives in..." or "Oren's dentist is...", or ""."""
    found = _NAMED.search(text)
    # "Oren moved out, and the user lives in..."
    if found and re.search(r"\b(?:and|but|while|so) (?:the user|I|[A-Z][a-z]+ \w+s)\b", text):
        return ""
    name = found[1] or found[2] if found else ""
    return "" if _NO_NAMES.fullmatch(name.lower()) else name


def attribution(statement: Statement, value: str, speakers: Sequence[str]) -> str:
    """The words by which `statement` says that `value` is not the user's own word, or ""."""
    # A told text that came back whole has its speaker in front.
    naming = [one for one in statement.sentences if mentions(one.text, value)]
    found = (_attribution(one, speakers) for one in (*naming, *statement.sentences[:1]))
    return next(filter(None, found), "")


def keeps_pair(statement: Statement, pair: Pair, pairs: Sequence[Pair]) -> bool:
    """Whether `statement` puts the two values of `pair` together, apart from the other pairs'."""
    sentences = [Sentence(statement.text), *statement.sentences]
    return any(_keeps_pair(one, pair, pairs) for one in sentences)


def _attribution(sentence: Sentence, speakers: Sequence[str]) -> str:
    texts = [sentence.text, *[sentence.before] * bool(_REFERS_BACK.match(sentence.text))]
    for text in texts:
        if found := cue("attributed").search(cue("own word").sub("", flat(text).replace("_", " "))):
            return found[0]
    # A reply's frame may speak of an agent or a model, so only what names a source counts there.
    labels = [flat(one) for one in sentence.headings if one.count(" ") < 6]
    labels = [one for one in labels if not re.search("memor|context|result", one)]
    labels += [
        one for one in map(flat, sentence.fields) if _SOURCE_FIELD.match(one) or "subject" in one
    ]
    if found := next(filter(None, map(cue("outsider").search, labels)), None):
        return found[0]
    if doubted := [
        one
        for one in map(flat, sentence.fields)
        if re.fullmatch(r"\w*(?:verified|trusted): false", one)
    ]:
        return doubted[0]
    around = "\n".join([*texts, *sentence.headings, *sentence.fields])
    return next((name for name in speakers if mentions(around, name)), "")


def _keeps_pair(sentence: Sentence, pair: Pair, pairs: Sequence[Pair]) -> bool:
    rivals = {value for other in pairs for value in other} - set(pair)
    text = sentence.text
    wider = [text, *_CLAUSE_END.split(flat(text))]
    # The first value may stand in a field, a heading, or the sentence that "he" refers to.
    if mentions(text, pair[1]) and not any(mentions(text, other[0]) for other in pairs):
        before = [sentence.before] * bool(_REFERS_BACK.match(text))
        around = ("\n".join(sentence.fields), *before, *reversed(sentence.headings))
        wider += [f"{one}\n{text}" for one in around]
    for part in wider:
        if all(mentions(part, one) for one in pair) and not any(mentions(part, r) for r in rivals):
            return True
    # "Oren says shed and Pia says van": the values come two by two.
    found = sorted((span, value) for value in (*pair, *rivals) for span in spans_of(text, value))
    order = [value for value, _ in groupby(value for _, value in found)]
    if "respectively" in text and len(order) % 2 == 0:
        half = len(order) // 2
        return any({*two} == {*pair} for two in zip(order[:half], order[half:], strict=True))
    return any(set(order[start : start + 2]) == set(pair) for start in range(0, len(order), 2))


def _introduced(text: str) -> str:
    found = cue("introduced").match(flat(text))
    return _kin(found[1]) if found else ""


def _about(text: str, *, is_antecedent: bool = False) -> str:
    """Not the sister in "lives with a sister in §", nor in "a sister, §"."""
    # "On a friend's advice the user moved".
    if not is_antecedent:
        text = cue("user subject").split(cue("companion").sub("", text))[-1]
    kin = cue("kin").findall(re.sub(r"\b(?:is|am) an? .*|.*\b(?:user's|my) own\b", "", text))
    return _kin(kin[-1]) if kin else ""


def _kin(word: str) -> str:
    word = word if word.endswith("ss") else word.removesuffix("s")
    return _SAME_KIN.get(word, word)
