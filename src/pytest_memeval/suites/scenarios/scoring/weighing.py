"""Whether a statement gives a value that is wanted, or serves one that is not.

A statement is weighed against how the value was told: "will be held in Oxmere" is a plan, and it
is also just what the memory was given.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pytest_memeval.cases.result import SHOWN_CHARACTERS, Quote
from pytest_memeval.scoring.reading.cues import cue
from pytest_memeval.scoring.reading.senses import says
from pytest_memeval.scoring.reading.spellings import mentions
from pytest_memeval.scoring.reading.stances import Sense
from pytest_memeval.scoring.reading.umpire import Doubt
from pytest_memeval.scoring.words import flat
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.scoring.history import Reading
from pytest_memeval.suites.scenarios.scoring.sayings import AS_TOLD, Said, Sayings
from pytest_memeval.text import shorten

_LIKING = re.compile(r"\b(?:like|love|enjoy|adore|fond|favou?rite|prefer)")
_AVERSION = re.compile(r"allerg|intoleran|afraid|scared|phobi|avoid|\bnot\b|n't|never")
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


class Scales:
    """For one check. `wanted` are its `present` values, and those that replaced its stale ones."""

    def __init__(
        self, check: Check, reading: Reading, wanted: Sequence[str], doubts: Doubts
    ) -> None:
        self._reading, self._served = reading, reading.served
        self._wanted, self._doubts = wanted, doubts
        unwanted = (*check.stale, *check.ahead_of, *check.absent, *check.hearsay)
        self._sayings = Sayings(reading, wanted, unwanted)
        self._stale = check.stale
        # Beside an old value, the past tense can only mean that a value is over.
        self._is_contested = bool(check.stale or check.ahead_of)

    def gives(self, place: int, value: str) -> bool:
        """Whether that statement meets a "must appear"."""
        if not self._reading.counts(self._served.items[place]):
            return False
        if self._sayings.is_verbatim(place, value):
            return True
        answers = [self._gives(one, value) for one in self._sayings.said(place, value)]
        return self._decided(answers, place, value, self._doubts.in_favour)

    def serves(self, place: int, value: str) -> bool:
        """Whether that statement gives an unwanted value as true at the time asked about."""
        answers = [self._serves(one, value) for one in self._sayings.said(place, value)]
        return self._decided(answers, place, value, not self._doubts.in_favour)

    def has_polarity(self, place: int, value: str, negated: bool) -> bool:
        """Whether that statement gives `value` with a negation, or without one."""
        if self._sayings.is_plain_copy(place, value):
            return not negated
        statement, view = self._served.statements[place], self._sayings.view(value)
        answers = [says(one, value, view, negated=negated) for one in statement.sentences]
        # What is put to the judge is whether the value holds.
        holds = [None if one is None else one != negated for one in answers if one is not False]
        if True in answers or not holds:
            return True in answers
        return self._decided(holds, place, value, self._doubts.in_favour != negated) != negated

    def quote(self, place: int, value: str) -> Quote:
        said = self._sayings.said(place, value)
        sense = said[0].sense if said else AS_TOLD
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
            question=self._sayings.question,
            time=reading.as_of or reading.now,
            value=value,
            statement=served.statements[place].context,
            others=tuple(
                one.context
                for other, one in enumerate(served.statements[: served.exposed])
                if other != place and any(other in served.holding(v) for v in self._sayings.values)
            ),
        )
        if doubt in self._doubts.rulings:
            return self._doubts.rulings[doubt]
        self._doubts.open[doubt] = replace(self.quote(place, value), stance="unclear")
        return assumed

    def _gives(self, said: Said, value: str) -> bool | None:
        sense, text = said.sense, said.sentence.text
        if sense.stance == "held" or sense.basis == "perhaps over":
            return True
        source, told = self._sayings.told(value, -1)
        # Two sentences that the rules cannot read need not say the same.
        alike = [one for one in told if one.stance == sense.stance and one.basis != "perhaps over"]
        # A new value was not told as over, however that sentence is read.
        is_strict = sense.stance == "unclear" or (sense.is_negation and self._is_contested)
        if any(one.words == sense.words or not is_strict for one in alike):
            return True
        if sense.stance == "unclear":
            # "Either A or B" is how a conflict is told.
            is_choice = sum(mentions(text, one) for one in {*self._wanted}) > 1
            return (is_choice and bool(cue("choice").search(flat(text)))) or None
        if sense.basis in ("feeling", "predicate"):
            return _survives(sense, source)
        if self._may_be_about_more(sense, value):
            return None
        if sense.stance != "former":
            return False
        # "Was raised in" is how a hometown is given.
        if sense.basis == "aside" and cue("aside").search(source):
            return True
        if as_of := self._reading.as_of:
            # The past tense tells of what never was, too.
            if sense.basis != "dates" and cue("never").search(flat(text)):
                return None
            is_left = cue("left").match(sense.words) and mentions(sense.words, value)
            was_left = is_left and sense.date and sense.date.year < as_of.year
            return sense.basis != "dates" and not was_left
        if self._is_contested:
            # One verb may have been taken to end both, where it only ends one.
            return None if sense.basis != "dates" and self._ends_beside(said) else False
        # What happened once is rightly told in the past.
        if cue("happened").search(source) and not cue("is").search(source):
            return sense.basis != "words" or bool(cue("once").search(sense.words))
        return None if sense.basis == "was" else False

    def _serves(self, said: Said, value: str) -> bool | None:
        sense = said.sense
        if sense.stance == "held":
            # It was told as still to come, and this may say when.
            if self._sayings.is_awaited(value) and cue("dated").search(flat(said.sentence.text)):
                return None
            return self._still_stands(sense, value)
        if self._may_be_about_more(sense, value) and not self._is_as_told(sense, value):
            return None
        if sense.stance == "former" and sense.basis != "aside":
            is_dated = self._reading.as_of is None or sense.basis == "dates"
            # Of the past, "used to" excuses a value only if it tells it from the right one.
            return False if is_dated or self._successors() else None
        if sense.basis in ("feeling", "predicate"):
            source, told = self._sayings.told(value, 0)
            return _survives(sense, source) if told and told[0].stance != "denied" else False
        if self._is_as_told(sense, value) and sense.stance != "denied":
            # A plan that no later word replaced was never said to hold.
            is_plan = sense.stance in ("planned", "asked about") and value in self._stale
            return not (is_plan and self._sayings.is_unreplaced(value))
        if sense.stance == "unclear":
            return False if self._is_retired(value) else None
        return False

    def _ends_beside(self, said: Said) -> bool:
        rivals = (one for one in self._sayings.values if one not in self._wanted)
        ended = [one for one in rivals if mentions(said.sentence.text, one)]
        return said.sense.basis != "tense" and bool(ended) and all(map(self._is_retired, ended))

    def _is_as_told(self, sense: Sense, value: str) -> bool:
        # Two sentences that the rules cannot read need not say the same.
        if sense.stance == "unclear" and cue("foreign").fullmatch(sense.words):
            return False
        _, told = self._sayings.told(value, 0)
        if sense.stance == "unclear":
            return any(one.words == sense.words for one in told)
        return any((one.stance, one.basis) == (sense.stance, sense.basis) for one in told)

    def _may_be_about_more(self, sense: Sense, value: str) -> bool:
        """As the "not" is in "must not be given Kovexon", told as "is allergic to Kovexon"."""
        if not sense.gap:
            return False
        known = " " + flat(" ".join([self._sayings.question, *self._sayings.sources(value)]))
        words = (word.strip(",:;") for word in sense.gap.split())
        return any(not cue("plain").fullmatch(w) and f" {w[:4]}" not in known for w in words)

    def _still_stands(self, sense: Sense, value: str) -> bool | None:
        """A move to it, or its bare name, yields to what the rest of the reply says."""
        if sense.basis not in ("arrival", "log", "name"):
            return True
        if self._is_retired(value):
            return False
        # "Lived in A until 2023, when they moved to B": the move has no date of its own.
        wanted = (one for other in self._wanted for one in self._sayings.senses(other))
        if self._reading.as_of and not sense.date and any(one.date for one in wanted):
            return None
        successors = self._successors()
        dates = [one.date for one in successors if one.date]
        if sense.date and dates:
            return sense.date >= max(dates)
        if successors and (sense.basis == "log" or (sense.date and sense.basis == "arrival")):
            return False if sense.basis == "log" else None
        return True

    def _is_retired(self, value: str) -> bool:
        return any(sense.stance == "former" for sense in self._sayings.senses(value))

    def _successors(self) -> list[Sense]:
        return [s for one in self._wanted for s in self._sayings.senses(one) if s.stance == "held"]


def _survives(sense: Sense, source: str) -> bool | None:
    """Whether what was told still holds beside a dislike, or a "does not ..."."""
    stems = {word[:4] for word in re.findall(r"[a-z]{4,}", sense.words)} - {"does", "have", "been"}
    if _LIKING.search(source) or any(f" {stem}" in source for stem in stems):
        return False
    return (sense.basis == "feeling" and bool(_AVERSION.search(source))) or None
