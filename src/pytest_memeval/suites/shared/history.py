"""What every benchmark's reader produces: a history, and the questions about it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.contract import Role, Source
from pytest_memeval.scoring.answers.wanted import GoldAnswer
from pytest_memeval.scoring.gold import NO_EVIDENCE


@dataclass(kw_only=True, slots=True)
class Message:
    # Unique in its history.
    id: str
    text: str
    time: datetime
    role: Role = "user"
    speaker: str | None = None
    # Unit of retrieval, such as "turn" or "session" -> the id of the one that holds it.
    units: Mapping[str, str]


@dataclass(kw_only=True, slots=True)
class Session:
    """One call of `ingest`: a chat session, a day's emails or a document."""

    id: str
    time: datetime
    messages: Sequence[Message]
    source: Source = "chat"


@dataclass(kw_only=True, slots=True)
class Question:
    id: str
    text: str
    now: datetime
    answer: GoldAnswer | None
    # The messages that hold the answer. Their units are the gold.
    evidence: Sequence[Message] = ()
    # For any unit in which that would be too much, the part of it that is gold.
    narrowed: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # The unit at which it passes, if not the benchmark's.
    unit: str | None = None
    # See `Gold`.
    listed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    why_empty: str = NO_EVIDENCE
    # For each thing that changed: the messages that hold now, and those that they replaced.
    changes: Sequence[tuple[Sequence[Message], Sequence[Message]]] = ()
    # It is asked once this many sessions are in. None means all of them.
    after: int | None = None


@dataclass(kw_only=True, slots=True)
class History:
    # In the order in which they are ingested.
    sessions: Sequence[Session]
    questions: Sequence[Question]

    def digest(self) -> str:
        """Of what is told, asked and expected, however the file that held it was laid out."""
        found = sha256()
        for session in self.sessions:
            parts = [session.id, session.time.isoformat(), session.source]
            for message in session.messages:
                said = (message.id, message.text, message.role, message.speaker or "")
                time = "" if message.time == session.time else message.time.isoformat()
                parts += [*said, time, *sorted(message.units.values())]
            found.update("\0".join([*parts, "\1"]).encode(errors="replace"))
        for question in self.questions:
            answer = question.answer
            asked = [
                *(question.id, question.text, question.now.isoformat(), question.unit),
                question.after,
                answer and [answer.reference, answer.unanswerable, answer.question_type],
                getattr(answer, "rubric", ()),
                sorted({message.id for message in question.evidence}),
                {unit: sorted(ids) for unit, ids in question.narrowed.items()},
                dict(question.listed),
                *([sorted(m.id for m in side) for side in one] for one in question.changes),
            ]
            found.update(json.dumps(asked, sort_keys=True).encode())
        return found.hexdigest()[:16]


@dataclass(frozen=True, kw_only=True, slots=True)
class Entry:
    """What collection knows of a history. `probes` has the ids of the questions to ask."""

    id: str
    # That of its History.
    digest: str
    # Of its bytes. Files of version 1 know its case by this.
    former_digest: str = ""
    probes: tuple[ProbeRef, ...]
    read: Callable[[], History]
