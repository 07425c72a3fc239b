"""The two kinds of file in a release, as far as we read them."""

import json
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
)

from pytest_memeval.contract import Role
from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text
from pytest_memeval.text import encodable

MOST_FILE_BYTES = 64 * 2**20


def _clean(value: object) -> object:
    return encodable(value) if isinstance(value, str) else value


def _text_of(value: object) -> object:
    return _clean(value.get("text") if isinstance(value, dict) else value)


def _none_as_empty(value: object) -> object:
    return [] if value is None else value


Text = Annotated[str, BeforeValidator(_clean)]
Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_clean)
]
Optional = BeforeValidator(_none_as_empty)


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)


class Observation(_Record):
    text: Text
    source: str | None = None
    # This and `calendar_range` are in what `memeval construct` writes, and in no release.
    chat_role: Role = "user"


class StreamSegment(_Record):
    text: Text | None = None
    observations: Annotated[list[Observation], Optional] = []


class SegmentRecord(_Record):
    segment_id: int
    time_range: str
    calendar_range: tuple[AwareDatetime, AwareDatetime] | None = None
    stream_segment: StreamSegment


class SegmentFile(_Record):
    segments: list[SegmentRecord]


class TaskRecord(_Record):
    user_request: Words
    expected_behavior: Words


class Tasks(_Record):
    initial_task: TaskRecord
    followup_task: TaskRecord


class AnchorRecord(_Record):
    evidence_id: Words
    evidence_statement: Words
    evidence_type: Text | None = None
    supporting_observations: Annotated[
        list[Annotated[str, BeforeValidator(_text_of)]], Optional
    ] = []
    tasks: Tasks


class Item(_Record):
    segment_id: int
    evidence_anchors: Annotated[list[AnchorRecord], Optional]


class TaskFile(_Record):
    items: list[Item]


R = TypeVar("R", bound=_Record)

_REMEDY = "Compare the file with the layout in docs/streammembench.md."


def read_records(path: Path, model: type[R]) -> R:
    try:
        return model.model_validate(_parse(path))
    except ValidationError as error:
        problem = error.errors(include_input=False, include_url=False)[0]
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
    message = {
        "missing": "is missing",
        "model_type": "must be an object",
        "string_too_short": "is empty",
    }.get(problem["type"]) or problem["msg"].replace("Input should", "must")
    raise InputError(f"{path}: {place.lstrip('.') or 'the top level'} {message}. {_REMEDY}")


def _parse(path: Path) -> Any:
    text = read_text(path, limit=MOST_FILE_BYTES)
    if text.startswith("version https://git-lfs"):
        raise InputError(f"{path}: a Git LFS pointer, not the data. Run `git lfs pull`.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{error.lineno}:{error.colno}: not JSON ({error.msg}). "
            "Is the file whole? Fix it, or get it again."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: nested too deeply, or a number too long. {_REMEDY}") from None
