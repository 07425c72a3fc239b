"""Finding the folder that holds a project's settings and baselines."""

import os
from collections.abc import Iterable
from pathlib import Path

from pytest_memeval.settings.model import BASELINES
from pytest_memeval.settings.toml import read_toml, tool_table

_OURS = ("memeval.toml", BASELINES)
# A search ends at the top of a project, whether or not that has any files of ours.
_TOPS = ("pyproject.toml", ".git")


def find_project(starts: Iterable[Path]) -> Path | None:
    """The nearest folder with settings or baselines, from the first of `starts` that has one."""
    for start in starts:
        found = _nearest(start, (*_OURS, *_TOPS))
        if found and (_has(found, _OURS) or _has_tool_table(found)):
            return found
    return None


def _nearest(start: Path, marks: Iterable[str | Path]) -> Path | None:
    return next((folder for folder in (start, *start.parents) if _has(folder, marks)), None)


def _has(folder: Path, marks: Iterable[str | Path]) -> bool:
    return any(os.path.lexists(folder / mark) for mark in marks)


def _has_tool_table(folder: Path) -> bool:
    path = folder / "pyproject.toml"
    return path.is_file() and tool_table(read_toml(path)) is not None
