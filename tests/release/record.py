"""Stores what a release writes: `python -m tests.release.record FOLDER`.

Run it once for a release, with that release installed. FOLDER has the `project` to run in.
"""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.release import runs


@contextmanager
def after(release, arguments, **variables):
    """The project's folder, after a run in it."""
    with TemporaryDirectory() as scratch:
        project = shutil.copytree(release / "project", Path(scratch, "project"))
        variables["MEMEVAL_CACHE_DIR"] = str(project / "cache")
        command = [sys.executable, "-m", "pytest", "-q", *runs.OTHER_PLUGINS, *arguments]
        subprocess.run(command, cwd=project, env=os.environ | variables)
        yield project


def record(release):
    for name, arguments in runs.BASELINES.items():
        with after(release, [*arguments, "--snapshot-update"]) as project:
            shutil.copytree(project / "memeval-baselines", release / "baselines" / name)
    for name, arguments in runs.FINISHED.items():
        with after(release, arguments) as project:
            shutil.make_archive(release / "finished" / name, "xztar", project, ".memeval")
    for name, (arguments, query) in runs.INTERRUPTED.items():
        with after(release, arguments, STOP_AT=str(query)) as project:
            shutil.make_archive(release / "interrupted" / name, "xztar", project, ".memeval")
    for name, arguments in runs.CACHED.items():
        with runs.models(), after(release, arguments) as project:
            shutil.copytree(project / "cache", release / "caches" / name)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
