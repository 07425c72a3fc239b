"""One LongMemEval record as a history."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pytest_memeval.suites.longmemeval.answers import LongMemEvalAnswer
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields, objects
from pytest_memeval.suites.shared.history import Message, Question, Session
from pytest_memeval.suites.shared.oddities import Oddities, answers_of, type_of
from pytest_memeval.suites.shared.turns import role_of, text_of

# Question type -> axis.
TYPES = {
    "single-session-user": None,
    "single-session-assistant": None,
    "single-session-preference": "core_memory",
    "multi-session": "multi_hop",
    "temporal-reasoning": "temporal",
    "knowledge-update": "correction",
}
PROBE = "q"


@dataclass(frozen=True, slots=True)
class Haystack:
    """One session of a history."""

    session: Session
    # As the file spells it. Unlike the session's own id, it can appear twice.
    file_id: str
    # The turns that the file marks with `has_answer`.
    marked: list[Message]
    # Whether the file has no such marks, and `marked` is one side of a session that it names.
    guessed: bool = False


def is_abstention(record: Fields) -> bool:
    return "_abs" in record.text("question_id").lower()


def haystack_of(record: Fields, oddities: Oddities) -> list[Haystack]:
    haystack = list(_sessions(record, oddities))
    if any(part.marked for part in haystack) or is_abstention(record) or _has_marks(record):
        return haystack
    named = set(record.texts("answer_session_ids", optional=True))
    oddities["unresolved_evidence"] += len(named - {part.file_id for part in haystack})
    kind = type_of(record, "question_type", TYPES, Counter())
    side = "assistant" if kind == "single-session-assistant" else "user"
    return [
        replace(part, marked=[m for m in part.session.messages if m.role == side], guessed=True)
        if part.file_id in named
        else part
        for part in haystack
    ]


def _has_marks(record: Fields) -> bool:
    sessions = record.items("haystack_sessions")
    return any(turn.get("has_answer") is not None for turns in sessions for turn in turns)


def _sessions(record: Fields, oddities: Oddities) -> Iterator[Haystack]:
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
            if not (role := role_of(turn, "role", oddities)):
                continue
            turn_id = f"{name}:{number + 1}"
            message = Message(
                id=turn_id,
                text=text_of(turn, "content"),
                time=time,
                role=role,
                units={"turn": turn_id, "session": name},
            )
            messages.append(message)
            if turn.flag("has_answer"):
                marked.append(message)
        yield Haystack(Session(id=name, time=time, messages=messages), file_id, marked)


def as_indexed_upstream(part: Haystack, whole_sessions: bool) -> Haystack:
    """Only the user's turns, with the ids that LongMemEval's own code would score them by."""
    session = part.session
    said = [message for message in session.messages if message.role == "user"]
    marked = [message for message in part.marked if message.role == "user"]
    if whole_sessions:
        text = " ".join(message.text for message in said)
        whole = Message(id=session.id, text=text, time=session.time, units={"session": session.id})
        return replace(
            part, session=replace(session, messages=[whole]), marked=[whole] * bool(marked)
        )
    for message in said:
        # The other turns of an evidence session count as a separate session, which is not gold.
        apart = marked and not any(message is gold for gold in marked)
        message.units = {"turn": message.id, "session": part.file_id + (":noans" if apart else "")}
    return Haystack(replace(session, messages=said), part.file_id, marked)


def question_of(record: Fields, haystack: list[Haystack], oddities: Oddities) -> Question:
    abstention = is_abstention(record)
    marked = [message for part in haystack for message in part.marked]
    gold = [] if abstention else [message for message in marked if message.role == "user"]
    narrowed = {
        unit: frozenset(message.units[unit] for message in gold if unit in message.units)
        for unit in ("turn", "session")
    }
    if gold and any(part.guessed for part in haystack):
        narrowed["turn"] = frozenset()
        oddities["session_labels_only"] += 1
    if not (gold or abstention):
        oddities["assistant_evidence" if marked else "no_evidence"] += 1
    left_out = "abstention questions" if abstention else "questions that no user turn answers"
    text, also = answers_of(record, "answer", oddities)
    return Question(
        id=PROBE,
        text=record.filled("question"),
        now=end_of_day(record.time("question_date")),
        answer=LongMemEvalAnswer(
            question_type=type_of(record, "question_type", TYPES, oddities),
            text=text,
            also=also,
            unanswerable=abstention,
        ),
        evidence=marked,
        narrowed=narrowed,
        why_empty=f"LongMemEval leaves out {left_out}",
    )
