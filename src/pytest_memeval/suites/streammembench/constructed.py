"""A log that `memeval construct` labelled, in the layout of a release."""

import json
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.files import write_atomic
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields, plain_id
from pytest_memeval.suites.shared.history import Message
from pytest_memeval.suites.shared.labelled import (
    LABELS_KEY,
    Anchor,
    Labelled,
    Layout,
    Log,
    Segment,
    Task,
    labellers_in,
)
from pytest_memeval.suites.shared.records import RecordFile

_MANIFEST = "constructed.json"
_VERSION = 1


def labellers_of(folder: Path) -> list[str]:
    """Empty for a release that we did not write."""
    if not (path := folder / _MANIFEST).is_file():
        return []
    manifest = Fields(next(iter(RecordFile(path)))[0], str(path))
    if manifest.text("version") != str(_VERSION):
        raise manifest.error(f"this release reads version {_VERSION}. Upgrade pytest-memeval.")
    manifest.get(LABELS_KEY)
    return labellers_in(manifest)


def _check(logs: Sequence[Log], folder: Path) -> None:
    taken = any(folder.iterdir()) if folder.is_dir() else folder.exists()
    if taken and not (folder / _MANIFEST).is_file():
        raise InputError(
            f"{folder}: exists, and is no folder that this command wrote. Choose a new one."
        )


def _write(logs: Sequence[Labelled], labels: dict[str, Any], folder: Path) -> None:
    files = {_MANIFEST: {"version": _VERSION, LABELS_KEY: labels}}
    for labelled in logs:
        files.update(_days(labelled))
    earlier = [*folder.glob("segments/*/DAY*.json"), *folder.glob("evidence_tasks/*/DAY*.json")]
    for name, content in files.items():
        write_atomic(folder / name, json.dumps(content, ensure_ascii=False, indent=1) + "\n")
    for path in set(earlier) - {folder / name for name in files}:
        path.unlink()


def _days(labelled: Labelled) -> Iterator[tuple[str, dict[str, Any]]]:
    # A folder whose name starts with a dot is hidden, or no folder of its own.
    name = plain_id(labelled.log.name).lstrip(".") or "log"
    days: dict[date, list[Segment]] = {}
    latest = date.min
    for segment in labelled.segments:
        # A log may mix time zones, and its days must still be in the order of its times.
        latest = max(latest, segment.turns[0].time.date())
        days.setdefault(latest, []).append(segment)
    for number, segments in enumerate(days.values(), 1):
        head = {"participant": name, "day": f"DAY{number}"}
        streams = [_segment(place, segment) for place, segment in enumerate(segments, 1)]
        items = [
            head | stream | {"evidence_anchors": [_anchor(one) for one in segment.anchors]}
            for stream, segment in zip(streams, segments, strict=True)
            if segment.anchors
        ]
        yield f"segments/{name}/DAY{number}.json", head | {"segments": streams}
        yield f"evidence_tasks/{name}/DAY{number}.clean.json", head | {"items": items}


def _segment(number: int, segment: Segment) -> dict[str, Any]:
    start: datetime = segment.turns[0].time
    end = max(turn.time for turn in segment.turns).astimezone(start.tzinfo)
    observations = [_observation(turn) for turn in segment.turns]
    return {
        "segment_id": number,
        "time_range": f"{start:%H:%M:%S} - {min(end, end_of_day(start)):%H:%M:%S}",
        "calendar_range": [start.isoformat(), end.isoformat()],
        "stream_segment": {
            "text": "\n".join(one["text"] for one in observations),
            "observations": observations,
        },
    }


def _observation(turn: Message) -> dict[str, str]:
    text = f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text
    source = "dialog" if turn.speaker else "description"
    return {"text": text, "source": source, "chat_role": turn.role}


def _anchor(anchor: Anchor) -> dict[str, Any]:
    return {
        "evidence_id": anchor.id,
        "evidence_statement": anchor.statement,
        "evidence_type": anchor.type,
        "supporting_observations": [_observation(turn) for turn in anchor.turns],
        "tasks": {"initial_task": _task(anchor.first), "followup_task": _task(anchor.followup)},
    }


def _task(task: Task) -> dict[str, str]:
    return {"user_request": task.request, "expected_behavior": task.expected}


LAYOUT = Layout(suffixes=None, write=_write, check=_check)
