"""Loading users' own conversations, chat logs and questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import LABELLED_BY, Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.custom import conversations
from pytest_memeval.suites.custom.conversations import history_of, named
from pytest_memeval.suites.custom.logged import (
    QUESTION_FILES,
    Log,
    lacks_questions,
    questions_beside,
)
from pytest_memeval.suites.custom.questions import labels_of
from pytest_memeval.suites.logs import reader
from pytest_memeval.suites.shared.assembly import TOP_K, Benchmark, Options, assemble, read_options
from pytest_memeval.suites.shared.cases import Protocol
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History, Question
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.labelled import labellers_in, labelling_warnings
from pytest_memeval.suites.shared.oddities import Oddities, warnings_of
from pytest_memeval.suites.shared.records import RecordFile, Span, read_record
from pytest_memeval.suites.shared.tiers import locate

_MARKS = (*conversations.MARKS, *reader.MARKS)


def load(request: SuiteRequest) -> Suite:
    options = read_options(Options, request, {})
    data = locate(request, "custom", "custom.jsonl", {})
    paths = data_files(data.path)
    files = list(dict.fromkeys([*paths, *filter(None, map(questions_beside, paths))]))
    index = indexed("custom", files, partial(_build_index, paths, files))
    entries = [_entry(files, row) for row in index["rows"]]
    refuse_repeats((entry.id for entry in entries), data.path, "record")
    whole_sessions = options.ingest == "sessions"
    by_turn = any(row["by_turn"] for row in index["rows"])
    protocol = Protocol(
        unit="turn" if by_turn and not whole_sessions else "session",
        top_k=request.top_k or TOP_K,
        budget=request.budget,
        whole_sessions=whole_sessions,
    )
    labellers = list(dict.fromkeys(n for row in index["rows"] for n in row.get("labellers", ())))
    benchmark = Benchmark(
        data=data,
        entries=entries,
        options=options,
        protocol=protocol,
        warnings=warnings_of(index["oddities"]) | labelling_warnings(labellers),
        details={LABELLED_BY: labellers} if labellers else {},
    )
    return assemble(request, benchmark)


def data_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    lines, others = (
        sorted(p for p in path.glob(pattern) if not p.name.startswith(".") and not _only_asks(p))
        for pattern in ("*.jsonl", "*.json")
    )
    # An export has other files beside its chats, and a folder of conversations may have notes.
    asked = [p for p in others if (own := questions_beside(p)) and own.name not in QUESTION_FILES]
    export = reader.export_files(path)
    if not (paths := [*lines, *dict.fromkeys([*export, *asked])] or others):
        raise InputError(f"{path}: this folder holds no .jsonl or .json file. Check the path.")
    return paths


def _only_asks(path: Path) -> bool:
    """Whether it is the questions of a log. Conversations may be kept under such a name too."""
    return path.name.endswith(QUESTION_FILES) and kind_of(path) == "questions"


def kind_of(path: Path) -> str:
    first, _ = next(iter(RecordFile(path, _MARKS, arrays=True)))
    keys = first.keys() if isinstance(first, dict) else set()
    if "sessions" in keys or keys >= {"messages", "questions"}:
        return "conversations"
    if reader.is_logged(first):
        return "log"
    return "questions" if keys & {"question", "questions"} else "conversations"


def _build_index(paths: Sequence[Path], files: Sequence[Path]) -> Index:
    rows: list[dict[str, Any]] = []
    oddities: Oddities = Counter()
    logs: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        if (kind := kind_of(path)) == "conversations":
            rows += _conversation_rows(path, files.index(path), oddities)
        elif kind == "questions":
            raise InputError(
                f"{path}: holds questions, and no 'sessions' that they are about. Add those, or "
                "give the chat log that this file lies beside."
            )
        elif questions := questions_beside(path):
            logs[questions].append(path)
        else:
            raise lacks_questions(path)
    for questions, parts in logs.items():
        log = Log(parts, questions)
        digest, found = log.survey(oddities)
        place = {"log": [files.index(path) for path in (*parts, questions)]}
        rows.append(_row(log.name, digest, found, log.asked()) | place)
    return {"rows": rows, "oddities": oddities}


def _conversation_rows(path: Path, file: int, oddities: Oddities) -> Iterator[dict[str, Any]]:
    for number, (value, span) in enumerate(RecordFile(path, _MARKS), 1):
        name, record = named(value, path, number, span)
        history = history_of(record, oddities)
        place = {"file": file, "number": number, "span": astuple(span)}
        place["labellers"] = labellers_in(record)
        yield _row(name, history.digest(), history.questions, record.children("questions")) | place


def _row(
    name: str, digest: str, questions: Sequence[Question], records: Iterable[Fields]
) -> dict[str, Any]:
    return {
        "id": plain_id(name),
        "digest": digest,
        "by_turn": any(question.evidence and not question.unit for question in questions),
        "probes": [[q.id, *labels_of(asked)] for q, asked in zip(questions, records, strict=True)],
    }


def _entry(files: Sequence[Path], row: Mapping[str, Any]) -> Entry:
    return Entry(
        id=row["id"],
        digest=row["digest"],
        former_digest=Span(*row["span"]).digest if "span" in row else row["digest"],
        probes=tuple(
            ProbeRef(id=name, axis=axis, track="agentic", tags={"question_type": kind})
            for name, kind, axis in row["probes"]
        ),
        read=partial(_history, files, row),
    )


def _history(files: Sequence[Path], row: Mapping[str, Any]) -> History:
    if "log" in row:
        *paths, questions = (files[place] for place in row["log"])
        return Log(paths, questions).history()
    path, span = files[row["file"]], Span(*row["span"])
    _, record = named(read_record(path, span), path, row["number"], span)
    return history_of(record, Counter())
