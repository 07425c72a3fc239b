"""Only the public surface is used here, and nothing under a release's folder is ever edited."""

import json
import shutil

import pytest

from tests.release.runs import OTHER_PLUGINS, RELEASE

collect_ignore_glob = ["[0-9]*"]


class Project:
    """A user's repository, as the release left it."""

    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path

    def copy(self, folder, to="."):
        shutil.copytree(RELEASE / folder, self.path / to, dirs_exist_ok=True)

    def restore(self, name):
        """Unpacks a run's folder. Gives the path of its report, and the report."""
        shutil.unpack_archive(RELEASE / f"{name}.tar.xz", self.path)
        [path] = self.path.glob(".memeval/*/report.json")
        return path, json.loads(path.read_bytes())

    def run(self, *arguments):
        """Gives pytest's result, and the report if there is one."""
        report = self.path / "now.json"
        for path in (report, self.path / "queries.log"):
            path.unlink(missing_ok=True)
        result = self.pytester.runpytest_inprocess(
            *OTHER_PLUGINS, "--memeval-report=now.json", *arguments, no_reraise_ctrlc=True
        )
        return result, json.loads(report.read_bytes()) if report.exists() else None

    def queries(self):
        log = self.path / "queries.log"
        return log.read_text("utf-8").splitlines() if log.exists() else []


@pytest.fixture
def empty(pytester, monkeypatch):
    for name in ("CI", "FAULT", "STOP_AT", "SEED"):
        monkeypatch.delenv(name, raising=False)
    return Project(pytester)


@pytest.fixture
def project(empty):
    empty.copy("project")
    return empty
