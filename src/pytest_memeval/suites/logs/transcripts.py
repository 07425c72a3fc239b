"""Reading a timed transcript as sessions of five minutes: subtitles, stamped lines or JSON."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text
from pytest_memeval.suites.logs.formats import TIME_KEYS, time_of
from pytest_memeval.suites.shared.fields import Fields
from pytest_memeval.suites.shared.history import Message, Session
from pytest_memeval.suites.shared.records import LARGEST_RECORD, RecordFile
from pytest_memeval.text import one_line
from pytest_memeval.times import parse_time

TEXT_SUFFIXES = (".vtt", ".srt", ".txt")
MARKS = ("segments", "utterances")

_WINDOW = timedelta(minutes=5)
# Times without a date count from here.
_MIDNIGHT = datetime(2024, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)
_MOST_SECONDS = 1e8

_CLOCK = r"\d{1,3}:[0-5]\d(?::[0-5]\d)?(?:[.,]\d{1,6})?"
_DATE = r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?|\d\d? \w{3,9},? \d{4}|\w{3,9} \d\d?,? \d{4}"
_STAMP = rf"(?:(?P<date>{_DATE}),?[ T]?)?(?P<clock>{_CLOCK})(?P<rest> ?[ap]m\b|Z|[+-]\d\d:\d\d)?"
_STAMPED = re.compile(
    rf"[\[(【]?{_STAMP}(?: ?(?:-->|[-–~]) ?{_CLOCK})?[\])】]?[\s:|–-]*(?P<said>.*)", re.IGNORECASE
)
_CUE = re.compile(rf"\s*({_CLOCK})\s*-->")
_VOICE = re.compile(r"<v[^\s>]{0,40}\s([^<>]{1,80})>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt|\d)(?:[\s.:\d][^<>]{0,200})?>|\{\\an\d\}")
_SPOKEN = re.compile(r"([^\W\d][\w.'’-]{0,19}(?: [\w.'’-]{1,20}){0,2})(?::\s|：)\s*(\S.*)", re.S)


@dataclass(frozen=True, slots=True)
class _Line:
    time: datetime
    text: str
    speaker: str | None = None


def is_transcribed(record: object) -> bool:
    """Whether a JSON record is a timed line, or holds such."""
    keys = record.keys() if isinstance(record, dict) else set()
    timed = "text" in keys and not keys.isdisjoint(("start", *TIME_KEYS))
    return "role" not in keys and (timed or not keys.isdisjoint(MARKS))


def read_transcript(path: Path) -> list[Session]:
    """Sessions are t1, t2... and their turns t1:1, t1:2... Everyone has the role `user`."""
    lines = _from_text(path) if path.suffix.lower() in TEXT_SUFFIXES else _from_json(path)
    windows: list[list[_Line]] = []
    for line in sorted((line for line in lines if line.text), key=lambda line: line.time):
        if not windows or line.time - windows[-1][0].time >= _WINDOW:
            windows.append([])
        windows[-1].append(line)
    return [_session(f"t{number}", window) for number, window in enumerate(windows, 1)]


def _session(name: str, lines: list[_Line]) -> Session:
    messages = [
        Message(
            id=f"{name}:{place}",
            text=line.text,
            time=line.time,
            speaker=line.speaker,
            units={"turn": f"{name}:{place}", "session": name},
        )
        for place, line in enumerate(lines, 1)
    ]
    return Session(id=name, time=lines[0].time, messages=messages)


def _from_text(path: Path) -> Iterator[_Line]:
    text = read_text(path, limit=LARGEST_RECORD)
    lines = list(_stamped(path, text) if path.suffix.lower() == ".txt" else _cues(text))
    if not lines:
        raise InputError(
            f"{path}: holds no timed line. A transcript is WebVTT, SubRip, or a .txt file of "
            "lines such as `[00:01:30] Ana: Good morning.`"
        )
    for line in lines:
        said = line.text.strip()
        spoken = None if line.speaker else _SPOKEN.fullmatch(said)
        yield _Line(line.time, spoken[2], spoken[1]) if spoken else replace(line, text=said)


def _cues(text: str) -> Iterator[_Line]:
    for block in re.split(r"\n[ \t]*\n", text):
        rows = block.split("\n")
        for place, row in enumerate(rows):
            if cue := _CUE.match(row):
                said = " ".join(part.strip() for part in rows[place + 1 :])
                voice = _VOICE.search(said)
                words = html.unescape(_MARKUP.sub("", said))
                yield _Line(_MIDNIGHT + _elapsed(cue[1]), words, voice and voice[1].strip())
                break


def _stamped(path: Path, text: str) -> Iterator[_Line]:
    """A line without a time goes on with the one before. Those above the first are a heading."""
    times: list[datetime] = []
    texts: list[list[str]] = []
    for number, row in enumerate(text.split("\n"), 1):
        if found := _STAMPED.fullmatch(row.strip()):
            try:
                times.append(_time(found, times[-1] if times else _MIDNIGHT))
            except ValueError as error:
                raise InputError(f"{path}:{number}: {error}.") from None
            texts.append([found["said"]])
        elif texts and row.strip():
            texts[-1].append(row.strip())
    return (_Line(time, " ".join(parts)) for time, parts in zip(times, texts, strict=True))


def _time(stamp: re.Match[str], last: datetime) -> datetime:
    midnight = last.replace(hour=0, minute=0, second=0, microsecond=0)
    if stamp["date"] or stamp["rest"]:
        clock = re.split("[.,]", stamp["clock"])[0]
        time = parse_time(f"{stamp['date'] or midnight.date()} {clock}{stamp['rest'] or ''}")
    else:
        time = midnight + _elapsed(stamp["clock"]) % _DAY
    if stamp["date"]:
        return time
    # A clock that falls far back has passed midnight. Else the lines keep their order.
    return time + _DAY if last - time > _DAY / 2 else max(time, last)


def _elapsed(clock: str) -> timedelta:
    """H:MM:SS or M:SS."""
    parts = reversed(clock.replace(",", ".").split(":"))
    return timedelta(seconds=sum(float(part) * 60**place for place, part in enumerate(parts)))


def _from_json(path: Path) -> Iterator[_Line]:
    for number, (value, _) in enumerate(RecordFile(path, MARKS), 1):
        record = Fields(value, f"{path}: record {number}")
        key = record.spelling(*MARKS)
        for line in record.children(key) if record.has(key) else [record]:
            speaker = line.text(line.spelling("speaker", "name"), "").strip()
            yield _Line(_json_time(line), line.text("text").strip(), speaker or None)


def _json_time(line: Fields) -> datetime:
    key = line.spelling("start", *TIME_KEYS)
    text = line.text(key).strip()
    if re.fullmatch(_CLOCK, text):
        return _MIDNIGHT + _elapsed(text)
    if re.fullmatch(r"\d+(\.\d*)?", text) and float(text) < _MOST_SECONDS:
        return _MIDNIGHT + timedelta(seconds=float(text))
    if time := time_of(Fields({TIME_KEYS[0]: text}, line.where)):
        return time
    raise line.error(f"{key!r} is {one_line(text, 40)!r}. Give seconds, 00:01:30 or a date.")
