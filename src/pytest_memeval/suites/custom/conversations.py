"""Our own format: a record is a conversation, with its questions."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pytest_memeval.contract import Source
from pytest_memeval.suites.custom.questions import check_version, questions_of
from pytest_memeval.suites.logs.reader import sessions_in
from pytest_memeval.suites.shared.fields import Fields, refuse_repeats
from pytest_memeval.suites.shared.history import History, Message, Session
from pytest_memeval.suites.shared.labelled import LABELS_KEY
from pytest_memeval.suites.shared.oddities import Oddities
from pytest_memeval.suites.shared.records import Span
from pytest_memeval.suites.shared.turns import TEXT_KEYS, role_of, text_of

MARKS = ("sessions",)

# `metadata` is the user's own, and is never read.
_CONVERSATION_KEYS = ("version", "id", "sessions", "messages", "questions", "metadata")
_SESSION_KEYS = ("id", "time", "source", "turns", "messages", "metadata")
_TURN_KEYS = (
    *("id", *TEXT_KEYS, "role", "speaker", "time", "metadata"),
    # What else OpenAI's messages have.
    *("name", "tool_calls", "tool_call_id", "function_call", "refusal", "annotations", "audio"),
)


def named(value: object, path: Path, number: int, span: Span) -> tuple[str, Fields]:
    """A conversation's id, and its record."""
    record = Fields(value, f"{path}: record {number}")
    check_version(record)
    record.refuse_unknown((*_CONVERSATION_KEYS, LABELS_KEY))
    unnamed = span.key or (f"c{number}" if record.has("messages") else "")
    name = unnamed if unnamed and not record.has("id") else record.filled("id")
    return name, record.named(name)


def sessions_of(record: Fields, oddities: Oddities) -> list[Session]:
    sessions = list(_sessions(record, oddities))
    refuse_repeats((session.id for session in sessions), record.where, "session")
    refuse_repeats((turn.id for one in sessions for turn in one.messages), record.where, "turn")
    return sessions


def history_of(record: Fields, oddities: Oddities) -> History:
    sessions = sessions_of(record, oddities)
    if not record.has("questions"):
        raise record.error(
            "the field 'questions' is missing. Add it, or have `memeval construct` write some."
        )
    questions = questions_of(list(record.children("questions")), sessions, record.where, oddities)
    return History(sessions=sorted(sessions, key=lambda s: s.time), questions=questions)


def _sessions(record: Fields, oddities: Oddities) -> Iterator[Session]:
    if not record.has("messages"):
        listed = enumerate(record.children("sessions"), 1)
        return (_session(session, number, oddities) for number, session in listed)
    if record.has("sessions"):
        raise record.error("it has both 'sessions' and 'messages'. Keep one.")
    return sessions_in([(Fields({"messages": record.get("messages")}, record.where), "")], oddities)


def _session(session: Fields, number: int, oddities: Oddities) -> Session:
    session.refuse_unknown(_SESSION_KEYS)
    name, time = session.text("id", "").strip() or f"s{number}", session.time("time")
    source: Source = session.choice("source", get_args(Source), "chat")
    messages = []
    for place, turn in enumerate(session.children(session.spelling("turns", "messages")), 1):
        turn.refuse_unknown(_TURN_KEYS)
        role = role_of(turn, "role", oddities, "user" if source == "chat" else "external")
        if role and (text := text_of(turn)).strip():
            turn_id = turn.text("id", "").strip() or f"{name}:{place}"
            message = Message(
                id=turn_id,
                text=text,
                time=turn.time("time") if turn.text("time", "") else time,
                role=role,
                speaker=turn.text(turn.spelling("speaker", "name"), "") or None,
                units={"turn": turn_id, "session": name},
            )
            messages.append(message)
    return Session(id=name, time=time, messages=messages, source=source)
