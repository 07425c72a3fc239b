"""`memeval prune`: remove the gateway's recordings that runs no longer use."""

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.models.gateway.prune import start_of_last, unused_since
from pytest_memeval.settings.load import load_settings, project_root
from pytest_memeval.text import plural


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--days", type=float, default=30, help="keep what was used in this many days (default: 30)"
    )
    which.add_argument(
        "--runs", type=int, metavar="N", help="keep only what the last N runs used; 1 is usual"
    )
    parser.add_argument("--folder", type=Path, help="default: the project's recordings")
    parser.add_argument("--dry-run", action="store_true", help="count, and remove nothing")


def run(arguments: Namespace) -> int:
    if not arguments.days >= 0 or (arguments.runs is not None and arguments.runs < 1):
        raise InputError("--days must be 0 or more, and --runs 1 or more.")
    folder = arguments.folder or _own_folder()
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of recordings. Name it with --folder.")
    runs, days = arguments.runs, arguments.days
    pruning = unused_since(
        start_of_last(runs, folder) if runs else time.time() - days * 86400, folder
    )
    files = [*pruning.unused, *pruning.orphans]
    size = sum(path.stat().st_size for path in files)
    for path in () if arguments.dry_run else files:
        path.unlink(missing_ok=True)
    print(
        f"{'Would remove' if arguments.dry_run else 'Removed'} "
        f"{plural(len(pruning.unused), 'recording')} ({size / 1e6:.1f} MB) from {folder}, "
        f"and {'keep' if arguments.dry_run else 'kept'} {pruning.kept:,}."
    )
    return 0


def _own_folder() -> Path:
    # As in a run that replays, no key is needed.
    return load_settings(project_root(Path.cwd()), {"replay": "only"}).gateway.recordings()
