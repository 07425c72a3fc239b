"""The values in a request that differ from run to run: ids, scopes, and the date and time."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from pytest_memeval.models.gateway.dates import DATE, TIME, days_in, minute_of_day, moved

# Far enough for "a week ago" in any time zone.
_NEAR_DAYS = 8
_NEAR_MINUTES = 5
_HEX = "[0-9a-fA-F]"
# The last is the random part of a scope's names: see play.aliases.
_ID = (
    rf"{_HEX}{{8}}[-_](?:{_HEX}{{4}}[-_]){{3}}{_HEX}{{12}}"
    rf"|(?<!{_HEX}){_HEX}{{32}}(?!{_HEX})"
    r"|(?<=[uwp])[0-9a-f]{12}(?![0-9a-f])"
)
_VALUE = re.compile(
    rf"(?={_HEX})(?P<id>{_ID})"
    rf"|(?<!\d)(?:(?=\d)|(?=(?i:[adfjmnostw])[^\d\n]{{2,24}}\d))"
    rf"(?:(?P<date>{DATE})|(?P<time>{TIME}))"
)
# The pattern above is slow, and most text has nothing for it.
_SUSPECT = re.compile(r"\d[\d:]|[0-9a-fA-F]{12}")
_LONGEST_CACHED = 4000


class Value(NamedTuple):
    # id, date, time, or ignored
    kind: str
    text: str
    # Whether the case itself said it. Then it is content, however much it looks like chance.
    told: bool = False


def masked(text: str, ignore: Sequence[re.Pattern[str]] = ()) -> tuple[str, list[Value]]:
    """`text` with <KIND> in place of each value, and those values."""
    values: list[Value] = []
    for pattern in ignore:
        values += (Value("ignored", found[0]) for found in pattern.finditer(text))
        text = pattern.sub("<ignored>", text)
    text, found_values = _masked_text(text)
    return text, [*values, *found_values]


# A system prompt is in every call, and so are most lines of any other.
@lru_cache(maxsize=16)
def _masked_text(text: str) -> tuple[str, tuple[Value, ...]]:
    lines = [
        _masked_line(line) if len(line) < _LONGEST_CACHED else _masked_sentences(line)
        for line in text.split("\n")
    ]
    return "\n".join([line for line, _ in lines]), tuple(v for _, found in lines for v in found)


@lru_cache(maxsize=4096)
def meanings(value: Value) -> Collection[object]:
    """What stays the same however a value is written."""
    return days_in(value.text) if value.kind == "date" else (_digits(value.text),)


def is_chance(value: Value, now: datetime) -> bool:
    """Whether another run, of the same code on the same case, would have another value here."""
    if value.told:
        return False
    if value.kind == "date":
        return _within(value, now, _NEAR_DAYS)
    if value.kind == "time":
        minute = minute_of_day(value.text)
        clocks = (clock.hour * 60 + clock.minute for clock in (now, now.astimezone(UTC)))
        return any((clock - minute) % (24 * 60) <= _NEAR_MINUTES for clock in clocks)
    return True


def stands_for(old: Value, then: datetime, new: Value, now: datetime) -> bool:
    if old.text == new.text:
        return True
    if old.told and new.told:
        # A case may happen to speak of both days on which it is played.
        return old.kind == "date" and _within(old, then, 1) and _within(new, now, 1)
    return is_chance(Value(*old[:2]), then) and is_chance(Value(*new[:2]), now)


def renewal(
    old: Sequence[Value], then: datetime, new: Sequence[Value], now: datetime
) -> Callable[[str], str] | None:
    """What puts this run's values into a text of the recorded reply. None if they are the same."""
    if old == new:
        return None
    pairs = list(dict.fromkeys(zip(old, new, strict=True)))
    # A value that also stands unchanged in the request may be the one that the reply means.
    kept = {meaning for was, is_ in pairs if was.text == is_.text for meaning in meanings(was)}
    changed = [(was, is_) for was, is_ in reversed(pairs) if kept.isdisjoint(meanings(was))]
    # Word for word there is no such doubt, as with a timestamp beside its unchanged day.
    same = {was.text for was, is_ in pairs if was.text == is_.text}
    texts = {was.text: is_.text for was, is_ in reversed(pairs) if was.text not in same}
    if not texts:
        return None
    ids = {_digits(was.text): _digits(is_.text) for was, is_ in changed if was.kind == "id"}
    days = {_day(was, then): _day(is_, now) for was, is_ in changed if was.kind == "date"}
    ignored = sorted({was.text for was, _ in pairs if was.kind == "ignored"} - same - {""}, key=len)
    pattern = _VALUE
    if ignored:
        pattern = re.compile("|".join([*map(re.escape, reversed(ignored)), _VALUE.pattern]))

    def renewed(found: re.Match[str]) -> str:
        if found[0] in texts:
            return texts[found[0]]
        if found["id"] and (digits := ids.get(_digits(found[0]))):
            each = iter(digits)
            return re.sub(_HEX, lambda digit: next(each, digit[0]), found[0])
        return moved(found[0], days) if found["date"] else found[0]

    # A stream repeats its keys and labels in every event.
    return cache(
        lambda text: pattern.sub(renewed, text) if ignored or _SUSPECT.search(text) else text
    )


@lru_cache(maxsize=8192)
def _masked_line(line: str) -> tuple[str, tuple[Value, ...]]:
    if not _SUSPECT.search(line):
        return line, ()
    values = []

    def mask(found: re.Match[str]) -> str:
        kind = "id" if found["id"] else "date" if found["date"] else "time"
        values.append(Value(kind, found[0]))
        return f"<{kind}>"

    return _VALUE.sub(mask, line), tuple(values)


def _masked_sentences(line: str) -> tuple[str, tuple[Value, ...]]:
    # No value holds a full stop that a space and a word follow.
    parts = [
        (_masked_line if len(part) < _LONGEST_CACHED else _masked_line.__wrapped__)(part)
        for part in re.split(r"(\. (?=\D))", line)
    ]
    return "".join([part for part, _ in parts]), tuple(v for _, found in parts for v in found)


def _digits(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "")


def _within(value: Value, now: datetime, days: int) -> bool:
    return any(abs(day - now.date()) <= timedelta(days) for day in days_in(value.text))


def _day(value: Value, now: datetime) -> date:
    return min(days_in(value.text), key=lambda day: abs(day - now.date()))
