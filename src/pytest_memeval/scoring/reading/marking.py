"""A sentence with its values and dates turned into tokens, which the cues are matched against."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from pytest_memeval.scoring.reading.cues import PERIODS, cue, pattern
from pytest_memeval.scoring.reading.dates import Date, dates_in
from pytest_memeval.scoring.reading.spellings import spans_of
from pytest_memeval.scoring.words import flat

VALUE, RIVAL = "§", "¤"

_TOKEN = re.compile(r"(?:@[a-z]+|¤)(\d+)?|§")
_NOISE = str.maketrans(
    {
        VALUE: " ",
        RIVAL: " ",
        "@": " ",
        "_": " ",
        **dict.fromkeys("$£€"),
        "*": None,
        "`": None,
        '"': None,
    }
)
_ARROW = re.compile(r" ?(-{1,2}>|={1,2}>|[→⇒➜➔⟶↦←]|<-{1,2}) ?")
_EDGE = re.compile(
    r"-?-\[:?([\w ]+)\]-{1,2}>"
    r"|(?:(?:--|[—–])(?=\w)|(?:->|→) ?(?=[\w ]*(?:s|ed| by| at| in| to| for) ?[-→]))([\w ]+)(?:--?>"
    r"|→)"
)
_NODES = re.compile(r"\(([^()]*)\)(-\[:?[\w ]+?) ?(?:\{([^{}]*)\})?\]->\(([^()]*)\)")
_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)(?<!s')|(?<=[§¤])'(?!s)")
_EMPTY_LINK = re.compile(
    r"\b(?:\w+ by ?[:=] ?|(?:invalid|expired|valid) (?:at|to|until) )(?:null|none|n/a)\b"
)
_DATE = re.compile(r"@date\d+")
_SHORT_YEAR = re.compile(r"(@date\d+)[-–](\d\d)\b(?![-:])")


@dataclass(frozen=True, kw_only=True, slots=True)
class Viewpoint:
    """From where a statement is read."""

    # The time asked about, and the time of asking.
    time: datetime
    now: datetime
    # The other values that could stand where this one does.
    rivals: Sequence[str] = ()
    # The dates that the rest of the reply gives beside a rival.
    handovers: frozenset[datetime] = frozenset()
    # Whether the value was told as something to come.
    is_announced: bool = False
    # Words of the question that would otherwise be cues.
    topics: frozenset[str] = frozenset()


class Marker:
    """Marks the texts around one value, and remembers what each token stood for."""

    def __init__(self, value: str, view: Viewpoint) -> None:
        self._value, self._view = value, view
        self._words: list[str] = []
        self._dates: dict[str, Date] = {}
        self._rival = ""

    def mark(self, text: str) -> str:
        found = [(span, VALUE) for span in spans_of(text, self._value)]
        for rival in self._view.rivals:
            if spans := spans_of(text, rival):
                self._rival = rival
                found += [(span, RIVAL) for span in spans]
        text, parts, done = flat(text), [], 0
        for (start, end), token in sorted(found, key=lambda one: (one[0][0], -one[0][1])):
            if start >= done:
                parts += [self._with_dates(text[done:start]), token]
                done = end
        marked = "".join([*parts, self._with_dates(text[done:])])
        marked = _NODES.sub(r"\1 \2]-> \4 (\3)", marked) if "-[" in marked else marked
        marked = _ARROW.sub(r" \1 ", _EDGE.sub(lambda edge: f" {edge[1] or edge[2]} ", marked))
        marked = " ".join(_EMPTY_LINK.sub("", _QUOTE.sub("", marked)).split())
        if self._view.topics:
            marked = cue("topic").sub(self._if_topic, marked)
        return _DATE.sub(self._if_coming, self._with_periods(marked))

    def words(self, marked: str) -> str:
        """Marked text as it was written, but for letter case."""

        def restored(token: re.Match[str]) -> str:
            if token[1]:
                return self._words[int(token[1])]
            return self._value if token[0] == VALUE else self._rival

        return _TOKEN.sub(restored, marked.lower()).strip(" ,.;:-")

    def first_date(self, marked: str) -> datetime | None:
        dates = (self._dates.get(token[0]) for token in _TOKEN.finditer(marked))
        return next((date.start for date in dates if date and date.start), None)

    def _token(self, kind: str, words: str, date: Date | None = None) -> str:
        self._words.append(words)
        token = f"@{kind}{len(self._words) - 1}"
        if date:
            self._dates[token] = date
        return token

    def _with_dates(self, text: str) -> str:
        parts, done = [], 0
        for date in dates_in(text) if any(map(str.isdigit, text)) else ():
            start, end = date.span
            parts += [
                text[done:start].translate(_NOISE),
                self._token("date", text[start:end], date),
            ]
            done = end
        return "".join([*parts, text[done:].translate(_NOISE)])

    def _with_periods(self, text: str) -> str:
        if "@" in text:
            text = _SHORT_YEAR.sub(self._with_whole_year, text)
            text = _period("range").sub(self._range, text)
            text = _period("end").sub(self._end, text)
            text = _period("start").sub(self._start, text)
        elif ":" in text or "=" in text:
            text = _period("end").sub(self._end, text)
        if ":" in text or "=" in text:
            text = _period("flag").sub(self._flag, text)
        if "til" in text or "through" in text or "up to" in text:
            text = _period("vague").sub(
                lambda f: self._as("over" if f["gone"] else "vague", f), text
            )
        return text

    def _if_topic(self, found: re.Match[str]) -> str:
        """In capitals it matches no cue. "Plans to" is a verb, whatever was asked."""
        is_verb = found.string.startswith((" to ", " on ", " of "), found.end())
        is_topic = found[0].removesuffix("s") in self._view.topics
        return found[0].upper() if is_topic and not is_verb else found[0]

    def _if_coming(self, found: re.Match[str]) -> str:
        date = self._dates.get(found[0])
        if not (date and date.start and date.start > self._view.time):
            return found[0]
        return self._as("coming" if date.start > self._view.now else "later", found, date)

    def _with_whole_year(self, found: re.Match[str]) -> str:
        year = self.words(found[1])
        return f"{found[1]}-{self._with_dates(year[:2] + found[2])}" if year.isdigit() else found[0]

    def _as(self, kind: str, found: re.Match[str], date: Date | None = None) -> str:
        return self._token(kind, self.words(found[0]), date)

    def _range(self, found: re.Match[str]) -> str:
        start = self._dates.get(found[1] or found[3] or found[5])
        end = self._dates.get(found[2] or found[4])
        if not start and not end:
            return found[0]
        if start and self._is_ahead(start):
            return self._as("ahead", found, start)
        return self._as(self._ending(end, inclusive=False) if end else "open", found, start)

    def _end(self, found: re.Match[str]) -> str:
        if (end := self._dates.get(found["when"])) is None:
            # An empty `invalid_at` says nothing: the words beside it may still be in the past.
            return "" if re.search("[:=]", found[0]) else found[0]
        # What has expired has done so, whatever clock the engine stamped it by.
        if found["done"] and self._view.time == self._view.now:
            return self._as("over", found)
        return self._as(self._ending(end, inclusive=not (found["exact"] or found["done"])), found)

    def _start(self, found: re.Match[str]) -> str:
        start, view = self._dates[found["when"]], self._view
        is_announced = found["soon"] and start.start and start.start > view.time
        if is_announced or self._is_ahead(start):
            return self._as("ahead", found, start)
        return self._as("open" if found[0].startswith("since") else "date", found, start)

    def _flag(self, found: re.Match[str]) -> str:
        return "" if bool(found["good"]) == bool(found["yes"]) else self._as("over", found)

    def _is_ahead(self, start: Date) -> bool:
        view = self._view
        if start.start is None or start.start <= view.time:
            return False
        # A start after the question was asked is otherwise the engine's wall clock, not a plan.
        return view.is_announced or start.start <= view.now

    def _ending(self, end: Date, *, inclusive: bool) -> str:
        view = self._view
        if end.start is None or end.end is None:
            return "vague"
        is_now = view.time == view.now
        if end.end <= view.time or (is_now and end.start in view.handovers):
            return "over"
        if end.start > view.time:
            return "running" if is_now else "open"
        if (end.end - end.start).days > 1:
            # "2019-2023", read in 2023.
            return "over" if is_now and not inclusive else "vague"
        return "open" if inclusive else "over"


@cache
def _period(name: str) -> re.Pattern[str]:
    source = re.sub(r"(?<![\\\w])D\b", lambda _: r"@date\d+", PERIODS[name])
    return pattern(source)
