"""Loading LongMemEval's histories and questions."""

from collections import Counter
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.longmemeval.histories import (
    PROBE,
    TYPES,
    as_indexed_upstream,
    haystack_of,
    is_abstention,
    question_of,
)
from pytest_memeval.suites.longmemeval.retrieval import METRICS, OFFICIAL, USUAL
from pytest_memeval.suites.longmemeval.sources import DATA_SETS
from pytest_memeval.suites.shared.assembly import (
    TOP_K,
    Benchmark,
    Options,
    assemble,
    read_options,
    that_apply,
)
from pytest_memeval.suites.shared.cases import Protocol
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.oddities import Oddities, warnings_of
from pytest_memeval.suites.shared.records import RecordFile, Span, read_record
from pytest_memeval.suites.shared.sources import identify
from pytest_memeval.suites.shared.tiers import Data, locate, one_file

_OFFICIAL_TOP_K = 50
_MARKS = ("haystack_sessions", "haystack_dates", "haystack_session_ids")


def load(request: SuiteRequest) -> Suite:
    official = request.profile == "official"
    options = read_options(Options, request, {})
    data = locate(request, "longmemeval", "longmemeval.json", DATA_SETS)
    path = one_file(data.path, *_file_names(data))
    index = indexed("longmemeval", [path], partial(_build_index, path))
    protocol = Protocol(
        unit="session",
        top_k=request.top_k or (_OFFICIAL_TOP_K if official else TOP_K),
        budget=request.budget,
        whole_sessions=options.ingest == "sessions",
        formula=OFFICIAL if official else USUAL,
    )
    unmarked = bool(index["oddities"].get("session_labels_only"))
    if unmarked and official and not protocol.whole_sessions:
        raise InputError(
            f"{path}: its turns lack 'has_answer', which LongMemEval's own count by turn needs. "
            'Set ingest = "sessions" under [suites.longmemeval], or leave out the official profile.'
        )
    # Only the official profile turns a ranking of turns into one of sessions as upstream does.
    own = ("turn", "session") if official or protocol.whole_sessions else ("turn",)
    benchmark = Benchmark(
        data=data,
        entries=[_entry(path, protocol, row) for row in index["records"]],
        options=options,
        protocol=protocol,
        headline="recall_all",
        headline_k=TOP_K if official else None,
        published=identify([index["sha256"]], DATA_SETS),
        protocols={} if unmarked else {f"{u}.{m}@*": "longmemeval" for u in own for m in METRICS},
        departures=_departures(protocol, official, unmarked),
        warnings=warnings_of(index["oddities"])
        | ({} if index["distractors"] else _ORACLE_WARNINGS),
        details={"sha256": index["sha256"]},
    )
    return assemble(request, benchmark)


_ORACLE_WARNINGS = {
    "no_distractors": "These LongMemEval histories hold only the sessions with the evidence, as "
    "the oracle file does, so retrieval figures say almost nothing. Use longmemeval:s."
}


def _file_names(data: Data) -> list[str]:
    sizes = [data.size] if data.size else ["s", "oracle", "m"]
    return [DATA_SETS[f"longmemeval:{size}"].files[0].name for size in sizes]


def _departures(protocol: Protocol, official: bool, unmarked: bool) -> list[str]:
    return that_apply(
        {
            "The assistant's turns are ingested too. LongMemEval's code indexes only the "
            "user's.": not official,
            "Sessions go in by date, not in the order of the file.": not official,
            "Any turn of a session cites it. LongMemEval's code counts only the turns that hold "
            "the answer.": not official and not protocol.whole_sessions,
            "A question is asked at the end of its day, because some evidence is dated later "
            "than the question. LongMemEval's retrieval gives no time.": not official,
            "Where turns have no marks, the gold is `answer_session_ids`. That can name sessions "
            "which LongMemEval's code does not count.": unmarked,
        }
    )


def _build_index(path: Path) -> Index:
    file = RecordFile(path, _MARKS)
    rows, distractors = [], False
    oddities: Oddities = Counter()
    for number, (value, span) in enumerate(file, 1):
        record = _named(value, path, number, span)
        # Reading all of it now finds a bad record before any engine is paid for.
        haystack = haystack_of(record, oddities)
        sessions = [part.session for part in haystack]
        question = question_of(record, haystack, oddities)
        history = History(sessions=sessions, questions=[question])
        evidence = record.texts("answer_session_ids", optional=True)
        distractors |= any(not part.marked and part.file_id not in evidence for part in haystack)
        rows.append(
            {
                "number": number,
                "id": record.text("question_id").strip(),
                "type": question.answer and question.answer.question_type,
                "abstention": is_abstention(record),
                "span": astuple(span),
                "digest": history.digest(),
            }
        )
    refuse_repeats((str(row["id"]) for row in rows), path, "record")
    return {
        "sha256": file.sha256,
        "records": rows,
        "distractors": distractors,
        "oddities": oddities,
    }


def _named(value: object, path: Path, number: int, span: Span) -> Fields:
    record = Fields(value, f"{path}: record {number}")
    if span.key and not record.has("question_id"):
        record.values["question_id"] = span.key
    return record.named(record.filled("question_id"))


def _entry(path: Path, protocol: Protocol, row: dict[str, Any]) -> Entry:
    span, abstention = Span(*row["span"]), row["abstention"]
    probe = ProbeRef(
        id=PROBE,
        axis="abstention" if abstention else TYPES.get(row["type"]),
        track="agentic",
        tags={"question_type": row["type"], "answerable": "no" if abstention else "yes"},
    )
    read = partial(_history, path, row["number"], span, protocol)
    return Entry(
        id=plain_id(row["id"]),
        digest=row["digest"],
        former_digest=span.digest,
        probes=(probe,),
        read=read,
    )


def _history(path: Path, number: int, span: Span, protocol: Protocol) -> History:
    record = _named(read_record(path, span), path, number, span)
    haystack = haystack_of(record, Counter())
    if protocol.formula is OFFICIAL:
        haystack = [as_indexed_upstream(part, protocol.whole_sessions) for part in haystack]
    else:
        haystack.sort(key=lambda part: part.session.time)
    return History(
        sessions=[part.session for part in haystack],
        questions=[question_of(record, haystack, Counter())],
    )
