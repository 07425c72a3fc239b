"""Finding dates in folded text, however they are spelled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_YEAR = r"(?:19|2[01])\d\d"
_DATE = re.compile(
    rf"""(?<![^\W_])(?:
      (?P<y1>{_YEAR}|9999)[-/.](?P<m1>\d\d?)(?:[-/.](?P<d1>\d\d?)
        (?:[t\ ](?P<clock>\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?P<zone>z|\ ?utc|[+-]\d\d:?\d\d(?!-))?)?)?
    | (?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<y2>{_YEAR})
    | (?P<m5>\d\d?)/(?P<y5>{_YEAR})
    | (?P<d3>\d\d?)(?:st|nd|rd|th)?[ -](?:of\ )?(?P<m3>{MONTH})(?:\.?,?[ -](?P<y3>{_YEAR}))?
    | (?P<m4>{MONTH})\.?,?\ (?:(?:the\ )?(?P<d4>\d\d?)(?:st|nd|rd|th)?\b(?:,?\ (?P<y4>{_YEAR}))?
        |(?:of\ )?(?P<y6>{_YEAR}))
    | (?P<y7>{_YEAR})
    )(?![^\W_])""",
    re.X,
)


@dataclass(frozen=True, slots=True)
class Date:
    """A year, a month, a day or an instant, at `span` of a text."""

    span: tuple[int, int]
    # As (year, month, day), with 0 for what is not given. 03/04/2023 has two.
    readings: tuple[tuple[int, int, int], ...]
    # Both are None without a year. `end` is the first instant after it.
    start: datetime | None
    end: datetime | None


def dates_in(folded: str) -> Iterator[Date]:
    for found in _DATE.finditer(folded):
        given = {
            key[0]: value for key, value in found.groupdict().items() if value and key[1:].isdigit()
        }
        year, day, name = int(given.get("y", 0)), int(given.get("d", 0)), given.get("m", "0")
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
        readings = [(year, month, day)]
        if found["a"]:
            a, b = int(found["a"]), int(found["b"])
            readings = [(year, m, d) for m, d in dict.fromkeys([(a, b), (b, a)]) if m <= 12]
        elif month > 12 and not day:
            # "2019-23" is a range, and "2019" is where it starts.
            yield _date((found.start(), found.start() + 4), [(year, 0, 0)], None, None)
            continue
        try:
            yield _date(found.span(), readings, found["clock"], found["zone"])
        except (ValueError, OverflowError):
            continue


def _date(
    span: tuple[int, int], readings: list[tuple[int, int, int]], clock: str | None, zone: str | None
) -> Date:
    year, month, day = min(readings)
    if not year:
        return Date(span, tuple(readings), None, None)
    if year == 9999:
        return Date(span, tuple(readings), *[datetime(9000, 1, 1, tzinfo=UTC)] * 2)
    if clock and not (clock.strip("0:") == "" and not zone):
        offset = zone if zone and zone[0] in "+-" else "+00:00"
        instant = datetime.fromisoformat(f"{year}-{month:02}-{day:02}T{clock}{offset}")
        return Date(span, tuple(readings), instant, instant)
    start = datetime(year, month or 1, day or 1, tzinfo=UTC)
    year, month, day = max(readings)
    if day:
        end = datetime(year, month, day, tzinfo=UTC) + timedelta(days=1)
    else:
        end = datetime(year + ((month or 12) == 12), (month or 12) % 12 + 1, 1, tzinfo=UTC)
    return Date(span, tuple(readings), start, end)
