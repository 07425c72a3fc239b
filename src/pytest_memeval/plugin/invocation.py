"""What a report keeps of the command line, so that its probes can be played again."""

import os
from pathlib import Path

import pytest

from pytest_memeval.files import write_atomic
from pytest_memeval.plugin.arguments import may_hold_secret, shaping_options
from pytest_memeval.redact import redact
from pytest_memeval.report.envelope.report import RunInfo
from pytest_memeval.report.envelope.scrub import scrub

OPTIONS_FILE = "options.txt"


def record_invocation(run: RunInfo, config: pytest.Config, root: Path, folder: Path) -> None:
    """Options that are not to be published stay in the run's `folder`, for pytest's @FILE."""
    start = config.invocation_params.dir
    options = [redact(option) for option in shaping_options(config)]
    local = [o for o in options if scrub(o, root) != o or may_hold_secret(o)]
    run.options = [option for option in options if option not in local]
    if local:
        write_atomic(folder / OPTIONS_FILE, "".join(f"{option}\n" for option in local))
        run.options.append(f"@{os.path.relpath(folder / OPTIONS_FILE, start)}")
    run.folder = start.relative_to(root).as_posix() if start.is_relative_to(root) else "."
