"""The options of the commands that call a model."""

import argparse
from pathlib import Path
from typing import Any

from pytest_memeval.files import RUNS_FOLDER
from pytest_memeval.settings.load import assign, load_settings
from pytest_memeval.settings.model import Settings


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="override a setting, such as judge.model.model=gpt-4o",
    )
    parser.add_argument(
        "--max-cost", metavar="DOLLARS", type=float, help="the limit on model calls (default: 50)"
    )


def settings_of(arguments: argparse.Namespace, **options: Any) -> tuple[Path, Settings]:
    """The project's root, which is the nearest folder with settings or runs, and its settings."""
    for assignment in arguments.set:
        assign(options, assignment)
    if arguments.max_cost is not None:
        options["max_cost"] = arguments.max_cost
    here = Path.cwd()
    marks = ("memeval.toml", "pyproject.toml", RUNS_FOLDER)
    roots = (f for f in (here, *here.parents) if any((f / mark).exists() for mark in marks))
    root = next(roots, here)
    return root, load_settings(root, options)
