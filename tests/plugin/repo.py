"""A scratch repository, as the author of a memory engine would have it."""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

PROJECT = Path(__file__).parent / "project"
OTHER_PLUGINS = ["-p", "no:randomly", "-p", "no:asyncio"]
# For a process that a test starts itself, which starts in half the time without these.
UNUSED_PLUGINS = ["anyio", "hypothesispytest", "pytest_cov"]
PYTEST = [sys.executable, "-m", "pytest", *OTHER_PLUGINS, *(f"-pno:{n}" for n in UNUSED_PLUGINS)]
TINY = ["--memeval-sut=myengine", "--memeval-suite=tiny"]

# What the engine makes of the suite `tiny`.
OUTCOMES = {
    "tiny::employer::finds-new": "passed",
    "tiny::employer::drops-old": "failed",
    "tiny::dentist::dentist": "passed",
    "tiny::dentist::locker": "passed",
    "tiny::unknown::abstains": "passed",
    "tiny::erased::gone": "unsupported",
}
# The first thing that each case tells the engine. The unsupported one is never played.
PLAYED_ONCE = {"I work at Brindle.": 1, "My dentist is Quillon.": 1, "My cat is called Pellam.": 1}

SUITE_HOOK = """
from pathlib import Path

def pytest_memeval_suites():
    return {"tiny": Path(__file__).parent / "tiny.yaml"}
"""

FIXTURE = """
import pytest
from notebook import Notebook

@pytest.fixture({arguments})
def myengine():
    return Notebook()
"""


class Repo:
    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path
        for name in ("tiny.yaml", "notebook.py"):
            shutil.copy(PROJECT / name, self.path)
        self.write("pytest.ini", "[pytest]\npythonpath = .\n")
        self.write("conftest.py", SUITE_HOOK)
        self.write("tests/test_own.py", "def test_one(): pass\ndef test_two(): pass\n")
        self.write_fixture()

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_fixture(self, arguments="", more=""):
        self.write("tests/memory/conftest.py", FIXTURE.format(arguments=arguments) + more)

    def run(self, *arguments, isolated=False):
        """Runs pytest. `isolated` gives it a process of its own."""
        (self.path / "plays.log").unlink(missing_ok=True)
        if isolated:
            return self.pytester.runpytest_subprocess(*OTHER_PLUGINS, *arguments, timeout=300)
        return self.pytester.runpytest_inprocess(*OTHER_PLUGINS, *arguments, no_reraise_ctrlc=True)

    def tiny(self, *arguments, **keywords):
        return self.run(*TINY, *arguments, **keywords)

    def plays(self):
        log = self.path / "plays.log"
        return Counter(log.read_text().splitlines() if log.exists() else [])

    def report(self):
        newest = max(self.path.glob(".memeval/*/report.json"), key=lambda p: p.stat().st_mtime_ns)
        return json.loads(newest.read_text())

    def outcomes(self):
        probes = [probe for probe in self.report()["probes"] if probe["arm"] == "sut"]
        assert len({probe["id"] for probe in probes}) == len(probes)
        return {probe["id"]: probe["outcome"] for probe in probes}


def output(result):
    return "\n".join([*result.outlines, *result.errlines])


def flat(result):
    """The output without its line breaks."""
    return " ".join(output(result).split())
