"""Loading LongMemEval's histories and questions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.contract import Role
from pytest_memeval.suites.longmemeval.answers import LongMemEvalAnswer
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
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields, objects, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History, Message, Question, Session
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.records import RecordFile, Span, read_record
from pytest_memeval.suites.shared.sources import identify
from pytest_memeval.suites.shared.tiers import Data, locate, one_file

# Question type -> axis.
TYPES = {
    "single-session-user": None,
    "single-session-assistant": None,
    "single-session-preference": "core_memory",
    "multi-session": "multi_hop",
    "temporal-reasoning": "temporal",
    "knowledge-update": "correction",
}
_ROLES: tuple[Role, ...] = ("user", "assistant")
_PROBE = "q"
_OFFICIAL_TOP_K = 50


@dataclass(frozen=True, slots=True)
class _Haystack:
    """One session of a history."""

    session: Session
    # As the file spells it. Unlike the session's own id, it can appear twice.
    file_id: str
    # The turns that the file marks with `has_answer`.
    marked: list[Message]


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
    # Only the official profile turns a ranking of turns into one of sessions as upstream does.
    own = "*" if official or protocol.whole_sessions else "turn"
    benchmark = Benchmark(
        data=data,
        entries=[_entry(path, protocol, row) for row in index["records"]],
        options=options,
        protocol=protocol,
        headline="recall_all",
        headline_k=TOP_K if official else None,
        published=identify([index["sha256"]], DATA_SETS),
        protocols={f"{own}.{metric}@*": "longmemeval" for metric in METRICS},
        departures=_departures(protocol, official),
        warnings={} if index["distractors"] else _NO_DISTRACTORS,
        details={"sha256": index["sha256"]},
    )
    return assemble(request, benchmark)


_NO_DISTRACTORS = {
    "no_distractors": "These LongMemEval histories hold only the sessions with the evidence, as "
    "the oracle file does, so retrieval figures say almost nothing. Use longmemeval:s."
}


def _file_names(data: Data) -> list[str]:
    sizes = [data.size] if data.size else ["s", "oracle", "m"]
    return [DATA_SETS[f"longmemeval:{size}"].files[0].name for size in sizes]


def _departures(protocol: Protocol, official: bool) -> list[str]:
    return that_apply(
        {
            "The assistant's turns are ingested too. LongMemEval's code indexes only the "
            "user's.": not official,
            "Sessions go in by date, not in the order of the file.": not official,
            "Any turn of a session cites it. LongMemEval's code counts only the turns that hold "
            "the answer.": not official and not protocol.whole_sessions,
            "A question is asked at the end of its day, because some evidence is dated later "
            "than the question. LongMemEval's retrieval gives no time.": not official,
        }
    )


def _build_index(path: Path) -> Index:
    file = RecordFile(path)
    rows, distractors = [], False
    for number, (value, span) in enumerate(file, 1):
        record = _named(value, path, number)
        # Reading all of it now finds a bad record before any engine is paid for.
        haystack = list(_haystack(record))
        sessions = [part.session for part in haystack]
        history = History(sessions=sessions, questions=[_question(record, haystack)])
        evidence = record.texts("answer_session_ids", optional=True)
        distractors |= any(not part.marked and part.file_id not in evidence for part in haystack)
        rows.append(
            {
                "number": number,
                "id": record.text("question_id").strip(),
                "type": record.choice("question_type", TYPES),
                "span": astuple(span),
                "digest": history.digest(),
            }
        )
    refuse_repeats((str(row["id"]) for row in rows), path, "record")
    return {"sha256": file.sha256, "records": rows, "distractors": distractors}


def _named(value: object, path: Path, number: int) -> Fields:
    record = Fields(value, f"{path}: record {number}")
    record.refuse_other_suite("longmemeval")
    return record.named(record.filled("question_id"))


def _is_abstention(question_id: str) -> bool:
    return "_abs" in question_id.lower()


def _entry(path: Path, protocol: Protocol, row: dict[str, Any]) -> Entry:
    span, abstention = Span(*row["span"]), _is_abstention(row["id"])
    probe = ProbeRef(
        id=_PROBE,
        axis="abstention" if abstention else TYPES[row["type"]],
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
    record = _named(read_record(path, span), path, number)
    haystack = list(_haystack(record))
    if protocol.formula is OFFICIAL:
        haystack = [_as_indexed_upstream(part, protocol.whole_sessions) for part in haystack]
    else:
        haystack.sort(key=lambda part: part.session.time)
    return History(
        sessions=[part.session for part in haystack], questions=[_question(record, haystack)]
    )


def _haystack(record: Fields) -> Iterator[_Haystack]:
    ids, dates = record.texts("haystack_session_ids"), record.texts("haystack_dates")
    sessions = record.items("haystack_sessions")
    if not len(ids) == len(dates) == len(sessions):
        raise record.error(
            f"there are {len(ids)} haystack_session_ids, {len(dates)} haystack_dates and "
            f"{len(sessions)} haystack_sessions. The three lists must be equally long."
        )
    seen: Counter[str] = Counter()
    for place, (file_id, date, turns) in enumerate(zip(ids, dates, sessions, strict=True)):
        seen[file_id] += 1
        name = file_id if seen[file_id] == 1 else f"{file_id}#{seen[file_id]}"
        time = record.as_time(f"haystack_dates[{place}]", date)
        messages, marked = [], []
        for number, turn in enumerate(
            objects(turns, f"{record.where}, haystack_sessions[{place}]")
        ):
            turn_id = f"{name}:{number + 1}"
            message = Message(
                id=turn_id,
                text=turn.text("content"),
                time=time,
                role=turn.choice("role", _ROLES),
                units={"turn": turn_id, "session": name},
            )
            messages.append(message)
            if turn.flag("has_answer"):
                marked.append(message)
        yield _Haystack(Session(id=name, time=time, messages=messages), file_id, marked)


def _as_indexed_upstream(part: _Haystack, whole_sessions: bool) -> _Haystack:
    """Only the user's turns, with the ids that LongMemEval's own code would score them by."""
    session = part.session
    said = [message for message in session.messages if message.role == "user"]
    marked = [message for message in part.marked if message.role == "user"]
    if whole_sessions:
        text = " ".join(message.text for message in said)
        whole = Message(id=session.id, text=text, time=session.time, units={"session": session.id})
        return _Haystack(
            replace(session, messages=[whole]), part.file_id, [whole] if marked else []
        )
    for message in said:
        # The other turns of an evidence session count as a separate session, which is not gold.
        apart = marked and not any(message is gold for gold in marked)
        message.units = {"turn": message.id, "session": part.file_id + (":noans" if apart else "")}
    return _Haystack(replace(session, messages=said), part.file_id, marked)


def _question(record: Fields, haystack: list[_Haystack]) -> Question:
    question_id = record.text("question_id").strip()
    abstention = _is_abstention(question_id)
    marked = [message for part in haystack for message in part.marked]
    gold = [] if abstention else [message for message in marked if message.role == "user"]
    left_out = "abstention questions" if abstention else "questions that no user turn answers"
    return Question(
        id=_PROBE,
        text=record.filled("question"),
        now=end_of_day(record.time("question_date")),
        answer=LongMemEvalAnswer(
            question_type=record.choice("question_type", TYPES),
            text=record.text("answer"),
            unanswerable=abstention,
        ),
        evidence=marked,
        narrowed={
            unit: frozenset(message.units[unit] for message in gold if unit in message.units)
            for unit in ("turn", "session")
        },
        why_empty=f"LongMemEval leaves out {left_out}",
    )
