"""One participant's stream, and the anchors along it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pytest_memeval.cases.case import Case
from pytest_memeval.contract import Role, Scope

Language = Literal["en", "zh"]
# Fidelity is judged on what a segment added to `export`, or on what the first request retrieves.
FidelityMode = Literal["saved_records", "by_query"]

# A scope's name reaches the engine, so it is not the participant's.
SCOPE = Scope(user="wearer")


@dataclass(frozen=True, kw_only=True, slots=True)
class Task:
    request: str
    expected_behavior: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Anchor:
    """A piece of evidence and the two tasks about it. An engine may see only their requests."""

    # The probe's id. The release's own `evidence_id` need not be unique.
    id: str
    evidence_id: str
    evidence_type: str
    statement: str
    observations: tuple[str, ...]
    initial: Task
    followup: Task


@dataclass(frozen=True, kw_only=True, slots=True)
class Line:
    """One observation: narration, or the words of a speaker."""

    text: str
    speaker: str | None = None
    role: Role = "user"


@dataclass(frozen=True, kw_only=True, slots=True)
class Segment:
    """About five minutes of the stream. Its anchors are asked about at `end`."""

    id: str
    day: str
    start: datetime
    end: datetime
    lines: tuple[Line, ...]
    anchors: tuple[Anchor, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class StreamCase(Case):
    """`steps` holds one Ingest for each segment. All other steps depend on earlier replies."""

    participant: str
    language: Language
    segments: tuple[Segment, ...]
