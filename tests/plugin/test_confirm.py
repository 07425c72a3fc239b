"""--memeval-confirm, with an engine that forgets its dentist in the plays that FAILS names."""

import pytest

from tests.plugin.repo import flat

FIXTURE = """
import os
import pytest
from notebook import Notebook

class Moody(Notebook):
    plays = 0

    def query(self, query):
        if "dentist" not in query.text:
            return super().query(query)
        self.plays += 1
        return [] if str(self.plays) in os.environ["FAILS"] else super().query(query)

@pytest.fixture(scope="session")
def myengine():
    return Moody()
"""
PROBE = "tiny::dentist::dentist"


@pytest.fixture
def play(repo, monkeypatch):
    repo.write("tests/memory/conftest.py", FIXTURE)

    def play(fails, *arguments):
        monkeypatch.setenv("FAILS", fails)
        result = repo.tiny("memeval", "--memeval-confirm=4", *arguments)
        return result, repo.plays()["My dentist is Quillon."]

    return play


def entry(repo):
    lines = (repo.path / "memeval-baselines/myengine.ambr").read_text().splitlines()
    words = lines[lines.index(f"# name: {PROBE}") + 1].split()
    return words[0], words[-1] == "varies)"


def test_a_regression_counts_only_if_it_shows_every_time(repo, play):
    play("", "--memeval-update")
    result, plays = play("1234")
    assert (result.ret, plays, repo.plays().total()) == (0, 5, 7)
    assert f"{PROBE} (failed 4 of 5 plays)" in flat(result)
    report = repo.report()
    assert (report["flaky"][0]["rate"], report["gates"][0]["probes"]) == (0.8, {"flaky": [PROBE]})
    assert repo.outcomes()[PROBE] == "failed"
    assert [row["pass_rate"] for row in report["axes"] if row["axis"] == "decay"] == [0.5]
    assert play("1")[1] == 2

    result, plays = play("12345")
    assert (result.ret, plays) == (1, 5)
    assert repo.report()["gates"][0]["probes"] == {"regressed": [PROBE]}


@pytest.mark.parametrize(
    ("fails", "plays", "recorded"),
    [
        ("", 1, ("passed", False)),
        ("1", 3, ("passed", True)),
        ("1235", 5, ("failed", True)),
        ("12345", 5, ("failed", False)),
    ],
)
def test_an_update_confirms_failures_and_records_what_varies(repo, play, fails, plays, recorded):
    assert play(fails, "--memeval-update")[1] == plays
    assert entry(repo) == recorded


def test_a_probe_that_varies_is_still_gated_and_stays_marked(repo, play):
    play("1", "--memeval-update")
    assert play("12345")[0].ret == 1
    play("", "--memeval-update")
    assert entry(repo) == ("passed", True)


def test_a_lucky_pass_is_neither_reported_nor_recorded(repo, play):
    play("12345", "--memeval-update")
    assert play("2")[1] == 2
    assert repo.report()["gates"][0]["probes"] == {"flaky": [PROBE]}
    play("2345", "--memeval-update")
    assert entry(repo) == ("failed", True)


def test_without_a_baseline_nothing_is_played_again(repo, play):
    result, plays = play("1")
    assert (result.ret, plays) == (1, 1)
