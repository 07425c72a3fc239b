"""Writing a report, and reading one back."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, from_json

from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text, write_atomic
from pytest_memeval.report.envelope import SCHEMA_VERSION, Report
from pytest_memeval.text import encodable, one_line

LARGEST_REPORT = 1024**3
# What a run's folder calls its report.
REPORT_NAME = "report.json"


def write_report(report: Report, path: Path) -> None:
    """One row to a line, so that `head`, `grep` and `diff` are of use."""
    write_atomic(path, b"".join(map(str.encode, _pieces(report))))


def _pieces(report: Report) -> Iterator[str]:
    for place, (name, value) in enumerate(report):
        yield f'{"," if place else "{"}\n"{name}": '
        if isinstance(value, list) and value and isinstance(value[0], BaseModel):
            for row_place, row in enumerate(value):
                yield f"{',' if row_place else '['}\n  {_as_json(row)}"
            yield "\n]"
        else:
            yield _as_json(value) if isinstance(value, BaseModel) else json.dumps(value)
    yield "\n}\n"


def _as_json(row: BaseModel) -> str:
    try:
        return row.model_dump_json()
    except PydanticSerializationError:
        # A lone surrogate in some text must not cost the whole report.
        return encodable(json.dumps(row.model_dump(), ensure_ascii=False, default=str))


def report_file(path: Path) -> Path:
    """A run's folder stands for the report in it."""
    return path / REPORT_NAME if path.is_dir() else path


def load_report(path: Path) -> Report:
    path = report_file(path)
    data = _parse(path)
    version = data.get("schema_version") if isinstance(data, dict) else None
    if type(version) is not int:
        raise InputError(
            f"{path}: not a pytest-memeval report, since it has no schema_version. "
            "Give a file that --memeval-report wrote."
        )
    if version > SCHEMA_VERSION:
        raise InputError(
            f"{path}: written by a newer pytest-memeval (report schema {version}; this one reads "
            f"up to {SCHEMA_VERSION}). Upgrade with: pip install --upgrade pytest-memeval"
        )
    try:
        return Report.model_validate(data)
    except ValidationError as error:
        problem = error.errors(include_input=False, include_url=False)[0]
    place = one_line(".".join(map(str, problem["loc"])), 100)
    raise InputError(
        f"{path}: not a valid report. At {place}: {problem['msg']}. "
        "Use the file as it was written, or run again."
    )


def _parse(path: Path) -> Any:
    try:
        return from_json(read_text(path, limit=LARGEST_REPORT), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(
            f"{path}: not valid JSON ({error}). Give a whole file that --memeval-report wrote."
        ) from None
