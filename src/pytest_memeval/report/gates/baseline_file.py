"""The baseline file: a syrupy snapshot with one entry per probe."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pytest_memeval.cases.result import Result
from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text, write_atomic
from pytest_memeval.report.envelope.differences import differences
from pytest_memeval.report.envelope.scrub import scrub_data

BASELINE_VERSION = 2
MOST_BYTES = 200_000_000

_FORMAT = "(format)"
_SETTINGS = "(settings) "
_ENTRY = re.compile(
    r"(passed|failed|undecided|unsupported) "
    r"\(case ([^\s,]*)(?:, version (\d))?(, varies)?(, leaks)?\)"
)
_REMEDY = "Correct it, or delete the file and record it again with --memeval-update."


class Entry(NamedTuple):
    outcome: str
    case_hash: str
    # The version of the format in which it was first written, and so of the rules that judged it.
    version: int = BASELINE_VERSION
    # Whether it has been seen both to pass and to fail.
    varies: bool = False
    # Whether it failed by a leak. Version 1 did not say.
    leaks: bool = False


@dataclass
class Baseline:
    # Suite name -> the settings that its entries were recorded with.
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)

    def of_suite(self, suite: str) -> dict[str, Entry]:
        return {name: e for name, e in self.entries.items() if name.startswith(f"{suite}::")}

    def differences(self, suite: str, settings: Mapping[str, Any], root: Path) -> list[str]:
        """How `settings` differ from those that `suite` was recorded with, if it was."""
        if suite not in self.settings:
            return []
        # A report has them without this machine's paths.
        return differences(scrub_data(self.settings[suite], root), scrub_data(settings, root))


def baseline_path(folder: Path, engine: str) -> Path:
    return folder / f"{engine}.ambr"


def shown_path(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name


def entry_name(result: Result) -> str:
    return result.id if result.run == 1 else f"{result.id} (run {result.run})"


def probe_of(name: str) -> str:
    """The id of an entry's probe."""
    return re.sub(r" \(run \d+\)$", "", name)


def read_baseline(path: Path) -> Baseline:
    """An empty baseline if there is no such file."""
    if not os.path.lexists(path):
        return Baseline()
    snapshots = _snapshots(path)
    line, text = snapshots.pop(_FORMAT, (1, ""))
    version = re.fullmatch(r"pytest-memeval baseline (\d{1,6})", text)
    if version is None:
        raise InputError(f"{path}:{line}: not a pytest-memeval baseline. {_REMEDY}")
    if int(version[1]) > BASELINE_VERSION:
        raise InputError(f"{path} was written by a newer pytest-memeval. Upgrade to read it.")
    baseline = Baseline()
    for name, (line, text) in snapshots.items():
        if name.startswith(_SETTINGS):
            baseline.settings[name.removeprefix(_SETTINGS)] = _settings(text, f"{path}:{line}")
        elif entry := _ENTRY.fullmatch(text):
            baseline.entries[name] = Entry(
                entry[1], entry[2], int(entry[3] or version[1]), bool(entry[4]), bool(entry[5])
            )
        else:
            raise InputError(
                f"{path}:{line}: the entry is not passed, failed or unsupported, "
                f"followed by (case HASH). {_REMEDY}"
            )
    if lost := {name.partition("::")[0] for name in baseline.entries} - baseline.settings.keys():
        raise InputError(f"{path}: the entry `{_SETTINGS}{min(lost)}` is missing. {_REMEDY}")
    return baseline


def write_baseline(baseline: Baseline, path: Path) -> None:
    from syrupy.data import Snapshot, SnapshotCollection
    from syrupy.extensions.amber import AmberSnapshotExtension

    texts = {_FORMAT: f"pytest-memeval baseline {BASELINE_VERSION}"}
    for suite, settings in baseline.settings.items():
        lines = (f"{key}: {json.dumps(value, sort_keys=True)}" for key, value in settings.items())
        texts[_SETTINGS + suite] = "\n".join(lines)
    for name, entry in baseline.entries.items():
        older = f", version {entry.version}" if entry.version < BASELINE_VERSION else ""
        notes = older + ", varies" * entry.varies + ", leaks" * entry.leaks
        texts[name] = f"{entry.outcome} (case {entry.case_hash}{notes})"
    # syrupy merges into the file that is there, and not every version writes atomically.
    with TemporaryDirectory() as scratch:
        collection = SnapshotCollection(location=str(Path(scratch, path.name)))
        for name, text in texts.items():
            collection.add(Snapshot(name=name, data=text))
        AmberSnapshotExtension.write_snapshot_collection(snapshot_collection=collection)
        write_atomic(path, Path(collection.location).read_bytes().decode())


def _snapshots(path: Path) -> dict[str, tuple[int, str]]:
    """Name -> (line, text). syrupy's reader skips a damaged entry, which would open the gate."""
    snapshots: dict[str, tuple[int, str]] = {}
    name, start, lines = None, 0, list[str]()
    for number, line in enumerate(read_text(path, limit=MOST_BYTES).split("\n"), 1):
        line = line.rstrip()
        if line.startswith("# name: ") and name is None:
            name, start, lines = line.removeprefix("# name: "), number, []
            if name in snapshots:
                raise InputError(f"{path}:{number}: this entry is there twice. {_REMEDY}")
        elif line == "# ---" and name is not None:
            snapshots[name], name = (start, "\n".join(lines)), None
        elif line[:1].isspace() and name is not None:
            lines.append(line.strip())
        elif line and not line.startswith("# serializer version"):
            problem = "a merge conflict" if line.startswith("<<<<") else "not part of an entry"
            raise InputError(f"{path}:{number}: this line is {problem}. {_REMEDY}")
    if name is not None:
        raise InputError(f"{path}:{start}: the file ends inside this entry. {_REMEDY}")
    return snapshots


def _settings(text: str, where: str) -> dict[str, Any]:
    try:
        pairs = (line.partition(": ") for line in text.split("\n"))
        return {key: json.loads(value) for key, _, value in pairs}
    except (ValueError, RecursionError):
        raise InputError(f"{where}: these settings cannot be read. {_REMEDY}") from None
