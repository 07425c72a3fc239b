"""Finding a release's files."""

import re
from dataclasses import dataclass
from pathlib import Path

from pytest_memeval.errors import InputError

_DAY_FILE = re.compile(r"day[ _-]?(\d{1,5})(\.clean)?\.json", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True, slots=True)
class DayFiles:
    number: int
    segments: Path
    tasks: Path | None


# Participant -> their days, in order.
Release = dict[str, list[DayFiles]]


def find_releases(path: Path) -> list[Path]:
    """The release folders at `path`, which may also be the repository or its `data` folder."""
    if not path.exists():
        raise InputError(f"{path}: no such folder. Check --memeval-data.")
    for folders in ([path], _folders_in(path), _folders_in(path / "data")):
        if found := [folder for folder in folders if (folder / "segments").is_dir()]:
            return found
    raise InputError(
        f"{path}: not a StreamMemBench release. Give the folder that holds `segments` and "
        "`evidence_tasks`, such as data/streammembench_v1_en."
    )


def list_release(folder: Path) -> Release:
    segments, tasks = _day_files(folder / "segments"), _day_files(folder / "evidence_tasks")
    if not tasks:
        raise InputError(
            f"{folder / 'evidence_tasks'}: holds no PARTICIPANT/DAY1.clean.json. "
            "Get the whole release."
        )
    if orphans := sorted(tasks.keys() - segments.keys()):
        participant, number = orphans[0]
        raise InputError(
            f"{tasks[orphans[0]]}: its stream, segments/{participant}/DAY{number}.json, "
            "is missing. Get the whole release."
        )
    release: Release = {}
    for (participant, number), path in sorted(segments.items()):
        day = DayFiles(number=number, segments=path, tasks=tasks.get((participant, number)))
        release.setdefault(participant, []).append(day)
    return release


def _day_files(folder: Path) -> dict[tuple[str, int], Path]:
    candidates: dict[tuple[str, int], list[Path]] = {}
    for participant in _folders_in(folder):
        for path in _entries(participant):
            if name := _DAY_FILE.fullmatch(path.name):
                candidates.setdefault((participant.name, int(name[1])), []).append(path)
    return {key: _choose(paths) for key, paths in candidates.items()}


def _choose(paths: list[Path]) -> Path:
    chosen = [path for path in paths if ".clean." in path.name.lower()] or paths
    if len(chosen) > 1:
        raise InputError(f"{chosen[0]}: {chosen[1].name} is for the same day. Remove one.")
    return chosen[0]


def _folders_in(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.is_dir() and not path.name.startswith(".")]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}). Check the path.") from None
