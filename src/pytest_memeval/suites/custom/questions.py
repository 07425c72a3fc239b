"""Users' own questions, and the turns that they cite."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from pytest_memeval.cases.axes import AXES
from pytest_memeval.errors import InputError
from pytest_memeval.suites.custom.answers import CustomAnswer
from pytest_memeval.suites.shared.dates import end_of_day, has_clock
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Message, Question, Session
from pytest_memeval.suites.shared.oddities import NO_TYPE, Oddities, answers_of
from pytest_memeval.text import one_line

FORMAT_VERSION = "1"

# `metadata` is the user's own, and is never read.
_KEYS = (
    *("id", "question", "answer", "unanswerable", "evidence", "quote"),
    *("type", "axis", "time", "version", "metadata"),
)
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_MOST_NAMED = 3


def check_version(record: Fields) -> None:
    if (version := record.text("version", FORMAT_VERSION).strip()) != FORMAT_VERSION:
        raise record.error(
            f"its version is {one_line(version, 20)}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade pytest-memeval."
        )


def questions_of(
    records: Sequence[Fields], sessions: Iterable[Session], where: str, oddities: Oddities
) -> list[Question]:
    """Goes through `sessions` once, and keeps only what is cited."""
    for asked in records:
        check_version(asked)
        asked.refuse_unknown(_KEYS)
    cited = _Cited(records, sessions)
    if cited.last is None:
        raise InputError(f"{where}: holds no turn. Add what the memory is to be told.")
    last = end_of_day(cited.last)
    questions = [_question(one, n, cited, last, oddities) for n, one in enumerate(records, 1)]
    refuse_repeats((question.id for question in questions), where, "question")
    return questions


def labels_of(asked: Fields) -> tuple[str, str | None]:
    """Its type and its axis."""
    axis = "abstention" if asked.flag("unanswerable") else None
    kind = asked.text("type", "").strip() or NO_TYPE
    return kind, asked.choice("axis", AXES) if asked.text("axis", "") else axis


def _entries(asked: Fields, key: str) -> list[str]:
    return [entry.strip() for entry in asked.texts(key, optional=True) if entry.strip()]


def _plain(text: str) -> str:
    return " ".join(text.casefold().translate(_STRAIGHT).split())


class _Cited:
    def __init__(self, records: Sequence[Fields], sessions: Iterable[Session]) -> None:
        ids = {entry for asked in records for entry in _entries(asked, "evidence")}
        quotes = {_plain(entry) for asked in records for entry in _entries(asked, "quote")}
        self.turns: dict[str, Message] = {}
        self.sessions: dict[str, Sequence[Message]] = {}
        # By a log's own id for a message, which lacks the name of its chat.
        self.own: dict[str, list[Message]] = defaultdict(list)
        self.quoted: dict[str, list[Message]] = defaultdict(list)
        self.first = ""
        self.last: datetime | None = None
        for session in sessions:
            if session.id in ids and session.messages:
                self.sessions[session.id] = session.messages
            for turn in session.messages:
                self.first = self.first or turn.id
                self.last = max(self.last or turn.time, turn.time)
                if turn.id in ids:
                    self.turns[turn.id] = turn
                elif (own := turn.id.removeprefix(f"{session.id}:")) in ids and not own.isdigit():
                    self.own[own].append(turn)
                text = _plain(turn.text) if quotes else ""
                for quote in filter(text.__contains__, quotes):
                    self.quoted[quote].append(turn)

    def by_id(self, asked: Fields, entry: str) -> Message:
        if found := [self.turns[entry]] if entry in self.turns else self.own[entry]:
            return _only(asked, f"the evidence {one_line(entry, 60)!r}", found, "Give one of those")
        raise asked.error(
            f"the evidence {one_line(entry, 60)!r} is the id of no turn and no session, or of one "
            f"that is left out, as blank and system turns are. The first turn is {self.first!r}. "
            "To cite a turn by its words, use 'quote'."
        )

    def by_quote(self, asked: Fields, entry: str) -> Message:
        what, found = f"the quote {one_line(entry, 60)!r}", self.quoted[_plain(entry)]
        if not found:
            raise asked.error(f"{what} is in no turn. Copy it from a branch that was kept.")
        # An assistant often repeats what it was told.
        found = [turn for turn in found if turn.role == "user"] or found
        return _only(asked, what, found, "Quote more, or give an id as 'evidence'")


def _only(asked: Fields, what: str, found: Sequence[Message], remedy: str) -> Message:
    if found[1:]:
        ids = ", ".join(repr(one_line(turn.id, 100)) for turn in found[:_MOST_NAMED])
        raise asked.error(f"{what} fits {len(found):,} turns, such as {ids}. {remedy}.")
    return found[0]


def _question(
    asked: Fields, number: int, cited: _Cited, last: datetime, oddities: Oddities
) -> Question:
    entries = _entries(asked, "evidence")
    sessions = [one for one in entries if one in cited.sessions and one not in cited.turns]
    turns = [cited.by_id(asked, entry) for entry in entries if entry not in sessions]
    turns += [cited.by_quote(asked, entry) for entry in _entries(asked, "quote")]
    answer, also = answers_of(asked, "answer", oddities) if asked.has("answer") else ("", ())
    unanswerable = asked.flag("unanswerable")
    if not (turns or sessions or answer or unanswerable):
        raise asked.error(
            "give 'evidence', 'quote', 'answer' or 'unanswerable', or it cannot be scored."
        )
    gold = CustomAnswer(
        question_type=labels_of(asked)[0], text=answer, also=also, unanswerable=unanswerable
    )
    return Question(
        id=plain_id(asked.text("id", "").strip() or f"q{number}"),
        text=asked.filled("question"),
        now=_asked_at(asked, last),
        answer=gold if answer or unanswerable else None,
        evidence=[*turns, *(turn for name in sessions for turn in cited.sessions[name])],
        narrowed={"turn": frozenset([*sessions, *(turn.id for turn in turns)])},
        unit="session" if sessions else None,
        why_empty="the question has no `evidence`",
    )


def _asked_at(asked: Fields, last: datetime) -> datetime:
    if not (text := asked.text("time", "")):
        return last
    return asked.time("time") if has_clock(text) else end_of_day(asked.time("time"))
