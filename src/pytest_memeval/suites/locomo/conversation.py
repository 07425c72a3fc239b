"""One LoCoMo conversation: in the published layout, or as a list of turns or of sessions."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from pytest_memeval.suites.shared.fields import Fields, refuse_repeats
from pytest_memeval.suites.shared.history import Message, Session
from pytest_memeval.suites.shared.oddities import Oddities
from pytest_memeval.suites.shared.turns import text_of

_SESSION_KEY = re.compile(r"session[_ -]?(\d{1,6})", re.IGNORECASE)
_TIME_KEYS = ("date_time", "timestamp", "datetime", "date", "time", "session_date_time")
_TURNS_KEYS = ("turns", "messages", "dialogue", "dialog", "dialogs")
_ID_KEYS = ("dia_id", "dialog_id", "turn_id")
# Also finds each id in `D8:6; D9:17`, and in `D:11:26` and `D30:05`.
_TURN_ID = re.compile(r"D:?(\d{1,9}):(\d{1,9})", re.IGNORECASE)
_SESSION_ID = re.compile(r"(?:D|S|session)[_ -]?(\d{1,6})", re.IGNORECASE)

# A session's number, its time and its turns.
_Listed = tuple[int, datetime, Sequence[Fields]]


def turn_ids(entry: str) -> list[str]:
    """Those that an entry of the evidence names."""
    found = [f"D{int(session)}:{int(turn)}" for session, turn in _TURN_ID.findall(entry)]
    return found or [entry.strip().upper()]


def session_id(entry: str) -> str | None:
    found = _SESSION_ID.fullmatch(entry.strip())
    return f"S{int(found[1])}" if found else None


def sessions_of(record: Fields, captions: bool, oddities: Oddities) -> tuple[list[Session], bool]:
    """By date, and whether the turns had to be numbered."""
    listed = list(_listed(record))
    if not listed:
        raise record.error("its conversation has no 'session_1'. Add it, or download it again.")
    sessions = [_session(*one, captions, oddities) for one in listed]
    sessions.sort(key=lambda session: session.time)
    refuse_repeats((session.id for session in sessions), record.where, "session")
    refuse_repeats((turn.id for one in sessions for turn in one.messages), record.where, "turn")
    numbered = not any(turn.has(turn.spelling(*_ID_KEYS)) for _, _, one in listed for turn in one)
    oddities["derived_turn_ids"] += numbered
    return sessions, numbered


def _listed(record: Fields) -> Iterator[_Listed]:
    key = record.spelling("conversation", "sessions")
    if not record.has(key) and any(map(_SESSION_KEY.fullmatch, record.values)):
        return _by_key(record)
    if not isinstance(record.nested(key), list):
        chat = record.child(key)
        return _by_place(list(chat.children("sessions"))) if chat.has("sessions") else _by_key(chat)
    return _by_place(list(record.children(key)))


def _by_key(chat: Fields) -> Iterator[_Listed]:
    # A copy made from a table has every conversation's keys, and nulls where one is shorter.
    keys = [key for key in map(_SESSION_KEY.fullmatch, chat.values) if key and chat.has(key[0])]
    for key in sorted(keys, key=lambda key: int(key[1])):
        dated = chat.spelling(*(f"{key[0]}_{name}" for name in _TIME_KEYS))
        yield int(key[1]), chat.time(dated), list(chat.children(key[0]))


def _by_place(items: Sequence[Fields]) -> Iterator[_Listed]:
    if items and items[0].has(items[0].spelling(*_TURNS_KEYS)):
        parts = [(_time(one), list(one.children(one.spelling(*_TURNS_KEYS)))) for one in items]
    else:
        # Where turns have no ids, only their shared time shows that they are one session.
        groups = (list(same) for _, same in groupby(items, lambda t: _number(t) or _time(t)))
        parts = [(_time(turns[0]), turns) for turns in groups]
    for place, (time, turns) in enumerate(parts, 1):
        yield int((turns and _number(turns[0])) or place), time, turns


def _time(holder: Fields) -> datetime:
    return holder.time(holder.spelling(*_TIME_KEYS))


def _number(turn: Fields) -> str | None:
    """That of its session, going by its id."""
    found = _TURN_ID.fullmatch(turn.text(turn.spelling(*_ID_KEYS), "").strip())
    return found[1] if found else None


def _session(
    number: int, time: datetime, turns: Sequence[Fields], captions: bool, oddities: Oddities
) -> Session:
    name, messages = f"S{number}", []
    for place, turn in enumerate(turns, 1):
        speaker = turn.text(turn.spelling("speaker", "name", "role"))
        if speaker.lower() == "system":
            oddities["system_turns"] += 1
            continue
        given = turn.text(turn.spelling(*_ID_KEYS), "").strip()
        usual = turn_ids(given)[0] if _TURN_ID.fullmatch(given) else given.upper()
        text, turn_id = text_of(turn), usual or f"D{number}:{place}"
        if captions and (caption := turn.text(turn.spelling("blip_caption", "caption"), "")):
            text = f"{text} [shares an image: {caption}]"
        units = {"turn": turn_id, "session": name}
        messages.append(Message(id=turn_id, text=text, time=time, speaker=speaker, units=units))
    return Session(id=name, time=time, messages=messages)
