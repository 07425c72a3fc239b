"""Loading BEAM's chats and questions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.beam.answers import BeamAnswer
from pytest_memeval.suites.beam.files import ABILITIES, Chat, ChatFile, find_files
from pytest_memeval.suites.beam.sources import DATA_SETS
from pytest_memeval.suites.shared.assembly import (
    TOP_K,
    Benchmark,
    Options,
    assemble,
    digest_of,
    read_options,
    that_apply,
)
from pytest_memeval.suites.shared.cases import Protocol
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields, matching, objects, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History, Message, Question, Session
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.oddities import Oddities, warnings_of
from pytest_memeval.suites.shared.records import checksum_of
from pytest_memeval.suites.shared.sources import identify
from pytest_memeval.suites.shared.tiers import locate
from pytest_memeval.suites.shared.turns import role_of, text_of


class BeamOptions(Options):
    truncated: bool = False


def load(request: SuiteRequest) -> Suite:
    options = read_options(BeamOptions, request, {"truncated": True})
    data = locate(request, "beam", "beam", DATA_SETS)
    files = find_files(data.path, data.size, options.truncated)
    paths = [path for file in files for path in file.paths]
    index = indexed("beam", paths, partial(_build_index, files))
    entries = [_entry(files[row["file"]], row) for row in index["chats"]]
    refuse_repeats((entry.id for entry in entries), data.path, "chat")
    whole_sessions = options.ingest == "sessions"
    benchmark = Benchmark(
        data=data,
        entries=entries,
        options=options,
        protocol=Protocol(
            unit="session" if whole_sessions else "turn",
            top_k=request.top_k or TOP_K,
            budget=request.budget,
            whole_sessions=whole_sessions,
        ),
        published=identify(index["checksums"], DATA_SETS),
        protocols={"answer.score": "beam", "answer.event_f1": "beam"},
        no_official_metric=True,
        departures=_departures(options, files),
        warnings=warnings_of(index["oddities"]),
    )
    return assemble(request, benchmark)


def _departures(options: BeamOptions, files: list[ChatFile]) -> list[str]:
    parquet = any(file.questions is None for file in files)
    return that_apply(
        {
            "Events carry their session's date, which BEAM's code does not pass on.": True,
            "Chats are whole. BEAM's code prefers the shortened versions that its GitHub "
            "repository has of eleven, and the hub's Parquet has not.": (
                parquet or not options.truncated
            ),
            "Each session is one event.": options.ingest == "sessions",
        }
    )


def _build_index(files: list[ChatFile]) -> Index:
    index: Index = {"chats": [], "checksums": [], "oddities": Counter()}
    for number, file in enumerate(files):
        checksums = [checksum_of(path) for path in file.paths]
        index["checksums"] += checksums
        for row, chat in enumerate(file.chats()):
            # Reading all of it now finds a bad record before any engine is paid for.
            history = _history(file, chat, index["oddities"])
            for question, (_, _, record) in zip(history.questions, _records(chat), strict=True):
                index["oddities"]["unresolved_evidence"] += len(_cited(record)) - len(
                    question.evidence
                )
            index["chats"].append(
                {
                    "file": number,
                    "row": row,
                    "name": chat.name,
                    "digest": history.digest(),
                    "former_digest": digest_of(*checksums, str(row)),
                    "probes": [[ability, place] for ability, place, _ in _records(chat)],
                }
            )
    return index


def _entry(file: ChatFile, row: Mapping[str, Any]) -> Entry:
    size = {"size": file.size} if file.size else {}
    probes = tuple(
        ProbeRef(
            id=f"{ability}-{place}",
            axis=ABILITIES[ability][1],
            track="agentic",
            tags={"question_type": ability, **size},
        )
        for ability, place in row["probes"]
    )
    return Entry(
        id=plain_id(f"{file.size or 'chat'}-{row['name']}"),
        digest=row["digest"],
        former_digest=row["former_digest"],
        probes=probes,
        read=lambda: _history(file, next(file.chats(row["row"])), Counter()),
    )


def _history(file: ChatFile, chat: Chat, oddities: Oddities) -> History:
    sessions: list[Session] = []
    for batch, where in chat.batches:
        earlier = sessions[-1].time if sessions else None
        sessions.append(_session(f"batch{len(sessions) + 1}", batch, where, earlier, oddities))
    if not sessions:
        raise InputError(f"{file.path}: the chat {chat.name} has no messages.")
    messages = _by_id([message for session in sessions for message in session.messages])
    now = end_of_day(max(session.time for session in sessions))
    questions = [
        Question(
            id=f"{ability}-{place}",
            text=record.filled("question"),
            now=now,
            answer=BeamAnswer(
                question_type=ability,
                # BEAM's judge never sees this text, so it may be absent.
                text="; ".join(
                    record.texts(record.spelling(ABILITIES[ability][0], "answer"), optional=True)
                ),
                unanswerable=ability == "abstention",
                rubric=tuple(record.texts("rubric")),
            ),
            evidence=[messages[name] for name in _cited(record) if name in messages],
        )
        for ability, place, record in _records(chat)
    ]
    return History(sessions=sessions, questions=questions)


def _by_id(messages: list[Message]) -> dict[str, Message]:
    """An id that several messages share names none of them, and each gets one of its own."""
    counts = Counter(message.id for message in messages)
    for place, message in enumerate(messages):
        if counts[message.id] > 1:
            message.id = f"{message.id}#{place}"
            message.units = {**message.units, "turn": message.id}
    return {message.id: message for message in messages}


def _session(
    name: str, batch: object, where: str, earlier: datetime | None, oddities: Oddities
) -> Session:
    if isinstance(batch, list):
        holders = turns = list(objects(batch, where))
    else:
        record = Fields(batch, where)
        groups = enumerate(record.items("turns"))
        turns = [turn for n, group in groups for turn in objects(group, f"{where}, turns[{n}]")]
        holders = [*turns, record]
    dated = next((holder for holder in holders if holder.text("time_anchor", "")), None)
    if not (time := dated.time("time_anchor") if dated else earlier):
        raise InputError(f"{where}: no message has a 'time_anchor', such as March-15-2024. Add it.")
    messages = [
        Message(
            id=turn.text("id"),
            text=text_of(turn, "content"),
            time=time,
            role=role,
            units={"turn": turn.text("id"), "session": name},
        )
        for turn in turns
        if (role := role_of(turn, "role", oddities))
    ]
    return Session(id=name, time=time, messages=messages)


def _records(chat: Chat) -> Iterator[tuple[str, int, Fields]]:
    for key, value in chat.questions.values.items():
        if not (ability := matching(str(key), ABILITIES)):
            if not isinstance(value, list):
                # A note.
                continue
            advice = suggest(str(key), ABILITIES)
            raise chat.questions.error(f"unknown ability {key!r}. {advice}")
        for place, record in enumerate(chat.questions.children(key)):
            yield ability, place, record


def _cited(record: Fields) -> list[str]:
    """The ids in `source_chat_ids`, which may be nested in lists and objects."""
    found, pending = [], [record.values.get("source_chat_ids")]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list | tuple):
            pending += reversed(list(value.values() if isinstance(value, dict) else value))
        elif value is not None:
            found.append(str(value).strip().removesuffix(".0"))
    return list(dict.fromkeys(found))
