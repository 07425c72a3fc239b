"""Dates and times as engines write them into prompts."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

# Not the calendar module's names, which follow the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _any_of(names: tuple[str, ...]) -> str:
    return f"(?i:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in names)})"


_YEAR, _M, _D = r"(?P<year>20\d\d)", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_MONTH = rf"(?P<month>{_any_of(_MONTHS)})\.?"
_NTH = rf"{_D}(?P<th>st|nd|rd|th)?"
_WEEKDAY = _any_of(_WEEKDAYS)
TIME = (
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[ \u202f]?[AaPp][Mm]\b)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?(?: ?[+-]\d\d:?\d\d)?"
)
_FORMS = (
    rf"{_YEAR}[-/.年]{_M}[-/.月]{_D}日?",
    rf"{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?:[T_-]?\d{{4}}(?:\d\d)?Z?)?",
    rf"{_M}[-/.]{_D}[-/.]{_YEAR}",
    rf"{_D}[-/.]{_M}[-/.]{_YEAR}",
    rf"{_MONTH} +{_NTH},?(?: {TIME})? {_YEAR}",
    rf"{_NTH}(?: of)?[ -]{_MONTH},?[ -]{_YEAR}",
)
_SECONDS = r"(?:1[6-9]|2\d)\d{8}(?:\d{3}|\.\d+)?"
_UNNAMED = re.sub(r"\(\?P<\w+>", "(?:", "|".join(_FORMS))

# A date, with the weekday and the time that stand beside it.
DATE = (
    rf"(?:{TIME}(?: on|,)? )?(?:{_WEEKDAY},? (?:the )?)?(?:{_UNNAMED}|{_SECONDS})(?!\d)"
    rf"(?:,? \(?{_WEEKDAY}\b\)?)?(?:(?:T|,? at |,? ){TIME})?"
)


@lru_cache(maxsize=4096)
def days_in(text: str) -> tuple[date, ...]:
    """The days that a match of DATE may mean. 03/04/2025 has two."""
    if seconds := re.search(rf"(?<!\d){_SECONDS}(?!\d)", text):
        return (datetime.fromtimestamp(int(seconds[0][:10]), UTC).date(),)
    return tuple(dict.fromkeys(day for day, _ in _readings(text)))


def moved(text: str, days: dict[date, date]) -> str:
    """A match of DATE as it would be written on its new day, if `days` gives it one."""
    for old, found in _readings(text):
        if new := days.get(old):
            return _rewritten(text, found, new)
    return text


def minute_of_day(text: str) -> int:
    """Of a match of TIME."""
    hour, minute = map(int, re.findall(r"\d+", text)[:2])
    if half := re.search(r"(?i)\d\s?([ap])m", text):
        hour = hour % 12 + 12 * (half[1].lower() == "p")
    return hour * 60 + minute


def _readings(text: str) -> list[tuple[date, re.Match[str]]]:
    readings = []
    for form in _FORMS:
        if found := re.search(rf"(?<!\d)(?:{form})(?!\d)", text):
            month = found["month"]
            with suppress(ValueError):
                names = [name[:3].lower() for name in _MONTHS]
                number = int(month) if month.isdigit() else names.index(month[:3].lower()) + 1
                readings.append((date(int(found["year"]), number, int(found["day"])), found))
    return readings


def _rewritten(text: str, found: re.Match[str], new: date) -> str:
    named = not found["month"].isdigit()
    width = 1 if named or 1 in (len(found["month"]), len(found["day"])) else 2
    parts = {
        "year": str(new.year),
        "month": _like(found["month"], _MONTHS, new.month - 1)
        if named
        else f"{new.month:0{width}}",
        "day": f"{new.day:0{2 if found['day'][0] == '0' else width}}",
    }
    if found.groupdict().get("th"):
        parts["th"] = (
            "th" if 3 < new.day < 21 else {1: "st", 2: "nd", 3: "rd"}.get(new.day % 10, "th")
        )
    for name in sorted(parts, key=found.start, reverse=True):
        text = text[: found.start(name)] + parts[name] + text[found.end(name) :]
    return re.sub(rf"\b{_WEEKDAY}\b", lambda old: _like(old[0], _WEEKDAYS, new.weekday()), text)


def _like(old: str, names: tuple[str, ...], place: int) -> str:
    return names[place] if old.title() in names else names[place][:3]
