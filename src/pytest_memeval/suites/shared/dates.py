"""The ways in which data sets write dates. A time without a zone is UTC."""

import re
from datetime import UTC, datetime
from functools import lru_cache

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?m\b\.?)?")
_FILLER = re.compile(r"\b(?:on|at|utc|gmt|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b|[(),./-]")
_UNIX_TIME = re.compile(r"\d{9,}(?:\.\d*)?")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_NAME = r"(?P<month>[a-z]{3,9})"
_YEAR = r"(?P<year>\d{4})"
# Day and month as bare numbers before the year are left out: they can be read in two ways.
_FORMS = tuple(
    re.compile(" ".join(parts))
    for parts in (
        (_YEAR, r"(?P<month>\d{1,2})", _DAY),
        (_DAY, _NAME, _YEAR),
        (_NAME, _DAY, _YEAR),
    )
)


@lru_cache(maxsize=4096)
def parse_time(text: str) -> datetime:
    """ISO 8601, `2023/05/30 (Tue) 23:40`, `1:56 pm on 8 May, 2023` or `March-15-2024`."""
    # fromisoformat would read the Unix time 1701011200000 as a day in the year 1701.
    if len(text) > 100 or _UNIX_TIME.fullmatch(text.strip()):
        raise ValueError(text)
    try:
        time = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        return _spelled_out(text.lower())
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def has_clock(text: str) -> bool:
    return bool(_CLOCK.search(text))


def end_of_day(time: datetime) -> datetime:
    return time.replace(hour=23, minute=59, second=59, microsecond=0)


def _spelled_out(text: str) -> datetime:
    # strptime would read month names in the user's locale.
    hour = minute = second = 0
    if clock := _CLOCK.search(text):
        hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
        if clock[4]:
            hour = hour % 12 + (12 if clock[4] == "p" else 0)
        text = text.replace(clock[0], " ", 1)
    words = " ".join(_FILLER.sub(" ", text).split())
    found = next(filter(None, (form.fullmatch(words) for form in _FORMS)), None)
    if not found:
        raise ValueError(text)
    name = found["month"]
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    return datetime(int(found["year"]), month, int(found["day"]), hour, minute, second, tzinfo=UTC)
