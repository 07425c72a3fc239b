"""Reading a participant's days into one stream, in time order."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.suites.streammembench.files import DayFiles
from pytest_memeval.suites.streammembench.records import (
    AnchorRecord,
    Observation,
    SegmentFile,
    SegmentRecord,
    StreamSegment,
    TaskFile,
    TaskRecord,
    read_records,
)
from pytest_memeval.suites.streammembench.stream import Anchor, Line, Segment, Task
from pytest_memeval.text import one_line

# The release has no calendar dates. DAY1 is played on this Monday.
FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)

_DAY = timedelta(days=1)
_DAWN = timedelta(hours=6)
_CLOCK = r"(\d{1,2})[:：]([0-5]\d)(?:[:：]([0-5]\d)(?:\.\d+)?)?"
_TIME_RANGE = re.compile(rf"\s*{_CLOCK}\s*(?:[-–—~～]+|to)\s*{_CLOCK}\s*")
_SPOKEN = re.compile(r"([^\W\d][\w .'-]{0,39}?)\s*[:：]\s*(\S.*)", re.DOTALL)


def read_stream(days: Sequence[DayFiles]) -> tuple[Segment, ...]:
    return tuple(segment for day in days for segment in _read_day(day))


def _read_day(day: DayFiles) -> list[Segment]:
    records = _segment_records(day.segments)
    anchors = _anchor_records(day, records)
    midnight = FIRST_DAY + (day.number - 1) * _DAY
    segments = []
    for record, start, end in _timed(day.segments, records):
        name = f"day{day.number}-seg{record.segment_id}"
        numbered = enumerate(anchors.get(record.segment_id, ()), 1)
        first, last = record.calendar_range or (midnight + start, midnight + end)
        segments.append(
            Segment(
                id=name,
                day=f"DAY{day.number}",
                start=first,
                end=last,
                lines=_lines(record.stream_segment),
                anchors=tuple(_anchor(f"{name}-{number}", one) for number, one in numbered),
            )
        )
        if segments[-1].anchors and not segments[-1].lines:
            raise InputError(
                f"{day.segments}: segment {record.segment_id} has tasks, but its stream_segment "
                "has no observations and no text. Get the file again."
            )
    return sorted(segments, key=lambda segment: segment.start)


def _segment_records(path: Path) -> dict[int, SegmentRecord]:
    records: dict[int, SegmentRecord] = {}
    for record in read_records(path, SegmentFile).segments:
        if records.setdefault(record.segment_id, record) is not record:
            raise InputError(
                f"{path}: two segments have the segment_id {record.segment_id}, "
                "so tasks cannot be placed. Give each its own."
            )
    return records


def _anchor_records(
    day: DayFiles, segments: dict[int, SegmentRecord]
) -> dict[int, list[AnchorRecord]]:
    anchors: dict[int, list[AnchorRecord]] = {}
    for place, item in enumerate(read_records(day.tasks, TaskFile).items if day.tasks else ()):
        if item.segment_id not in segments:
            raise InputError(
                f"{day.tasks}: items[{place}] is about segment {item.segment_id}, which "
                f"{day.segments} does not hold. Take both files from the same release."
            )
        anchors.setdefault(item.segment_id, []).extend(item.evidence_anchors)
    return anchors


def _timed(
    path: Path, records: dict[int, SegmentRecord]
) -> Iterator[tuple[SegmentRecord, timedelta, timedelta]]:
    """Each segment with its start and end, counted from the day's first midnight."""
    latest = timedelta()
    for _, record in sorted(records.items()):
        start, end = _time_range(path, record)
        if start < _DAWN and latest - start > _DAY / 2:
            start, end = start + _DAY, end + _DAY
        latest = max(latest, start)
        yield record, start, end


def _time_range(path: Path, record: SegmentRecord) -> tuple[timedelta, timedelta]:
    if found := _TIME_RANGE.fullmatch(record.time_range):
        parts = [int(part or 0) for part in found.groups()]
        start, end = (
            timedelta(hours=h, minutes=m, seconds=s) for h, m, s in (parts[:3], parts[3:])
        )
        end += _DAY if start - end > _DAY / 2 else timedelta()
        if start <= end < _DAY + _DAWN:
            return start, end
    raise InputError(
        f"{path}: segment {record.segment_id} has the time_range "
        f"{one_line(record.time_range, 60)!r}. Write start and end as in '11:10:00 - 11:15:00'."
    )


def _lines(content: StreamSegment) -> tuple[Line, ...]:
    observed = content.observations or [
        Observation(text=text) for text in (content.text or "").splitlines()
    ]
    return tuple(_line(one) for one in observed if one.text.strip())


def _line(observed: Observation) -> Line:
    text, source = observed.text.strip(), observed.source or ""
    if source.strip().lower().startswith("dialog") and (spoken := _SPOKEN.fullmatch(text)):
        return Line(text=spoken[2], speaker=spoken[1], role=observed.chat_role)
    return Line(text=text, role=observed.chat_role)


def _anchor(probe_id: str, record: AnchorRecord) -> Anchor:
    return Anchor(
        id=probe_id,
        evidence_id=record.evidence_id,
        evidence_type=(record.evidence_type or "").strip() or "unknown",
        statement=record.evidence_statement,
        observations=tuple(record.supporting_observations),
        initial=_task(record.tasks.initial_task),
        followup=_task(record.tasks.followup_task),
    )


def _task(record: TaskRecord) -> Task:
    return Task(request=record.user_request, expected_behavior=record.expected_behavior)
