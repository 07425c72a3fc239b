"""What a sentence says of a value: held now, held formerly, denied, planned or asked about."""

import re
from dataclasses import replace

from pytest_memeval.scoring.reading.clauses import Mention, clause_of
from pytest_memeval.scoring.reading.cues import cue, found
from pytest_memeval.scoring.reading.marking import RIVAL, VALUE, Marker, Viewpoint
from pytest_memeval.scoring.reading.owners import bystanders_of, owner_of
from pytest_memeval.scoring.reading.passages import Sentence
from pytest_memeval.scoring.reading.stances import Sense, stance_of
from pytest_memeval.scoring.words import flat

_MOST_MENTIONS = 8
_MOST_CONTEXT = 24
_MOST_CHARACTERS = 300
_LABEL = re.compile(r"\W*((?:\w+ ){0,2}history): [^¤]*$")


def senses_of(sentence: Sentence, value: str, view: Viewpoint) -> list[Sense]:
    """One for each mention of `value`."""
    marker = Marker(value, view)
    marked = marker.mark(sentence.text)
    headings = tuple(marker.mark(one) for one in reversed(sentence.headings[-_MOST_CONTEXT:]))
    if is_titled := VALUE not in marked:
        if not (title := next((one for one in headings if VALUE in one), None)):
            return []
        marked = f"{title}: {marked}"
    elif label := _LABEL.match(marked):
        headings = (label[1], *headings)
    others = [one for one in sentence.fields if one != sentence.text][-_MOST_CONTEXT:]
    fields = _own_fields(marked, [marker.mark(one[:_MOST_CHARACTERS]) for one in others])
    after = marker.mark(sequel(sentence)).replace(VALUE, "it")
    senses = []
    for place in [one.start() for one in re.finditer(VALUE, marked)][-_MOST_MENTIONS:]:
        mention = Mention(clause_of(marked, place), marked, place, fields, headings, after)
        sense = stance_of(mention)
        if is_titled and sense.is_unqualified:
            sense = replace(sense, basis="name")
        senses.append(
            replace(
                sense,
                words=marker.words(sense.words),
                owner=owner_of(mention, sentence.before),
                bystanders=bystanders_of(mention),
                date=marker.first_date(" ".join([mention.clause.text, *mention.remarks])),
            )
        )
    return senses


def says(sentence: Sentence, value: str, view: Viewpoint, *, negated: bool) -> bool | None:
    """Whether `sentence` gives `value` with a negation, or without one. None if it is unclear."""
    senses = senses_of(sentence, value, view)
    text = flat(f"{sentence.text} {sequel(sentence)}")
    negations = [one for one in senses if one.is_negation]
    if not senses or (negated and negations):
        return bool(senses)
    if not negated:
        # Beside a negation, a second mention may only agree with it in other words.
        is_plain = not negations or found("contrast", text)
        return len(negations) < len(senses) and (bool(is_plain) or None)
    # "Oren says that Dexavia was paid, but Pia says that it was not."
    if found("gainsaid", text):
        return True
    if found("flag off", *map(flat, sentence.fields)):
        return None
    return None if any(found(name, text) for name in ("denied", "disliked", "stopped")) else False


def sequel(sentence: Sentence) -> str:
    """The next sentence, if it goes on about this one: "It has since been changed"."""
    after = sentence.after[:_MOST_CHARACTERS]
    return after if after and cue("goes on").match(flat(after)) else ""


def _own_fields(marked: str, fields: list[str]) -> tuple[str, ...]:
    """Not those of its record that are about another value, such as `previous_until`."""
    if not fields:
        return ()
    key = marked.partition(":")[0]
    if ":" in marked and found("now", key) and any(RIVAL in one for one in fields):
        return ()
    is_old = bool(found("old", key))
    return tuple(f for f in fields if is_old or not re.match(r"(?:previous|old|former|prior) ", f))
