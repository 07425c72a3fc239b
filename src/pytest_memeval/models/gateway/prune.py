"""Removing the recordings that runs no longer use."""

from dataclasses import dataclass
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.models.gateway.recordings import ENDING, PROMPTS, RUNS, VERSION, read
from pytest_memeval.text import plural


@dataclass(frozen=True)
class Pruning:
    unused: list[Path]
    kept: int
    # Prompts that only the unused recordings refer to.
    orphans: list[Path]


def start_of_last(runs: int, folder: Path) -> float:
    starts = sorted(path.stat().st_mtime for path in (folder / RUNS).glob("*"))
    if len(starts) < runs:
        raise InputError(
            f"{folder}: {plural(len(starts), 'run')} used these recordings on this machine, so "
            "what is unused is not known. Run the suite first."
        )
    return starts[-runs]


def unused_since(time: float, folder: Path) -> Pruning:
    recordings = sorted((folder / VERSION).glob(f"??/*{ENDING}"))
    unused = [path for path in recordings if path.stat().st_mtime < time]
    kept = set(recordings).difference(unused)
    needed = {one.prompt for one in map(read, kept if unused else ()) if one}
    prompts = (folder / VERSION / PROMPTS).glob(f"*{ENDING}") if unused else ()
    orphans = [path for path in prompts if path.name not in needed and path.stat().st_mtime < time]
    return Pruning(unused, len(kept), orphans)
