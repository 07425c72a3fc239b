"""Reading a chat log as sessions: one for each chat, in the order of the file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain, groupby
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.suites.logs import formats
from pytest_memeval.suites.logs.formats import Turn
from pytest_memeval.suites.shared.fields import Fields, refuse_repeats
from pytest_memeval.suites.shared.history import Message, Session
from pytest_memeval.suites.shared.oddities import Oddities
from pytest_memeval.suites.shared.records import RecordFile

# The key that only a chat of that format has -> its reader.
_FORMATS = {
    "mapping": formats.chatgpt_turns,
    "chat_messages": formats.claude_turns,
    "messages": formats.openai_turns,
}
MARKS = tuple(_FORMATS)
_CHAT_IDS = ("conversation_id", "session_id", "thread_id", "chat_id")
# A log with no times begins here, and its chats are this far apart.
_START, _GAP = datetime(2024, 1, 1, 9, tzinfo=UTC), timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class _Chat:
    id: str
    time: datetime | None
    turns: list[Turn]
    where: str


def is_logged(record: object) -> bool:
    """Whether a record is a chat of a log, or one of its messages."""
    first = record[0] if isinstance(record, list) and record else record
    return isinstance(first, dict) and any(key in first for key in (*MARKS, "role"))


def export_files(folder: Path) -> list[Path]:
    """The chats in an unpacked export. A large one has them in several files."""
    return sorted([*folder.glob("conversations.json"), *folder.glob("conversations-[0-9]*.json")])


def read_log(paths: Iterable[Path], oddities: Oddities | None = None) -> Iterator[Session]:
    """Holds one chat at a time. System turns, blank ones and chats without any are left out.

    A session's id is the log's own, or s1, s2... A message's is SESSION:ID, with the log's own
    id or its place in the chat. `oddities` counts what a report should warn of.
    """
    records = chain.from_iterable(map(_records, paths))
    return sessions_in(records, Counter() if oddities is None else oddities)


def sessions_in(records: Iterable[tuple[Fields, str]], oddities: Oddities) -> Iterator[Session]:
    """Of chats or bare messages, each with the key that it was kept under."""
    time = _START - _GAP
    seen: Counter[str] = Counter()
    for number, chat in enumerate(_chats(records, oddities), 1):
        if not (turns := [turn for turn in chat.turns if turn.text.strip()]):
            continue
        refuse_repeats((turn.id for turn in turns), chat.where, "message")
        name = chat.id or f"s{number}"
        # A chat that was taken up again after another is a session of its own.
        seen[name] += 1
        name += f"#{seen[name]}" if seen[name] > 1 else ""
        dated = chat.time or next((turn.time for turn in turns if turn.time), None)
        oddities["undated_chats"] += dated is None
        time = dated or time + _GAP
        yield _session(name, time, turns)


def _session(name: str, start: datetime, turns: list[Turn]) -> Session:
    messages, time = [], start
    for turn in turns:
        id, time = f"{name}:{turn.id}", turn.time or time
        units = {"turn": id, "session": name}
        messages.append(
            Message(
                id=id, text=turn.text, time=time, role=turn.role, speaker=turn.speaker, units=units
            )
        )
    return Session(id=name, time=start, messages=messages)


def _chats(records: Iterable[tuple[Fields, str]], oddities: Oddities) -> Iterator[_Chat]:
    for (kind, id, key, where), group in groupby(records, key=lambda pair: _place(*pair)):
        same = (record for record, _ in group)
        if kind:
            for chat in same:
                own = chat.text(chat.spelling("id", "uuid", *_CHAT_IDS), key).strip()
                turns = list(_FORMATS[kind](chat, oddities))
                yield _Chat(own, formats.time_of(chat), turns, chat.where)
        else:
            listed = enumerate(same, 1)
            turns = [turn for n, one in listed for turn in formats.api_turns(one, n, oddities)]
            yield _Chat(id, None, turns, where)


def _records(path: Path) -> Iterator[tuple[Fields, str]]:
    for number, (value, span) in enumerate(RecordFile(path, MARKS, arrays=True), 1):
        where = f"{path}: record {number}"
        record = Fields({"messages": value} if isinstance(value, list) else value, where)
        if not (is_logged(record.values) or record.has("type")):
            raise InputError(
                f"{where}: is no chat and no message. A chat log has `messages`, or is the "
                "conversations.json of an export from ChatGPT or Claude."
            )
        yield record, span.key


def _place(record: Fields, key: str) -> tuple[str, str, str, str]:
    """Bare messages in a row are one chat, for as long as this stays the same."""
    kind = next((mark for mark in MARKS if record.has(mark)), "")
    id = record.text(record.spelling(*_CHAT_IDS), "").strip()
    return kind, id, key, record.where.rpartition(": record ")[0]
