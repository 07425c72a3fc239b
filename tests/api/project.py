import json
import os
from textwrap import dedent

import pytest

ENGINES = """
import pytest
from tests.api import engines

def fixture(name):
    return pytest.fixture(lambda: getattr(engines, name.title())(), name=name)

for name in "words newest leaky crowded broken picky forgetful spy".split():
    globals()[name] = fixture(name)
"""


class Project:
    """A user's project, with the engines of `tests.api.engines` as fixtures."""

    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path
        pytester.makeini("[pytest]\naddopts = --strict-markers")
        pytester.makeconftest(ENGINES)
        self.write("memeval.toml", 'suite = "lifecycle:smoke"')

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")

    def run(self, *arguments, apart=False):
        (self.path / "out.json").unlink(missing_ok=True)
        run = self.pytester.runpytest_subprocess if apart else self.pytester.runpytest_inprocess
        return run("-p", "no:randomly", "-p", "no:asyncio", "--memeval-report=out.json", *arguments)

    @property
    def report(self):
        return json.loads((self.path / "out.json").read_text())

    def outcomes(self):
        return {p["id"].rpartition("::")[2]: p["outcome"] for p in self.report["probes"]}


@pytest.fixture
def project(pytester, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "120")
    return Project(pytester)
