"""One job's checkpoint: a line whenever something about an anchor has been judged."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError

from pytest_memeval.cases.result import Record
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.suites.streammembench.scoring.progress import Exchange, Progress

JOURNAL_VERSION = 1


class _Line(Record):
    version: int
    anchor: str
    # A digest of the settings and of every exchange before this anchor.
    history: str
    progress: Progress


class Journal:
    """Progress is reused only after the very same history, whatever else the file holds."""

    def __init__(self, path: Path, settings: object) -> None:
        self._path = path
        self._history = _digest(settings)
        self._stored = {(line.history, line.anchor): line.progress for line in _read(path)}

    def recall(self, anchors: Iterable[str]) -> dict[str, Progress]:
        """What is known of the case's anchors, up to the first that has no exchange."""
        known, history = {}, self._history
        for anchor in anchors:
            progress = self._stored.get((history, anchor))
            if not (progress and progress.exchange):
                break
            known[anchor] = progress
            history = _after(history, progress.exchange)
        return known

    def advance(self, exchange: Exchange) -> None:
        """Go on to the next anchor, whose history includes `exchange`."""
        self._history = _after(self._history, exchange)

    def save(self, anchor: str, progress: Progress) -> None:
        line = _Line(
            version=JOURNAL_VERSION, anchor=anchor, history=self._history, progress=progress
        )
        data = line.model_dump_json(exclude_defaults=True).encode() + b"\n"
        with stopping_if_unwritable(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a+b") as file:
                # A line that was cut short, by a kill or a full disk, must not swallow this one.
                if file.tell():
                    file.seek(-1, os.SEEK_END)
                    data = data if file.read(1) == b"\n" else b"\n" + data
                file.write(data)


@contextmanager
def stopping_if_unwritable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StopRun(
            f"{path}: cannot be written ({error.strerror}). "
            "Fix that, then run again with --memeval-resume."
        ) from None


def _read(path: Path) -> Iterator[_Line]:
    try:
        texts = path.read_bytes().split(b"\n") if path.exists() else []
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the file.") from None
    for text in texts:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if json.loads(text)["version"] > JOURNAL_VERSION:
                raise InputError(f"{path} is from a newer pytest-memeval. Upgrade to resume it.")
        with suppress(ValidationError):
            yield _Line.model_validate_json(text)


def _after(history: str, exchange: Exchange) -> str:
    first, revised = exchange.initial, exchange.revised
    return _digest([history, first.answer, first.verdict.feedback, revised and revised.answer])


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
