"""One person's files: the chats, and the questions with their evidence."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from pytest_memeval.contract import Role
from pytest_memeval.errors import InputError
from pytest_memeval.suites.memora.answers import Check, MemoraAnswer
from pytest_memeval.suites.shared.dates import end_of_day, has_clock
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import History, Message, Question, Session
from pytest_memeval.suites.shared.oddities import Oddities, type_of
from pytest_memeval.suites.shared.records import RecordFile
from pytest_memeval.suites.shared.turns import role_of, text_of

TASKS = ("remembering", "reasoning", "recommending")

_SPEAKERS: dict[str, Role] = {"user_agent": "user", "ai_agent": "assistant"}
_CHECKS = ("memory_presence", "forgetting_absence")


@dataclass(frozen=True)
class Person:
    questions: Path
    chats: Sequence[Path]


@dataclass(frozen=True)
class _Chat:
    session: Session
    # The turns that its labels say hold a memory, or all if they name none.
    marked: Sequence[Message]
    # The values that its labels say it brought in.
    adds: Collection[str]


def history_of(person: Person, oddities: Oddities) -> History:
    chats = _chats(person.chats, oddities)
    seen: Counter[str] = Counter()
    questions = []
    for task, asked in _asked(person.questions, oddities):
        seen[name := plain_id(asked.filled("question_id"))] += 1
        name += f".{seen[name]}" if seen[name] > 1 else ""
        questions.append(_question(name, task, asked, chats, oddities))
    return History(sessions=[chat.session for chat in chats.values()], questions=questions)


def _chats(paths: Sequence[Path], oddities: Oddities) -> dict[int, _Chat]:
    files = ((path, RecordFile(path, ["conversation"])) for path in paths)
    records = [Fields(value, str(path)) for path, file in files for value, _ in file]
    numbers = [_number(record, record.get("session_id")) for record in records]
    refuse_repeats(map(str, numbers), paths[0].parent, "session")
    chats = {}
    earlier: Counter[datetime] = Counter()
    for number, record in sorted(zip(numbers, records, strict=True), key=lambda pair: pair[0]):
        # Some twenty chats share a day, so each is a minute after the last.
        time = day = record.time("date")
        if not has_clock(record.text("date")):
            time += timedelta(minutes=earlier[day])
            earlier[day] += 1
        chats[number] = _chat(f"S{number}", time, record, oddities)
    return chats


def _chat(name: str, time: datetime, record: Fields, oddities: Oddities) -> _Chat:
    messages, marked = [], []
    for place, turn in enumerate(record.children("conversation"), 1):
        key = turn.spelling("speaker", "role")
        if role := _SPEAKERS.get(turn.text(key).strip().lower()) or role_of(turn, key, oddities):
            id, text = f"{name}:{place}", text_of(turn, "message")
            units = {"turn": id, "session": name}
            messages.append(Message(id=id, text=text, time=time, role=role, units=units))
            if turn.flag("share_memory"):
                marked.append(messages[-1])
    adds = set()
    if record.text("operation", "").strip().lower() in ("add", "update"):
        labels = _leaves(record.values.get("operation_details"))
        adds = {_plain(value) for key, value in labels if not key.startswith("old_")}
    return _Chat(Session(id=name, time=time, messages=messages), marked, adds)


def _asked(path: Path, oddities: Oddities) -> Iterator[tuple[str, Fields]]:
    file = RecordFile(path, ["date_range", *TASKS])
    record, *others = (Fields(value, str(path)) for value, _ in file)
    if others:
        raise InputError(f"{path}: must be one object, whose 'questions' has a list for each task.")
    tasks = record if any(map(record.has, TASKS)) else record.child("questions")
    for key, value in sorted(tasks.values.items()):
        if isinstance(value, list):
            for asked in tasks.children(key):
                yield type_of(Fields({"task": key}, ""), "task", TASKS, oddities), asked


def _question(
    id: str, task: str, asked: Fields, chats: Mapping[int, _Chat], oddities: Oddities
) -> Question:
    evidence = list(_leaves(asked.values.get("memory_evidence")))
    cited = {_number(asked, v) for key, v in evidence if key in ("session_id", "session_history")}
    gold = [chats[number] for number in sorted(cited) if number in chats]
    oddities.update(unresolved_evidence=len(cited) - len(gold), no_evidence=not cited)
    gone = asked.child("forgetting_evidence") if asked.values.get("forgetting_evidence") else None
    items = list(gone.children("forgotten_items")) if gone and gone.has("forgotten_items") else []
    values = [str(value) for _, value in (*evidence, *_leaves(gone and gone.values))]
    checks = asked.child("evaluation").children("evaluation_questions")
    if not (rubric := tuple(_check(check, values) for check in checks)):
        raise asked.error("'evaluation_questions' is empty. Download the file again.")
    unmarked = any(not chat.marked for chat in gold)
    return Question(
        id=id,
        text=asked.filled("question"),
        now=end_of_day(asked.time("question_date")),
        answer=MemoraAnswer(question_type=task, text="", rubric=rubric),
        evidence=[turn for chat in gold for turn in chat.marked or chat.session.messages],
        narrowed={"turn": frozenset()} if unmarked else {},
        changes=list(_changes(items, cited, chats)) if gold else (),
    )


def _changes(
    items: Sequence[Fields], gold: Collection[int], chats: Mapping[int, _Chat]
) -> Iterator[tuple[list[Message], list[Message]]]:
    """An item names the chat that withdrew it. The stale ones are those that brought it in."""
    for item in items:
        # A field of a document came in a chat whose other fields still hold.
        if item.has("field") or not (item.has("value") and item.has("session_id")):
            continue
        withdrawn, value = _number(item, item.get("session_id")), _plain(item.get("value"))
        old = [
            n for n, chat in chats.items() if n < withdrawn and n not in gold and value in chat.adds
        ]
        new = [n for n in (*gold, withdrawn) if n in chats]
        if old:
            yield _turns(new, chats), _turns(old, chats)


def _turns(numbers: Sequence[int], chats: Mapping[int, _Chat]) -> list[Message]:
    return [turn for number in numbers for turn in chats[number].session.messages]


def _check(check: Fields, values: Sequence[str]) -> Check:
    text = check.filled("evaluation_question")
    named = [value for value in values if not value.isdigit() and value.lower() in text.lower()]
    expected = check.values.get("expected_answer")
    yes = (
        expected
        if isinstance(expected, bool)
        else check.choice("expected_answer", ("yes", "no")) == "yes"
    )
    forgetting = check.choice("evaluation_type", _CHECKS) == _CHECKS[1]
    return Check(text, yes, forgetting, max(named, key=len, default=text))


def _number(holder: Fields, value: object) -> int:
    digits = str(value).strip().lower().removeprefix("session_").removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 10):
        raise holder.error("a 'session_id' is not a whole number. Give the one in its file's name.")
    return int(digits)


def _plain(value: object) -> str:
    return str(value).strip().casefold()


def _leaves(value: Any) -> Iterator[tuple[str, Any]]:
    """Each text and number at any depth, with the nearest key."""
    pending = [("", value)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, item) for item in value]
        elif value is not None:
            yield key, value
