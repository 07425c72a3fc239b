"""What a reply's statements say of a check's values, and what was said when they were told."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pytest_memeval.cases.case import Ask
from pytest_memeval.scoring.reading.cues import cue
from pytest_memeval.scoring.reading.dates import dates_in
from pytest_memeval.scoring.reading.marking import Viewpoint
from pytest_memeval.scoring.reading.owners import ANY_KIN, kin_in, named_subject, own_clauses
from pytest_memeval.scoring.reading.passages import Sentence
from pytest_memeval.scoring.reading.senses import senses_of, sequel
from pytest_memeval.scoring.reading.spellings import mentions
from pytest_memeval.scoring.reading.stances import Sense
from pytest_memeval.scoring.reading.statements import Statement
from pytest_memeval.scoring.words import flat
from pytest_memeval.suites.scenarios.scoring.history import Reading
from pytest_memeval.suites.scenarios.script import full_text

_OWN_NAME = re.compile(r"\b(?:my name is|i am|i'm|call me|this is) (\w+)")
_WHO_IS = re.compile(r"who(?:'s| is| was| are)? (?:\w+ ){1,2}\w+(?: now| \w+ \w+ ?\d*)?\?")
_SHORT = 120
AS_TOLD = Sense("held", basis="nothing")


@dataclass(frozen=True, slots=True)
class Said:
    sentence: Sentence
    sense: Sense


class Sayings:
    def __init__(self, reading: Reading, wanted: Sequence[str], unwanted: Sequence[str]) -> None:
        self._reading, self._served = reading, reading.served
        self._wanted, self._unwanted = wanted, unwanted
        self._read: dict[tuple[int, str], list[Said]] = {}

    def said(self, place: int, value: str) -> list[Said]:
        """What that statement's sentences say of `value`."""
        if (place, value) not in self._read:
            statement = self._served.statements[place]
            if self.is_plain_copy(place, value):
                said = [Said(Sentence(statement.text), AS_TOLD)]
            else:
                said = [
                    self._with_owner(x, value) for x in _read(statement, value, self.view(value))
                ]
            self._read[place, value] = said
        return self._read[place, value]

    def senses(self, value: str) -> list[Sense]:
        places = [place for place in self._served.holding(value) if place < self._served.exposed]
        return [one.sense for place in places for one in self.said(place, value)]

    @property
    def question(self) -> str:
        step = self._reading.step
        return step.query.text if isinstance(step, Ask) else ""

    @property
    def values(self) -> tuple[str, ...]:
        return (*self._wanted, *self._unwanted)

    def is_plain_copy(self, place: int, value: str) -> bool:
        """A short text as it was told, with nothing to weigh, needs no reading."""
        served = self._served
        text = served.statements[place].text
        return (
            len(text) < _SHORT
            and served.holding(value) == [place]
            and not any(place in served.holding(other) for other in self.values if other != value)
            and not cue("qualifying").search(flat(text))
            and self.is_verbatim(place, value)
        )

    def is_verbatim(self, place: int, value: str) -> bool:
        statement = self._served.statements[place]
        if len(statement.context) != len(statement.text) or any(map(sequel, statement.parts or ())):
            return False
        sources = self.sources(value)
        if len(sources) > 1 and any(place in self._served.holding(v) for v in self._unwanted):
            sources = sources[-1:]
        return any(statement.text in source for source in sources)

    def sources(self, value: str) -> list[str]:
        reading = self._reading
        own = reading.own_sources(value) or reading.sources(value)
        by_then = [one for one in own if one.time <= (reading.as_of or one.time)]
        return [full_text(one) for one in by_then or own]

    def is_distractor(self, value: str) -> bool:
        """Whether it came after all that is wanted, so that none of that can have replaced it."""
        reading = self._reading
        wanted = [one.time for other in self._wanted for one in reading.sources(other)]
        if reading.as_of or not wanted or value in self._wanted:
            return False
        return all(one.time > max(wanted) for one in reading.sources(value))

    def is_unreplaced(self, value: str) -> bool:
        """Whether it came after all that is wanted, or in the same breath."""
        beside = {text for one in self._wanted for text in self.sources(one)}
        return self.is_distractor(value) or beside == {*self.sources(value)}

    def is_awaited(self, value: str) -> bool:
        return self.is_distractor(value) and self._is_announced(value)

    def told(self, value: str, which: int) -> tuple[str, list[Sense]]:
        """The sentences by which it was told first or last, folded, and what they say of it."""
        text = (self.sources(value) or [""])[which]
        found = _read(Statement(text, text), value, self.view(value))
        return flat(" ".join(one.sentence.text for one in found)), [one.sense for one in found]

    def view(self, value: str) -> Viewpoint:
        reading, served = self._reading, self._served
        others = self._unwanted if value in self._wanted else self.values
        rivals = [one for one in others if one != value and served.holding(one)]
        beside = {place for one in rivals for place in served.holding(one)}
        handovers: set[datetime] = set()
        for place in () if value in self._wanted else beside - {*served.holding(value)}:
            dates = dates_in(flat(served.statements[place].context))
            handovers.update(sorted(date.start for date in dates if date.start)[:1])
        time = reading.as_of or reading.now
        return Viewpoint(
            time=time,
            now=reading.now,
            rivals=rivals,
            handovers=frozenset(handovers),
            is_announced=value not in self._wanted and self._is_announced(value),
            topics=frozenset(
                x.removesuffix("s") for x in cue("topic").findall(flat(self.question))
            ),
        )

    def _is_announced(self, value: str) -> bool:
        return any(cue("announced").search(flat(text)) for text in self.sources(value))

    def _with_owner(self, said: Said, value: str) -> Said:
        """A value is someone else's if its owner is not the one that it was told or asked of."""
        sense, reading = said.sense, self._reading
        if sense.stance not in ("held", "unclear") and not (reading.as_of and sense.owner):
            return said
        question = self.question
        told_of = self._wanted if self.is_distractor(value) else [value]
        known = "\n".join([question, *(text for one in told_of for text in self._clauses_of(one))])
        other = ""
        if sense.owner:
            kin = kin_in(known)
            # "The recital is in June" may well be a daughter's.
            is_personal = kin or cue("personal").search(flat(known)) or named_subject(known)
            if (
                is_personal
                and sense.owner not in kin
                and not (kin and ANY_KIN & {sense.owner, *kin})
            ):
                other = sense.owner
        elif (name := named_subject(said.sentence.text)) and not mentions(known, name):
            told = [flat(full_text(one)) for one in reading.sources(name)]
            is_user = any(name.lower() in _OWN_NAME.findall(text) for text in told)
            other = name if told and not is_user and self._is_name(name) else ""
        elif _is_about_kin(question) and self._is_made_the_users(said, value):
            other = "user"
        if other:
            return Said(said.sentence, Sense("someone else's", other))
        if not sense.owner and (strangers := sense.bystanders - kin_in(known)):
            return Said(said.sentence, Sense("unclear", min(strangers), "hedge"))
        return said

    def _clauses_of(self, value: str) -> list[str]:
        """How it was told. Of "My sister lives in A, and I live in B", only the user's part."""
        sources = self.sources(value)
        # "My parents still use A" does not make the parents those who are asked about.
        if value not in self._wanted and self._wanted:
            sources = sources[:1]
        own = [one for text in sources for one in own_clauses(text) if mentions(one, value)]
        return own or sources

    def _is_name(self, word: str) -> bool:
        return any(word in full_text(one) for one in self._reading.sources(word))

    def _is_made_the_users(self, said: Said, value: str) -> bool:
        sentence = said.sentence
        around = " ".join([*sentence.headings, *sentence.fields, sentence.before, sentence.text])
        is_users = re.match(r"\W*(?:the )?(?:user|i|my)\b", flat(sentence.text))
        owned = any(one.owner for one in self.told(value, -1)[1])
        own_clause = around.partition(value)[0] if "," in around else around
        return bool(is_users) and owned and not kin_in(own_clause)


def _is_about_kin(question: str) -> bool:
    """ "Who is my manager?" asks for something that is the user's."""
    return "?" in question and bool(kin_in(question)) and not _WHO_IS.match(flat(question))


def _read(statement: Statement, value: str, view: Viewpoint) -> list[Said]:
    found = []
    for sentence in statement.sentences:
        is_near = mentions(sentence.text, value) or any(
            mentions(h, value) for h in sentence.headings
        )
        if is_near and (senses := senses_of(sentence, value, view)):
            # "Left Oxmere, and came back to Oxmere": the last word on it stands.
            last = next((one for one in reversed(senses) if not one.is_unqualified), senses[0])
            found.append(Said(sentence, last))
    # A record's bare field, such as `target: Oxmere`, goes by what its text says.
    return [one for one in found if not one.sense.is_unqualified] or found
