"""What `memeval construct` needs of this format: logs without their questions, and a writer."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.files import write_atomic
from pytest_memeval.suites.custom.conversations import MARKS, named, sessions_of
from pytest_memeval.suites.custom.questions import FORMAT_VERSION
from pytest_memeval.suites.shared.history import Message, Session
from pytest_memeval.suites.shared.labelled import LABELS_KEY, Anchor, Labelled, Layout, Log
from pytest_memeval.suites.shared.records import LARGEST_RECORD, RecordFile

# The rest is for its questions.
_LARGEST_LOG = LARGEST_RECORD * 3 // 4


def logs_in(path: Path) -> Iterator[Log]:
    """Of a file of conversations. Their questions, if they have any, are not read."""
    for number, (value, span) in enumerate(RecordFile(path, (*MARKS, "messages")), 1):
        name, record = named(value, path, number, span)
        yield Log(name=name, sessions=sessions_of(record, Counter()))


def _check(logs: Sequence[Log], path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Choose another name.")
    for log in logs:
        size = sum(len(json.dumps(_session(one), ensure_ascii=False)) for one in log.sessions)
        if size > _LARGEST_LOG:
            raise InputError(
                f"The log takes {size:,} characters, and a conversation has room for "
                f"{_LARGEST_LOG:,}. Split it, or give a folder as the output."
            )


def _write(logs: Sequence[Labelled], labels: dict[str, Any], path: Path) -> None:
    records = (_conversation(one, labels) for one in logs)
    write_atomic(path, (json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def _conversation(labelled: Labelled, labels: dict[str, Any]) -> dict[str, Any]:
    return {
        "version": int(FORMAT_VERSION),
        "id": labelled.log.name,
        LABELS_KEY: labels,
        "questions": [_question(one) for segment in labelled.segments for one in segment.anchors],
        "sessions": [_session(session) for session in labelled.log.sessions],
    }


def _question(anchor: Anchor) -> dict[str, Any]:
    return {
        "id": anchor.id,
        "question": anchor.question,
        "answer": anchor.answer,
        "evidence": [turn.id for turn in anchor.turns],
        "type": anchor.type,
        "metadata": {"statement": anchor.statement},
    }


def _session(session: Session) -> dict[str, Any]:
    turns = [_turn(turn, session) for turn in session.messages]
    time = session.time.isoformat()
    return {"id": session.id, "time": time, "source": session.source, "turns": turns}


def _turn(turn: Message, session: Session) -> dict[str, Any]:
    time = None if turn.time == session.time else turn.time.isoformat()
    keys = {"id": turn.id, "role": turn.role, "speaker": turn.speaker, "time": time}
    return {key: value for key, value in keys.items() if value} | {"text": turn.text}


LAYOUT = Layout(suffixes=(".jsonl", ".json"), write=_write, check=_check)
