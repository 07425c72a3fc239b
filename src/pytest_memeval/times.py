"""Dates and durations as people write them. Raises ValueError with a remedy."""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

from pytest_memeval.text import one_line

EARLIEST_YEAR, LATEST_YEAR = 1000, 9000

# Spelled out, because the `calendar` module's names follow the locale.
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d{1,2})(?=:| ?[ap]\.?m)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[+-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?$"
)
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS_IN = {"month": 1, "year": 12}
_SHORT_UNITS = {
    **dict.fromkeys(("s", "sec"), "second"),
    "min": "minute",
    "h": "hour",
    "hr": "hour",
    "d": "day",
    "w": "week",
    "wk": "week",
    "mo": "month",
    "y": "year",
    "yr": "year",
}
_AMOUNT = re.compile(r"\+?(\d{1,9}(?:\.\d{1,2})?|an? |one ) ?([a-z]+?)s?(?![a-z]),? ?(?:and )?")


@dataclass(frozen=True, slots=True)
class Duration:
    months: int = 0
    seconds: float = 0

    def after(self, start: datetime) -> datetime:
        years, month = divmod(start.month - 1 + self.months, 12)
        year = start.year + years
        if year + self.seconds / (365 * 86_400) > LATEST_YEAR:
            raise ValueError(f"this goes past the year {LATEST_YEAR}. Use a shorter duration")
        day = min(start.day, calendar.monthrange(year, month + 1)[1])
        return start.replace(year, month + 1, day) + timedelta(seconds=self.seconds)


def parse_duration(text: str) -> Duration:
    """Such as "3 days", "90 min" or "1 year 2 months"."""
    rest, months, seconds = " ".join(text.lower().split()), 0.0, 0.0
    while found := _AMOUNT.match(rest):
        amount = float(found[1]) if found[1][0].isdigit() else 1
        unit = _SHORT_UNITS.get(found[2], found[2])
        if unit not in _SECONDS and unit not in _MONTHS_IN:
            break
        months += amount * _MONTHS_IN.get(unit, 0)
        seconds += amount * _SECONDS.get(unit, 0)
        rest = rest[found.end() :]
    if rest or not text.strip() or months != int(months):
        raise ValueError(
            f"{one_line(text, 40)!r} is not a duration. Write a number and seconds, minutes, "
            "hours, days, weeks, whole months or years, such as '3 days'"
        )
    return Duration(int(months), seconds)


def parse_time(text: str) -> datetime:
    """A date, perhaps with a time and an offset. Without them it is midnight, and UTC."""
    shown = repr(one_line(text, 40))
    plain = _WEEKDAY.sub("", " ".join(text[:100].lower().split()))
    clock = _CLOCK.search(plain)
    readings = _readings(plain[: clock.start()] if clock else plain)
    if len(readings) > 1:
        choices = " or ".join(sorted(f"{y}-{m:02}-{d:02}" for y, m, d in readings))
        raise ValueError(f"the date {shown} is ambiguous. Write {choices}")
    try:
        [(year, month, day)] = readings
        date = datetime(year, month, day, tzinfo=UTC)
        if EARLIEST_YEAR <= year <= LATEST_YEAR:
            return _at_clock(date, clock) if clock else date
    except ValueError:
        pass
    raise ValueError(
        f"{shown} is not a date. Write a day, a month and a four-digit year, "
        "such as 2024-03-09, '9 March 2024' or '2024-03-09 14:30 +01:00'"
    )


def _readings(date: str) -> set[tuple[int, int, int]]:
    """Each (year, month, day) that `date` could mean."""
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", date):
        date = "-".join(compact.groups())
    date = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", date)
    parts = [part for part in re.split(r"[-/., 年月日]+", date) if part]
    numbers = [part for part in parts if part.isdecimal()]
    if len(parts) != 3 or len(numbers) < 2 or 4 not in (len(numbers[0]), len(numbers[-1])):
        return set()
    year_first = len(numbers[0]) == 4
    year, rest = int(numbers.pop(0 if year_first else -1)), [int(part) for part in numbers]
    if len(rest) == 1:
        [name] = [part for part in parts if not part.isdecimal()]
        months = enumerate(_MONTHS.split(), 1)
        return {(year, n, rest[0]) for n, month in months if name[2:] and month.startswith(name)}
    orders = [rest] if year_first else [rest, rest[::-1]]
    return {(year, month, day) for month, day in orders if 1 <= month <= 12}


def _at_clock(date: datetime, clock: re.Match[str]) -> datetime:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    offset = timedelta(hours=int(clock["zone_hours"] or 0), minutes=int(clock["zone_minutes"] or 0))
    return date.replace(
        hour=hour,
        minute=int(clock["minute"] or 0),
        second=int(clock["second"] or 0),
        microsecond=int((clock["fraction"] or "").ljust(6, "0")[:6]),
        tzinfo=timezone(-offset if clock["sign"] == "-" else offset),
    )
