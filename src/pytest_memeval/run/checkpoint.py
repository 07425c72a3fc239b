"""A run's own folder, and the checkpoint in it: a header line, then one line per played case."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pytest_memeval.cases.result import CaseResult
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.files import RUNS_FOLDER, runs_folder, write_atomic
from pytest_memeval.report.envelope.differences import differences
from pytest_memeval.run.plan import Plan
from pytest_memeval.version import __version__

CHECKPOINT_VERSION = 2

_CHECKPOINT = "checkpoint.jsonl"
_FINISHED = "finished"


class Checkpoint:
    """Holds a lock on its folder while it is open, so that no other run resumes it meanwhile."""

    def __init__(self, folder: Path) -> None:
        from filelock import FileLock

        self.folder = folder
        self._lock = FileLock(folder / "lock")
        self._lock.acquire(timeout=0)

    @classmethod
    def create(cls, plan: Plan, selection: Mapping[str, str] | None = None) -> "Checkpoint":
        runs = plan.root / RUNS_FOLDER
        folder = runs / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{os.urandom(2).hex()}"
        header = {
            "checkpoint_version": CHECKPOINT_VERSION,
            "plugin_version": __version__,
            "identity": plan.resume_identity(),
            "settings": plan.settings.for_checkpoint(),
            "samples": plan.samples,
            "selection": selection or {},
        }
        try:
            runs_folder(plan.root)
            folder.mkdir()
            checkpoint = cls(folder)
            write_atomic(folder / _CHECKPOINT, json.dumps(header) + "\n")
        except OSError as error:
            raise InputError(
                f"{runs}: cannot be written ({error.strerror}). Runs keep their checkpoints there."
            ) from None
        return checkpoint

    @classmethod
    def resume(cls, plan: Plan, selection: Mapping[str, str]) -> "Checkpoint | None":
        """The last run with the same settings, unless it finished or there is nothing to resume."""
        wanted = plan.resume_identity()
        other: tuple[Path, list[str]] | None = None
        for path in sorted((plan.root / RUNS_FOLDER).glob(f"*/{_CHECKPOINT}"), reverse=True):
            finished = is_finished(path.parent)
            try:
                header = read_header(path.parent)
                changed = differences(plan.in_todays_terms(header["identity"]), wanted)
            except InputError:
                if finished:
                    continue
                raise
            if changed:
                other = other or (None if finished else (path.parent, changed))
            elif finished:
                # It has overtaken any older run, unless it played only some other part.
                if header.get("selection", {}) in ({}, selection):
                    return None
            else:
                # Another run holds its lock.
                with suppress(TimeoutError):
                    return cls(path.parent)
        if other is None:
            return None
        raise InputError(
            f"Cannot resume {other[0]}, which has other settings: {'; '.join(other[1][:4])}. "
            "Use its settings, or leave out --memeval-resume to start afresh."
        )

    def append(self, case_json: str | Iterable[bytes]) -> None:
        """One line, which may come in pieces."""
        path = self.folder / _CHECKPOINT
        try:
            with path.open("r+b") as file:
                # A line that was cut short, by a kill or a full disk, must not swallow this one.
                file.seek(-1, os.SEEK_END)
                gap = b"" if file.read(1) == b"\n" else b"\n"
                pieces = [case_json.encode()] if isinstance(case_json, str) else case_json
                file.writelines(chain([gap], pieces, [b"\n"]))
        except OSError as error:
            raise StopRun(f"{path}: cannot be written ({error.strerror}).") from None

    def close(self, *, finished: bool, discard: bool = False) -> None:
        """`discard` removes the folder, for a run that played nothing."""
        if finished:
            with suppress(OSError):
                (self.folder / _FINISHED).touch()
        self._lock.release()
        if discard:
            shutil.rmtree(self.folder, ignore_errors=True)


def is_finished(folder: Path) -> bool:
    return (folder / _FINISHED).exists()


def read_header(folder: Path) -> Mapping[str, Any]:
    path = folder / _CHECKPOINT
    try:
        with path.open("rb") as file:
            header: Mapping[str, Any] = json.loads(file.readline())
        newer = header["checkpoint_version"] > CHECKPOINT_VERSION
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}). Give a run's folder under {RUNS_FOLDER}/."
        ) from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}:1: not the start of a checkpoint. Remove {folder}.") from None
    if newer:
        raise InputError(f"{path} was written by a newer pytest-memeval. Upgrade to read it.")
    return header


def read_cases(folder: Path) -> Iterator[CaseResult]:
    """Each play in order, with its recording. A line that was cut short is left out."""
    read_header(folder)
    with (folder / _CHECKPOINT).open("rb") as file:
        file.readline()
        for line in file:
            try:
                case = CaseResult.model_validate_json(line)
            except ValidationError:
                continue
            yield case
