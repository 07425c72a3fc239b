"""Naming the suite that data looks like, once another has failed to load it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.suites.shared.records import RecordFile

# Keys that stand together only in that suite's records. The first match counts.
_SIGNATURES = {
    ("haystack_sessions",): "longmemeval",
    ("supporting_evidence",): "rhelm",
    ("conversation", "character"): "rhelm",
    ("turns", "batch_number"): "beam",
    ("event_ordering",): "beam",
    ("conversation", "session_type"): "memora",
    ("questions", "persona", "date_range"): "memora",
    ("questions", "context"): "memoryagentbench",
    ("qa",): "locomo",
    ("conversation", "question"): "locomo",
    ("conversation", "questions"): "locomo",
    ("segments",): "streammembench",
    ("evidence_anchors",): "streammembench",
    ("sessions",): "custom",
    ("messages",): "custom",
    ("mapping",): "custom",
    ("chat_messages",): "custom",
}
_MARKS = {keys[0] for keys in _SIGNATURES} - {"questions"} | {"answers", "date_range"}
_FILES_TRIED = 20
_DEEPEST_FOLDER = 5


def refuse_other_data(path: Path, suite: str) -> None:
    records = [record for file in _files(path) for record in _first_record(file)]
    found = [name for record in records if (name := _suite_of(record))]
    if found and suite not in found:
        raise InputError(
            f"{path}: this looks like data for the suite {found[0]}, not {suite}. "
            f"Use --memeval-suite={found[0]}, or give other data."
        ) from None
    if path.is_file() and records and _is_by_column(records[0]):
        raise InputError(
            f"{path}: this table was saved column by column. Save it as a list of records, as "
            'to_json(orient="records") does.'
        ) from None


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() else []
    levels = (path.glob("*/" * depth + "*.json*") for depth in range(_DEEPEST_FOLDER + 1))
    return sorted(islice((file for level in levels for file in level), _FILES_TRIED))


def _first_record(path: Path) -> Iterator[dict[str, Any]]:
    with suppress(InputError):
        if isinstance(value := next(iter(RecordFile(path, _MARKS)))[0], dict):
            yield value


def _suite_of(record: dict[str, Any]) -> str | None:
    return next((name for keys, name in _SIGNATURES.items() if record.keys() >= set(keys)), None)


def _is_by_column(record: dict[str, Any]) -> bool:
    sizes = {len(value) if isinstance(value, list | dict) else 0 for value in record.values()}
    return len(record) > 2 and len(sizes) == 1 and 0 not in sizes
