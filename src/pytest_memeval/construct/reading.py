"""Reading whatever a user gives as their log."""

from collections.abc import Iterator
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.suites.custom.constructed import logs_in
from pytest_memeval.suites.custom.loader import data_files, kind_of
from pytest_memeval.suites.logs import transcripts
from pytest_memeval.suites.logs.reader import read_log
from pytest_memeval.suites.shared.fields import refuse_repeats
from pytest_memeval.suites.shared.labelled import LABELS_KEY, Log
from pytest_memeval.suites.shared.records import RecordFile

_KINDS = (
    "A log is JSON: messages, an export from ChatGPT or Claude, or conversations with `sessions`. "
    f"Or it is a timed transcript, in JSON or as {', '.join(transcripts.TEXT_SUFFIXES)}."
)


def files_of(path: Path) -> list[Path]:
    """In a folder, what an earlier run wrote is no part of the log."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if not path.is_dir():
        return [path]
    return [file for file in data_files(path) if LABELS_KEY not in _first_record(file)]


def read_logs(path: Path) -> list[Log]:
    """Chats all go into one log. Each conversation of our own format is a log of its own."""
    logs = [
        Log(name=log.name, sessions=sorted(told, key=lambda session: session.time))
        for log in _logs(files_of(path))
        if (told := [session for session in log.sessions if session.messages])
    ]
    if not logs:
        raise InputError(f"{path}: holds no turn. {_KINDS}")
    refuse_repeats((log.name for log in logs), path, "conversation")
    return logs


def _logs(files: list[Path]) -> Iterator[Log]:
    chats = []
    for file in files:
        is_text = file.suffix.lower() in transcripts.TEXT_SUFFIXES
        first = {} if is_text else _first_record(file)
        if is_text or transcripts.is_transcribed(first):
            yield Log(name=file.stem, sessions=transcripts.read_transcript(file))
        elif (kind := kind_of(file)) == "log":
            chats.append(file)
        elif kind == "conversations" and first.keys() & {"sessions", "messages"}:
            yield from logs_in(file)
        else:
            raise InputError(f"{file}: this is no log. {_KINDS}")
    if chats:
        yield Log(name="chats" if chats[1:] else chats[0].stem, sessions=list(read_log(chats)))


def _first_record(file: Path) -> dict[str, object]:
    marks = ("sessions", "messages", "mapping", "chat_messages", *transcripts.MARKS)
    try:
        first, _ = next(iter(RecordFile(file, marks, arrays=True)))
    except InputError as error:
        if file.suffix.lower().startswith(".json"):
            raise
        raise InputError(f"{error} {_KINDS}") from None
    return first if isinstance(first, dict) else {}
