"""What a person reads."""

import os
import pty
import subprocess
import sys

import pytest

from tests.plugin.repo import OTHER_PLUGINS, flat, output


def failure_text(result):
    lines = result.outlines
    start = next(place for place, line in enumerate(lines) if " FAILURES " in line)
    end = next(place for place, line in enumerate(lines) if line.startswith("Rerun"))
    return "\n".join(lines[start + 2 : end + 1])


def test_a_failure(repo, snapshot):
    assert failure_text(repo.tiny("-m", "correction")) == snapshot


def test_an_unsupported_probe_says_what_would_enable_it(repo):
    assert "forget" in flat(repo.tiny("-m", "forgetting", "-rs")).partition("SKIPPED")[2]


@pytest.mark.slow
def test_many_failures_stay_short(repo):
    result = repo.run("memeval", "--memeval-sut=none")
    assert result.parseoutcomes()["failed"] > 50
    assert len(result.outlines) < 170
    assert output(result).count("Rerun") == 5


def test_verbose_explains_every_failure(repo):
    result = repo.run("memeval", "--memeval-sut=none", "--memeval-suite=lifecycle:smoke", "-v")
    assert output(result).count("Rerun") == result.parseoutcomes()["failed"] > 5


def test_the_users_own_failures_are_never_hidden(repo):
    tests = "".join(f"def test_{n}(): assert 'own' == {n}\n" for n in range(20))
    repo.write("tests/test_broken.py", tests)
    result = repo.run("--memeval-sut=none", "--memeval-suite=lifecycle:smoke")
    assert output(result).count("FAILED tests/test_broken.py") == 20


@pytest.mark.slow
def test_the_scorecard_fits_80_columns(repo):
    result = repo.run("memeval", "--memeval-sut=myengine", "--memeval-against=bm25,none", "--tb=no")
    start = next(place for place, line in enumerate(result.outlines) if "= memeval =" in line)
    # A command stays on one line, so that it can be pasted.
    lines = [line for line in result.outlines[start + 1 : -1] if not line.startswith("  pytest ")]
    assert [line for line in lines if len(line) > 80] == []


def test_bm25_logs_nothing(repo):
    assert "Captured" not in output(
        repo.run("memeval", "--memeval-sut=bm25", "--memeval-suite=tiny")
    )


SLOW_ENGINE = """
import time

@pytest.fixture
def sluggish(myengine):
    ask = myengine.query
    myengine.query = lambda query: time.sleep(3) or ask(query)
    return myengine
"""


@pytest.mark.slow
@pytest.mark.parametrize("in_ci", [False, True])
def test_a_long_case_shows_progress_on_a_terminal_but_not_in_ci(repo, monkeypatch, in_ci):
    repo.write_fixture(more=SLOW_ENGINE)
    monkeypatch.setenv("TERM", "xterm")
    if in_ci:
        monkeypatch.setenv("CI", "true")
    ours, theirs = pty.openpty()
    arguments = ["memeval::tiny::employer", "--memeval-sut=sluggish", "--memeval-suite=tiny"]
    command = [sys.executable, "-m", "pytest", *OTHER_PLUGINS, *arguments]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, timeout=120)
    os.write(theirs, b"end")
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert ("sluggish employer: " in shown and " left" in shown) != in_ci


def test_one_line_tracebacks(repo):
    lines = repo.tiny("-m", "correction", "--tb=line").outlines
    assert not [line for line in lines if "lineno" in line]
    assert any(line.startswith("The old value") for line in lines)


def test_a_control_that_was_scored_on_other_probes_is_pointed_out(repo):
    assert "different probes: myengine 5, none 6" in flat(repo.tiny("--memeval-against=none"))
