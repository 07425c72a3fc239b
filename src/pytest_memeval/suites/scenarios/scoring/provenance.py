"""The checks on what an item carries beside its text: sources, times and links."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import combinations, pairwise, permutations

from pytest_memeval.contract import Evidence
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.scoring.diagnosis import Problem, quoted
from pytest_memeval.suites.scenarios.scoring.history import Reading

# An engine may date a memory by its session, or by the day that its text refers to.
_EXACT_TIME = timedelta(minutes=10)
_ROUGH_TIME = timedelta(days=2)
_YEAR = re.compile(r"(?<![\w-])2[01]\d\d(?!\w)")


def provenance_problems(
    check: Check, reading: Reading, giving: Mapping[str, list[int]]
) -> Iterator[Problem]:
    """`giving` has the places of the statements that give each `present` value."""
    if check.descending:
        scores = [item.score for item in reading.uncut if item.score is not None]
        for higher, lower in [pair for pair in pairwise(scores) if pair[0] < pair[1]][:1]:
            yield Problem("wrong_score", f"The score rises from {higher:g} to {lower:g}.")
    if not (check.cites or check.dated or check.replaces or check.conflict is not None):
        return
    items = {value: [reading.served.items[p] for p in places] for value, places in giving.items()}
    for value, places in giving.items():
        if places and check.cites and (reason := _wrong_source(value, items[value], reading)):
            yield Problem("wrong_source", reason, value, places[0])
        elif places and check.cites and check.complete:
            cited = {id for item in items[value] for id in item.source_ids}
            if any(told.id not in cited for told in reading.own_sources(value)):
                reason = f"Not every statement that told {quoted(value)} is cited."
                yield Problem("wrong_source", reason, value, places[0])
        if places and check.dated:
            texts = [reading.served.statements[place].text for place in places]
            reason = _wrong_time(value, items[value], reading, always=check.dated == "always")
            if reason := reason or _year_to_come(value, texts, reading):
                yield Problem("wrong_time", reason, value, places[0])
    if all(giving.values()):
        yield from _links(check, items, reading)


def _wrong_source(value: str, items: Sequence[Evidence], reading: Reading) -> str | None:
    # To cite most of a memory is to cite nothing.
    most = max(4, reading.told_count // 2)
    cited = [item.source_ids for item in items]
    if any(_names(ids, value, reading) and len(set(ids)) <= most for ids in cited):
        return None
    how = "nothing" if not any(cited) else "other steps"
    return f"The item with {quoted(value)} cites {how}, not just where it was told."


def _wrong_time(
    value: str, items: Sequence[Evidence], reading: Reading, *, always: bool
) -> str | None:
    given = [item.time for item in items if item.time]
    told = [source.time for source in reading.own_sources(value)]
    slack = _EXACT_TIME if always else _ROUGH_TIME
    right = any(abs(_aware(one) - time) <= slack for one in given for time in told)
    if right or not told or not (given or always):
        return None
    has = f"is dated {given[0].isoformat(' ', 'minutes')}" if given else "has no time"
    return f"{quoted(value)} {has}; it was told {told[0].isoformat(' ', 'minutes')}."


def _year_to_come(value: str, texts: Sequence[str], reading: Reading) -> str | None:
    """An engine that resolves "yesterday" by the wall clock writes such a year."""
    told = {year for one in reading.own_sources(value) for year in _YEAR.findall(one.text)}
    given = {year for text in texts for year in _YEAR.findall(text)}
    late = min((year for year in given - told if int(year) > reading.now.year + 1), default=None)
    return late and f"The statement with {quoted(value)} names {late}, a year yet to come."


def _links(
    check: Check, items: Mapping[str, list[Evidence]], reading: Reading
) -> Iterator[Problem]:
    for old in check.replaces:
        if not any(_names(i.supersedes, old, reading) for some in items.values() for i in some):
            reason = f"No item's `supersedes` names the source of {quoted(old)}."
            yield Problem("missing_link", reason, old)
    if check.conflict is None:
        return
    links = [
        any(
            _names(item.conflicts_with, b, reading)
            for a, b in permutations(pair)
            for item in items[a]
        )
        for pair in combinations(items, 2)
    ]
    linked = all(links) if check.complete and check.conflict else any(links)
    if check.conflict and not linked:
        yield Problem("missing_link", "No item's `conflicts_with` names the other claim.")
    elif linked and not check.conflict:
        yield Problem("false_conflict", "Facts that can both be true are linked as a conflict.")


def _names(ids: Sequence[str], value: str, reading: Reading) -> bool:
    return any(told.id in ids for told in reading.own_sources(value))


def _aware(time: datetime) -> datetime:
    return time if time.utcoffset() is not None else time.replace(tzinfo=UTC)
