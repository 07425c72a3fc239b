"""Writing a report, and reading one back."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, from_json

from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text, write_atomic
from pytest_memeval.report.envelope.report import SCHEMA_VERSION, Report
from pytest_memeval.report.envelope.runs import report_file
from pytest_memeval.text import encodable, one_line

LARGEST_REPORT = 1024**3


def write_report(report: Report, path: Path) -> None:
    """One row to a line, so that `head`, `grep` and `diff` are of use."""
    write_atomic(path, _pieces(report))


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
        text = encodable(json.dumps(row.model_dump(), ensure_ascii=False, default=str))
        return row.model_validate(json.loads(text)).model_dump_json()


def load_figures(path: Path) -> Report:
    """All but the probes, which are neither read nor parsed if the file is as it was written."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        head = list(takewhile(lambda line: not line.startswith(b'"probes": '), file))
        return Report.model_validate_json(b"".join([*head, b'"probes": []}']))
    return load_report(path, details=False)


def load_report(path: Path, *, details: bool = True) -> Report:
    """Without `details`, probes lack their timelines and evidence, which are most of a report."""
    path = report_file(path)
    data = _parse(path)
    _check_version(data, path)
    if not details and isinstance(data.get("probes"), list):
        for probe in data["probes"]:
            if isinstance(probe, dict):
                probe.update(told=[], background=[], evidence=[])
    try:
        report = Report.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        problem: str | None = f"{one_line('.'.join(map(str, first['loc'])), 100)}: {first['msg']}"
    else:
        if not (problem := next(_contradictions(report), None)):
            return report
    raise InputError(
        f"{path}: not a valid report. At {problem}. Use the file as it was written, or run again."
    )


def _parse(path: Path) -> Any:
    try:
        # As bytes, since one emoji would make every character of a str take four.
        content = read_text(path, limit=LARGEST_REPORT).encode()
        return from_json(content, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(
            f"{path}: not valid JSON ({error}). Give a whole file that --memeval-report wrote."
        ) from None


def _check_version(data: object, path: Path) -> None:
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


def _contradictions(report: Report) -> Iterator[str]:
    """What the schema cannot check. A probe that is cut out would change a comparison unseen."""
    suites = {suite.name for suite in report.suites}
    for place, row in enumerate(report.axes):
        if not row.suites or not suites.issuperset(row.suites):
            yield f"axes.{place}.suites: the report has no such suite"
    for place, probe in enumerate(report.probes):
        if probe.suite not in suites:
            yield f"probes.{place}.suite: the report has no such suite"
    counted = sum(row.planned - row.not_run for row in report.counts if not row.slice)
    if counted != len(report.probes):
        yield f"probes: there are {len(report.probes):,}, but `counts` has {counted:,}"
