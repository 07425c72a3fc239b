"""A participant as a case."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from pytest_memeval.cases.case import Ingest, ProbeRef
from pytest_memeval.cases.suite import CaseRef
from pytest_memeval.contract import Event
from pytest_memeval.errors import InputError
from pytest_memeval.suites.streammembench.days import read_stream
from pytest_memeval.suites.streammembench.files import DayFiles
from pytest_memeval.suites.streammembench.stream import SCOPE, Language, Segment, StreamCase


@dataclass(frozen=True, kw_only=True)
class Participant:
    name: str
    language: Language
    days: Sequence[DayFiles]
    # Anchors, as CASE::PROBE.
    left_out: Collection[str]

    @property
    def case_id(self) -> str:
        return f"{self.language}-{re.sub(r'[^A-Za-z0-9_.-]', '_', self.name)}"

    def reference(self, stream: Sequence[Segment]) -> CaseRef:
        """What collection keeps of `stream`. The files are read again to play it."""
        segments = self._kept(stream)
        digest = _digest(segments)
        probes = tuple(
            ProbeRef(
                id=anchor.id,
                track="agentic",
                tags={
                    "language": self.language,
                    "participant": self.name,
                    "day": segment.day,
                    "evidence_type": anchor.evidence_type,
                },
            )
            for segment in segments
            for anchor in segment.anchors
        )
        return CaseRef(
            id=self.case_id,
            hash=digest,
            cluster=self.name,
            probes=probes,
            load=lambda: self._load(digest),
        )

    def _load(self, digest: str) -> StreamCase:
        segments = self._kept(read_stream(self.days))
        if _digest(segments) != digest:
            raise InputError(
                f"{self.days[0].segments.parent}: the data changed after collection. Run again."
            )
        return StreamCase(
            id=self.case_id,
            steps=tuple(Ingest(tuple(_events(segment))) for segment in segments),
            probes=(),
            participant=self.name,
            language=self.language,
            segments=segments,
        )

    def _kept(self, stream: Sequence[Segment]) -> tuple[Segment, ...]:
        case_id = self.case_id
        return tuple(
            replace(
                segment,
                anchors=tuple(
                    one for one in segment.anchors if f"{case_id}::{one.id}" not in self.left_out
                ),
            )
            for segment in stream
        )


def _events(segment: Segment) -> Iterator[Event]:
    # An observation has a place in the stream but no time, so they are spread over the segment.
    seconds = (segment.end - segment.start) / max(1, len(segment.lines))
    for place, line in enumerate(segment.lines):
        yield Event(
            id=f"{segment.id}-line{place}",
            text=line.text,
            time=segment.start + place * seconds,
            scope=SCOPE,
            session=segment.id,
            role=line.role,
            speaker=line.speaker,
        )


def _digest(segments: Sequence[Segment]) -> str:
    digest = sha256()
    for segment in segments:
        parts = [segment.id, segment.start.isoformat(), segment.end.isoformat()]
        parts += [f"{line.speaker or ''}\1{line.text}" for line in segment.lines]
        parts += [f"{n} {line.role}" for n, line in enumerate(segment.lines) if line.role != "user"]
        for anchor in segment.anchors:
            parts += [anchor.id, anchor.evidence_id, anchor.statement, *anchor.observations]
            for task in (anchor.initial, anchor.followup):
                parts += [task.request, task.expected_behavior]
        digest.update("\0".join([*parts, "\2"]).encode())
    return digest.hexdigest()[:16]
