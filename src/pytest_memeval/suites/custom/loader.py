"""Loading users' own conversations and questions."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.contract import Role, Source
from pytest_memeval.errors import InputError
from pytest_memeval.suites.custom.answers import CustomAnswer
from pytest_memeval.suites.shared.assembly import (
    TOP_K,
    Benchmark,
    Options,
    assemble,
    read_options,
)
from pytest_memeval.suites.shared.cases import Protocol
from pytest_memeval.suites.shared.dates import end_of_day, has_clock
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History, Message, Question, Session
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.records import RecordFile, Span, read_record
from pytest_memeval.suites.shared.tiers import locate
from pytest_memeval.text import one_line

FORMAT_VERSION = "1"

# `metadata` is the user's own, and is never read.
_CONVERSATION_KEYS = ("version", "id", "sessions", "questions", "metadata")
_SESSION_KEYS = ("id", "time", "source", "turns", "metadata")
_TURN_KEYS = ("id", "text", "role", "speaker", "time", "metadata")
_QUESTION_KEYS = (
    *("id", "question", "answer", "unanswerable", "evidence"),
    *("type", "axis", "time", "metadata"),
)
_NO_TYPE = "general"


def load(request: SuiteRequest) -> Suite:
    options = read_options(Options, request, {})
    data = locate(request, "custom", "custom.jsonl", {})
    paths = [data.path]
    if data.path.is_dir():
        paths = sorted(p for p in data.path.glob("*.jsonl") if not p.name.startswith("."))
        if not paths:
            raise InputError(f"{data.path}: this folder holds no .jsonl file. Check the path.")
    index = indexed("custom", paths, partial(_build_index, paths))
    entries = [_entry(paths[row["file"]], row) for row in index["conversations"]]
    refuse_repeats((entry.id for entry in entries), data.path, "record")
    whole_sessions = options.ingest == "sessions"
    protocol = Protocol(
        unit="turn" if index["by_turn"] and not whole_sessions else "session",
        top_k=request.top_k or TOP_K,
        budget=request.budget,
        whole_sessions=whole_sessions,
    )
    return assemble(
        request, Benchmark(data=data, entries=entries, options=options, protocol=protocol)
    )


def _build_index(paths: Sequence[Path]) -> Index:
    index: Index = {"conversations": [], "by_turn": False}
    for place, path in enumerate(paths):
        for number, (value, span) in enumerate(RecordFile(path), 1):
            record = _named(value, path, number)
            history = _history(record)
            questions = history.questions
            index["by_turn"] |= any(q.evidence and not q.unit for q in questions)
            probes = [
                [question.id, _type(asked), _axis(asked)]
                for question, asked in zip(questions, record.children("questions"), strict=True)
            ]
            index["conversations"].append(
                {
                    "file": place,
                    "number": number,
                    "id": plain_id(record.text("id")),
                    "span": astuple(span),
                    "digest": history.digest(),
                    "probes": probes,
                }
            )
    return index


def _entry(path: Path, row: Mapping[str, Any]) -> Entry:
    span = Span(*row["span"])
    return Entry(
        id=row["id"],
        digest=row["digest"],
        former_digest=span.digest,
        probes=tuple(
            ProbeRef(id=name, axis=axis, track="agentic", tags={"question_type": kind})
            for name, kind, axis in row["probes"]
        ),
        read=lambda: _history(_named(read_record(path, span), path, row["number"])),
    )


def _named(value: object, path: Path, number: int) -> Fields:
    record = Fields(value, f"{path}: record {number}")
    record.refuse_other_suite("custom")
    if (version := record.text("version", FORMAT_VERSION).strip()) != FORMAT_VERSION:
        raise record.error(
            f"its version is {one_line(version, 20)}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade pytest-memeval."
        )
    record.refuse_unknown(_CONVERSATION_KEYS)
    return record.named(record.filled("id"))


def _history(record: Fields) -> History:
    sessions = [_session(s, number) for number, s in enumerate(record.children("sessions"), 1)]
    turns = [message for session in sessions for message in session.messages]
    if not turns:
        raise record.error("'sessions' holds no turn. Add what the memory is to be told.")
    refuse_repeats((session.id for session in sessions), record.where, "session")
    refuse_repeats((turn.id for turn in turns), record.where, "turn")
    by_turn = {turn.id: [turn] for turn in turns}
    by_session = {session.id: session.messages for session in sessions}
    last = end_of_day(max(turn.time for turn in turns))
    questions = [
        _question(asked, number, by_turn, by_session, last)
        for number, asked in enumerate(record.children("questions"), 1)
    ]
    refuse_repeats((question.id for question in questions), record.where, "question")
    return History(sessions=sorted(sessions, key=lambda s: s.time), questions=questions)


def _session(session: Fields, number: int) -> Session:
    session.refuse_unknown(_SESSION_KEYS)
    name, time = _id(session, f"s{number}"), session.time("time")
    source: Source = session.choice("source", get_args(Source), "chat")
    messages = []
    for place, turn in enumerate(session.children("turns"), 1):
        turn.refuse_unknown(_TURN_KEYS)
        turn_id = _id(turn, f"{name}:{place}")
        role: Role = turn.choice("role", get_args(Role), "user" if source == "chat" else "external")
        messages.append(
            Message(
                id=turn_id,
                text=turn.filled("text"),
                time=turn.time("time") if turn.text("time", "") else time,
                role=role,
                speaker=turn.text("speaker", "") or None,
                units={"turn": turn_id, "session": name},
            )
        )
    return Session(id=name, time=time, messages=messages, source=source)


def _question(
    asked: Fields,
    number: int,
    turns: Mapping[str, Sequence[Message]],
    sessions: Mapping[str, Sequence[Message]],
    last: datetime,
) -> Question:
    asked.refuse_unknown(_QUESTION_KEYS)
    name = _id(asked, f"q{number}")
    cited = [entry.strip() for entry in asked.texts("evidence", optional=True)]
    for entry in cited:
        if entry not in turns and entry not in sessions:
            raise asked.error(
                f"the evidence {one_line(entry, 60)!r} is the id of no turn and no session of "
                f"this conversation. Its first turn is {next(iter(turns))!r}."
            )
    answer, unanswerable = asked.text("answer", ""), asked.flag("unanswerable")
    if not (cited or answer or unanswerable):
        raise asked.error("give 'evidence', 'answer' or 'unanswerable', or it cannot be scored.")
    gold = CustomAnswer(
        question_type=_type(asked),
        text=answer,
        unanswerable=unanswerable,
    )
    return Question(
        id=plain_id(name),
        text=asked.filled("question"),
        now=_asked_at(asked, last),
        answer=gold if answer or unanswerable else None,
        evidence=[message for entry in cited for message in turns.get(entry) or sessions[entry]],
        narrowed={"turn": frozenset(cited)},
        unit=None if all(entry in turns for entry in cited) else "session",
        why_empty="the question has no `evidence`",
    )


def _asked_at(asked: Fields, last: datetime) -> datetime:
    if not (text := asked.text("time", "")):
        return last
    return asked.time("time") if has_clock(text) else end_of_day(asked.time("time"))


def _id(fields: Fields, default: str) -> str:
    return fields.text("id", "").strip() or default


def _type(asked: Fields) -> str:
    return asked.text("type", "").strip() or _NO_TYPE


def _axis(asked: Fields) -> str | None:
    if asked.text("axis", ""):
        return asked.choice("axis", AXES)
    return "abstention" if asked.flag("unanswerable") else None
