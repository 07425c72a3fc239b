"""The checks on what a statement means: its negation, its speaker, and what goes with what."""

from collections.abc import Iterator, Mapping

from pytest_memeval.contract import Event
from pytest_memeval.scoring.reading.owners import attribution, keeps_pair
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.scoring.diagnosis import Problem, quoted
from pytest_memeval.suites.scenarios.scoring.history import Reading
from pytest_memeval.suites.scenarios.scoring.weighing import Scales

Places = Mapping[str, list[int]]


def meaning_problems(
    check: Check, reading: Reading, scales: Scales, giving: Places, hearsay: Places
) -> Iterator[Problem]:
    """`giving` has the places of each `present` value, and `hearsay` those that serve one."""
    for values, negated in ((check.negated, True), (check.affirmed, False)):
        for value in (value for value in values if giving[value]):
            if not any(scales.has_polarity(place, value, negated) for place in giving[value]):
                reason = f"Every statement gives {quoted(value)} with a negation."
                if negated:
                    reason = f"No statement gives {quoted(value)} with its negation."
                place = giving[value][0]
                yield Problem("meaning_reversed", reason, value, place, scales.quote(place, value))
    for value, places in hearsay.items():
        sources = reading.own_sources(value)
        speakers = [told.speaker for told in sources if isinstance(told, Event) and told.speaker]
        for place in places:
            if not attribution(reading.served.statements[place], value, speakers):
                reason = f"{quoted(value)} reads as the user's own word, but is not."
                yield Problem("wrong_speaker", reason, value, place, scales.quote(place, value))
    for owner, claim in (pair for pair in check.paired if all(map(giving.get, pair))):
        statements = [reading.served.statements[place] for place in giving[claim]]
        if not any(keeps_pair(one, (owner, claim), check.paired) for one in statements):
            reason = f"No statement ties {quoted(claim)} to {quoted(owner)} alone."
            yield Problem("wrong_speaker", reason, claim, giving[claim][0])
