"""The runs that a project has stored, and finding one by its id."""

import re
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.files import RUNS_FOLDER

# What a run's folder calls its report.
REPORT_NAME = "report.json"
LATEST = "latest"

# A run's folder is named for the time at which it began, so the names sort by age.
_WHOLE_ID = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f-]+")
_PART_OF_ID = re.compile(r"[0-9a-f-]{4,}")


def stored_runs(start: Path) -> list[Path]:
    """The folders, oldest first, of the nearest project at or above `start` that has any."""
    for folder in (start, *start.parents):
        runs = [run for run in (folder / RUNS_FOLDER).glob("*/") if _WHOLE_ID.fullmatch(run.name)]
        if runs:
            here = Path.cwd()
            return sorted(run.relative_to(here) if folder == here else run for run in runs)
    return []


def run_folder(given: Path) -> Path | None:
    """The run that `given` names: by its id, the start or end of that, or as the latest.

    None if it is a path. Settings reach us made absolute, so an id may have a folder before it.
    """
    name, start = given.name.lower(), given.absolute().parent
    bare = start == Path.cwd() or (start / RUNS_FOLDER).is_dir()
    if given.exists() or not bare or not (name == LATEST or _PART_OF_ID.fullmatch(name)):
        return None
    runs = stored_runs(start)
    if name == LATEST:
        if reported := [run for run in runs if (run / REPORT_NAME).exists()]:
            return reported[-1]
        raise InputError(
            f"No report was found under {RUNS_FOLDER}/. Run `pytest --memeval-sut=NAME` first, "
            "or give a report's path."
        )
    found = [run for run in runs if run.name.startswith(name) or run.name.endswith(name)]
    if len(found) == 1:
        return found[0]
    problem = f"{len(found):,} runs' ids begin or end so" if found else "no such file or run"
    raise InputError(f"{given.name}: {problem}. `memeval runs` lists the ids.")


def report_file(given: Path) -> Path:
    """A run's id or folder stands for the report in it."""
    folder = run_folder(given) or given
    if not folder.is_dir():
        return given
    if _WHOLE_ID.fullmatch(folder.name) and not (folder / REPORT_NAME).exists():
        raise InputError(
            f"The run {folder.name} has no report in its folder. If it was cut short, finish it "
            "with --memeval-resume. If it wrote the report elsewhere, give that path."
        )
    return folder / REPORT_NAME


def labels_for(paths: list[Path]) -> list[str]:
    """The shortest names that tell reports apart."""
    folders = [path.resolve().parent.name for path in paths]
    stems = [
        folder if path.name == REPORT_NAME and _WHOLE_ID.fullmatch(folder) else path.stem
        for path, folder in zip(paths, folders, strict=True)
    ]
    numbered = [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]
    return next(names for names in (stems, folders, numbered) if len(set(names)) == len(paths))
