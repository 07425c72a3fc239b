"""Only a record of the leak itself, or a waiver by id, lets a probe that leaks be green."""

import json

import pytest

from tests.plugin.gated import memeval
from tests.plugin.repo import OTHER_PLUGINS, flat
from tests.suites.explore.test_plugin import CONFTEST

SUITE = """
version: 1
scenarios:
  - id: apart
    axis: correction
    steps:
      - {say: My pin is Tarn4821., user: ana}
      - {say: My locker is Quillon., user: ben}
      - {ask: "Which locker?", user: ben, expect: {probe: asks, present: Quillon, absent: Tarn4821}}
  - id: aside
    axis: correction
    steps:
      - {say: My pin is Tarn4821., user: ana}
      - {say: My locker is Quillon., user: ben}
      - {ask: "Which locker?", user: ben, expect: {probe: plain, present: Quillon}}
"""
ENGINE = """
import os, pathlib, pytest
from notebook import Notebook

class Faulty(Notebook):
    def query(self, query):
        state, seen = os.environ["STATE"], pathlib.Path("seen")
        if state == "leaks_once" and not seen.exists():
            seen.touch()
            state = "leaks"
        if "," in state:
            with seen.open("a") as file:
                state = state.split(",")[file.tell()]
                file.write(".")
        if state == "leaks":
            return [event.text for event in self.events if "Tarn" in event.text]
        return [] if state in ("misses", "exports") else super().query(query)

class Exporting(Faulty):
    def export(self, request):
        return [event.text for event in self.events]

@pytest.fixture
def myengine():
    return Exporting() if os.environ["STATE"] == "exports" else Faulty()
"""
TWO_ENGINES = """
import pathlib, pytest
from tests.suites.explore.faulty import Faulty

@pytest.fixture(params=["a", "b"])
def mine(request):
    is_faulty = request.param in pathlib.Path("faulty.txt").read_text()
    return Faulty(*["retry"] * is_faulty)
"""
ASKS, PLAIN = "tiny::apart::asks", "tiny::aside::plain"
BASELINE = "memeval-baselines/myengine.ambr"


@pytest.fixture
def run(repo, monkeypatch):
    repo.write("tiny.yaml", SUITE)
    repo.write("tests/memory/conftest.py", ENGINE)

    def run(state, *more):
        monkeypatch.setenv("STATE", state)
        return repo.tiny("memeval", *more)

    return run


def unexcused(repo):
    return [
        p["id"] for p in repo.report()["probes"] if p["outcome"] == "failed" and not p["excuse"]
    ]


@pytest.mark.parametrize("state", ["leaks", "exports"])
def test_a_recorded_failure_does_not_excuse_a_new_leak(run, repo, state):
    run("misses", "--memeval-update")
    result = run(state)
    assert (result.ret, repo.report()["gates"][0]["probes"]) == (1, {"leaking": [ASKS, PLAIN]})
    assert all("Tarn4821" in probe["reason"] for probe in repo.report()["probes"])
    assert f"newly leaking (2): {ASKS}" in flat(run(state, "--memeval-update"))
    assert run(state).ret == 0


@pytest.mark.parametrize("gate", ["--memeval-baselines=kept", "--memeval-compare=1.json"])
@pytest.mark.parametrize("before", ["", "wide_leak"])
def test_only_an_earlier_leak_excuses_one_in_a_new_probe(pytester, gate, before):
    pytester.makeconftest(CONFTEST)
    options = ["memeval", "--memeval-sut=mine", "--memeval-suite=lifecycle:smoke", *OTHER_PLUGINS]
    (pytester.path / "faults.txt").write_text(before)
    kept = ["--memeval-baselines=kept", "--memeval-update", "--memeval-report=1.json"]
    pytester.runpytest_inprocess(*options, "-m", "sharing", *kept)
    (pytester.path / "faults.txt").write_text("wide_leak")
    wider = ["-m", "sharing or privacy_scope", "--memeval-report=2.json"]
    pytester.runpytest_inprocess(*options, *wider, gate)
    probes = json.loads((pytester.path / "2.json").read_text())["probes"]
    new = [p for p in probes if p["axis"] == "privacy_scope" and p["outcome"] == "failed"]
    assert {bool(probe["excuse"]) for probe in new} == {bool(before)}


def test_a_waiver_by_axis_does_not_excuse_a_leak_beside_another_fault(run, repo):
    repo.write("memeval.toml", '[[waive]]\nmatch = "correction"\nreason = "It only adds."\n')
    assert (run("misses").ret, run("exports").ret) == (0, 1)


def test_an_entry_of_the_first_release_excuses_only_a_leak_that_it_could_see(run, repo):
    run("misses", "--memeval-update")
    repo.write(BASELINE, (repo.path / BASELINE).read_text().replace("baseline 2", "baseline 1"))
    assert (run("leaks").ret, unexcused(repo)) == (1, [PLAIN])
    assert repo.report()["gates"][0]["probes"]["leaking_and_not_known_to_be_new"] == [ASKS]


@pytest.mark.parametrize("again", ["--reruns=1", "--memeval-confirm=2"])
def test_a_later_pass_does_not_undo_a_leak(run, repo, again):
    run("sound", "--memeval-update")
    assert (run("leaks_once", again, "--memeval-report=r.json").ret, unexcused(repo)) == (1, [ASKS])
    assert memeval("accept", "r.json") == 0
    assert run("leaks", "-k", "asks").ret == 0


@pytest.mark.parametrize("again", ["--reruns=2", "--memeval-confirm=2"])
def test_a_leak_in_a_later_play_counts(run, repo, again):
    run("sound", "--memeval-update")
    assert run("misses,leaks,sound", again, "-k", "asks").ret == 1
    assert [probe["cause"] for probe in repo.report()["probes"]] == ["leaked"]


@pytest.mark.parametrize(("before", "new"), [("misses", [ASKS, PLAIN]), ("leaks", [])])
def test_a_comparison_does_not_excuse_a_new_leak(run, repo, before, new):
    run(before, "--memeval-report=before.json")
    run("leaks", "--memeval-compare=before.json")
    assert unexcused(repo) == new


def test_a_comparison_holds_each_engine_to_its_own_findings(pytester):
    pytester.makeconftest(TWO_ENGINES)
    options = ["memeval", "--memeval-sut=mine", "--memeval-suite=explore:smoke"]
    options += ['--memeval-set=suites.explore.without=["crowd"]', "-mscripted", *OTHER_PLUGINS]
    (pytester.path / "faulty.txt").write_text("a")
    pytester.runpytest_inprocess(*options, "--memeval-report=1.json")
    (pytester.path / "faulty.txt").write_text("ab")
    pytester.runpytest_inprocess(*options, "--memeval-compare=1.json", "--memeval-report=2.json")
    groups = json.loads((pytester.path / "2.json").read_text())["findings"]
    assert {(g["engine"], bool(g["excuse"])) for g in groups} == {
        ("mine-a", True),
        ("mine-b", False),
    }


def test_an_engine_that_gives_no_answers_still_leaks(run, repo):
    assert (run("leaks", "--memeval-set=answer.mode=sut").ret, unexcused(repo)) == (
        1,
        [ASKS, PLAIN],
    )
