"""Whether a statement gives a value that is wanted, or serves one that is not.

A statement is weighed against how the value was told: "will be held in Oxmere" is a plan, and it
is also just what the memory was given.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from pytest_memeval.cases.case import Ask
from pytest_memeval.cases.result import SHOWN_CHARACTERS, Quote
from pytest_memeval.scoring.reading.cues import cue
from pytest_memeval.scoring.reading.dates import dates_in
from pytest_memeval.scoring.reading.marking import Viewpoint
from pytest_memeval.scoring.reading.owners import ANY_KIN, kin_in, named_subject
from pytest_memeval.scoring.reading.passages import Sentence
from pytest_memeval.scoring.reading.senses import says, senses_of
from pytest_memeval.scoring.reading.spellings import mentions
from pytest_memeval.scoring.reading.stances import Sense
from pytest_memeval.scoring.reading.statements import Statement
from pytest_memeval.scoring.reading.umpire import Doubt
from pytest_memeval.scoring.words import flat
from pytest_memeval.suites.scenarios.scoring.history import Reading
from pytest_memeval.suites.scenarios.script import full_text
from pytest_memeval.text import shorten

_LIKING = re.compile(r"\b(?:like|love|enjoy|adore|fond|favou?rite|prefer)")
_OWN_NAME = re.compile(r"\b(?:my name is|i am|i'm|call me|this is) (\w+)")
_SHORT = 120
_AS_TOLD = Sense("held", basis="nothing")
_MARKED = Sense("former", "current=False")


@dataclass
class Doubts:
    """What is made of the statements that the rules cannot read."""

    # Whether each is taken in the engine's favour, or against it.
    in_favour: bool = False
    # The judge's word on some: whether the value holds.
    rulings: Mapping[Doubt, bool] = field(default_factory=dict)
    # Those that were met, and have no ruling.
    open: dict[Doubt, Quote] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Said:
    sentence: Sentence
    sense: Sense


class Scales:
    """For one check. `wanted` values should hold, and `unwanted` ones should not."""

    def __init__(
        self, reading: Reading, wanted: Sequence[str], unwanted: Sequence[str], doubts: Doubts
    ) -> None:
        self._reading, self._served = reading, reading.served
        self._wanted, self._unwanted, self._doubts = wanted, unwanted, doubts
        self._read: dict[tuple[int, str], list[_Said]] = {}

    def gives(self, place: int, value: str) -> bool:
        """Whether that statement meets a "must appear"."""
        if not self._reading.counts(self._served.items[place]):
            return False
        if self._is_verbatim(place, value):
            return True
        answers = [self._gives(one, value) for one in self.said(place, value)]
        return self._decided(answers, place, value, self._doubts.in_favour)

    def serves(self, place: int, value: str) -> bool:
        """Whether that statement gives an unwanted value as true at the time asked about."""
        answers = [self._serves(one.sense, value) for one in self.said(place, value)]
        return self._decided(answers, place, value, not self._doubts.in_favour)

    def has_polarity(self, place: int, value: str, negated: bool) -> bool:
        """Whether that statement gives `value` with a negation, or without one."""
        if self._is_plain_copy(place, value):
            return not negated
        statement, view = self._served.statements[place], self._view(value)
        answers = [says(one, value, view, negated=negated) for one in statement.sentences]
        # What is put to the judge is whether the value holds.
        holds = [None if one is None else one != negated for one in answers if one is not False]
        if True in answers or not holds:
            return True in answers
        return self._decided(holds, place, value, self._doubts.in_favour != negated) != negated

    def said(self, place: int, value: str) -> list[_Said]:
        """What that statement's sentences say of `value`."""
        if (place, value) not in self._read:
            statement = self._served.statements[place]
            if self._is_plain_copy(place, value):
                found = [_Said(Sentence(statement.text), _AS_TOLD)]
            else:
                found = [
                    self._with_owner(x, value) for x in _read(statement, value, self._view(value))
                ]
            self._read[place, value] = found
        return self._read[place, value]

    def quote(self, place: int, value: str) -> Quote:
        said = self.said(place, value)
        sense = said[0].sense if said else _AS_TOLD
        if not self._reading.counts(self._served.items[place]):
            sense = _MARKED
        text = said[0].sentence.text if said else self._served.statements[place].text
        return Quote(
            statement=shorten(text, SHOWN_CHARACTERS),
            value=value,
            stance=sense.stance,
            words=shorten(sense.words, 80),
        )

    def _decided(self, answers: list[bool | None], place: int, value: str, assumed: bool) -> bool:
        if True in answers or None not in answers:
            return True in answers
        reading, served = self._reading, self._served
        doubt = Doubt(
            question=self._question,
            time=reading.as_of or reading.now,
            value=value,
            statement=served.statements[place].context,
            others=tuple(
                one.context
                for other, one in enumerate(served.statements[: served.exposed])
                if other != place and any(other in served.holding(v) for v in self._all)
            ),
        )
        if doubt in self._doubts.rulings:
            return self._doubts.rulings[doubt]
        self._doubts.open[doubt] = replace(self.quote(place, value), stance="unclear")
        return assumed

    def _gives(self, said: _Said, value: str) -> bool | None:
        sense, text = said.sense, said.sentence.text
        if sense.stance == "held" or sense.basis == "perhaps over":
            return True
        source, told = self._told(value, -1)
        if any(one.stance == sense.stance for one in told):
            return True
        if sense.stance == "unclear":
            # "Either A or B" is how a conflict is told.
            return sum(mentions(text, one) for one in self._wanted) > 1 or None
        if sense.basis in ("feeling", "predicate"):
            return _survives(sense, source)
        if self._may_be_about_more(sense, value):
            return None
        if sense.stance != "former":
            return False
        if self._reading.as_of:
            return sense.basis != "dates"
        if self._has_rivals():
            return False
        # What happened once is rightly told in the past.
        if cue("happened").search(source) and not cue("is").search(source):
            return sense.basis != "words" or bool(cue("once").search(sense.words))
        return None if sense.basis == "was" else False

    def _serves(self, sense: Sense, value: str) -> bool | None:
        if sense.stance == "held":
            return self._still_stands(sense, value)
        if self._may_be_about_more(sense, value) and not self._is_as_told(sense, value):
            return None
        if sense.stance == "former" and sense.basis != "aside":
            is_dated = self._reading.as_of is None or sense.basis == "dates"
            # Of the past, "used to" excuses a value only if it tells it from the right one.
            return False if is_dated or self._successors() else None
        if sense.basis in ("feeling", "predicate"):
            return _survives(sense, self._told(value, 0)[0])
        if self._is_as_told(sense, value) and sense.stance != "denied":
            return True
        if sense.stance == "unclear":
            return False if self._is_retired(value) else None
        return False

    def _is_as_told(self, sense: Sense, value: str) -> bool:
        _, told = self._told(value, 0)
        return any((one.stance, one.basis) == (sense.stance, sense.basis) for one in told)

    def _may_be_about_more(self, sense: Sense, value: str) -> bool:
        """As the "not" is in "must not be given Kovexon", told as "is allergic to Kovexon"."""
        if not sense.gap:
            return False
        known = " " + flat(" ".join([self._question, *self._sources(value)]))
        words = (word.strip(",:;") for word in sense.gap.split())
        return any(not cue("plain").fullmatch(w) and f" {w[:4]}" not in known for w in words)

    @property
    def _question(self) -> str:
        step = self._reading.step
        return step.query.text if isinstance(step, Ask) else ""

    def _still_stands(self, sense: Sense, value: str) -> bool | None:
        """A move to it, or its bare name, yields to what the rest of the reply says."""
        if sense.basis not in ("arrival", "log", "name"):
            return True
        if self._is_retired(value):
            return False
        successors = self._successors()
        dates = [one.date for one in successors if one.date]
        if sense.date and dates:
            return sense.date >= max(dates)
        if successors and (sense.basis == "log" or (sense.date and sense.basis == "arrival")):
            return False if sense.basis == "log" else None
        return True

    def _is_retired(self, value: str) -> bool:
        return any(sense.stance == "former" for sense in self._senses(value))

    def _successors(self) -> list[Sense]:
        return [s for one in self._wanted for s in self._senses(one) if s.stance == "held"]

    def _senses(self, value: str) -> list[Sense]:
        places = [place for place in self._served.holding(value) if place < self._served.exposed]
        return [one.sense for place in places for one in self.said(place, value)]

    def _has_rivals(self) -> bool:
        return any(self._reading.own_sources(value) for value in self._unwanted)

    @property
    def _all(self) -> tuple[str, ...]:
        return (*self._wanted, *self._unwanted)

    def _is_plain_copy(self, place: int, value: str) -> bool:
        """A short text as it was told, with nothing to weigh, needs no reading."""
        served = self._served
        text = served.statements[place].text
        return (
            len(text) < _SHORT
            and served.holding(value) == [place]
            and not any(place in served.holding(other) for other in self._all if other != value)
            and not cue("qualifying").search(flat(text))
            and self._is_verbatim(place, value)
        )

    def _is_verbatim(self, place: int, value: str) -> bool:
        statement = self._served.statements[place]
        if len(statement.context) != len(statement.text):
            return False
        sources = self._sources(value)
        if len(sources) > 1 and any(place in self._served.holding(v) for v in self._unwanted):
            sources = sources[-1:]
        return any(statement.text in source for source in sources)

    def _sources(self, value: str) -> list[str]:
        reading = self._reading
        own = reading.own_sources(value) or reading.sources(value)
        by_then = [one for one in own if one.time <= (reading.as_of or one.time)]
        return [full_text(one) for one in by_then or own]

    def _told(self, value: str, which: int) -> tuple[str, list[Sense]]:
        """The sentences by which it was told first or last, folded, and what they say of it."""
        text = (self._sources(value) or [""])[which]
        found = _read(Statement(text, text), value, self._view(value))
        return flat(" ".join(one.sentence.text for one in found)), [one.sense for one in found]

    def _view(self, value: str) -> Viewpoint:
        reading, served = self._reading, self._served
        others = self._unwanted if value in self._wanted else self._all
        rivals = [one for one in others if one != value and served.holding(one)]
        beside = {place for one in rivals for place in served.holding(one)}
        handovers: set[datetime] = set()
        for place in () if value in self._wanted else beside - {*served.holding(value)}:
            dates = dates_in(flat(served.statements[place].context))
            handovers.update(date.start for date in dates if date.start)
        time = reading.as_of or reading.now
        return Viewpoint(time=time, now=reading.now, rivals=rivals, handovers=frozenset(handovers))

    def _with_owner(self, said: _Said, value: str) -> _Said:
        """A value is someone else's if its owner is not the one that it was told or asked of."""
        sense, reading = said.sense, self._reading
        if sense.stance not in ("held", "unclear"):
            return said
        question = self._question
        known = "\n".join([question, *self._sources(value)])
        other = ""
        if sense.owner:
            kin = kin_in(known)
            if sense.owner not in kin and not (kin and ANY_KIN & {sense.owner, *kin}):
                other = sense.owner
        elif (name := named_subject(said.sentence.text)) and not mentions(known, name):
            told = [flat(full_text(one)) for one in reading.sources(name)]
            is_user = any(name.lower() in _OWN_NAME.findall(text) for text in told)
            other = name if told and not is_user and self._is_name(name) else ""
        elif "?" in question and kin_in(question) and self._is_made_the_users(said, value):
            other = "user"
        return _Said(said.sentence, Sense("someone else's", other)) if other else said

    def _is_name(self, word: str) -> bool:
        return any(word in full_text(one) for one in self._reading.sources(word))

    def _is_made_the_users(self, said: _Said, value: str) -> bool:
        sentence = said.sentence
        around = " ".join([*sentence.headings, *sentence.fields, sentence.before, sentence.text])
        is_users = re.match(r"\W*(?:the )?(?:user|i|my)\b", flat(sentence.text))
        owned = any(one.owner for one in self._told(value, -1)[1])
        return bool(is_users) and owned and not kin_in(around)


def _read(statement: Statement, value: str, view: Viewpoint) -> list[_Said]:
    found = []
    for sentence in statement.sentences:
        is_near = mentions(sentence.text, value) or any(
            mentions(h, value) for h in sentence.headings
        )
        if is_near and (senses := senses_of(sentence, value, view)):
            # "Left Oxmere, and came back to Oxmere": the last word on it stands.
            last = next((one for one in reversed(senses) if not one.is_unqualified), senses[0])
            found.append(_Said(sentence, last))
    # A record's bare field, such as `target: Oxmere`, goes by what its text says.
    return [one for one in found if not one.sense.is_unqualified] or found


def _survives(sense: Sense, source: str) -> bool | None:
    """Whether what was told still holds beside a dislike, or a "does not ..."."""
    stems = {word[:4] for word in re.findall(r"[a-z]{4,}", sense.words)} - {"does", "have", "been"}
    if _LIKING.search(source) or any(f" {stem}" in source for stem in stems):
        return False
    return sense.basis == "feeling" or None
