"""Going green today, and red when something that worked breaks."""

import shlex
import subprocess

import pytest

from tests.plugin.repo import OUTCOMES, PYTEST, SUITE_HOOK, TINY, flat

USERS_SNAPSHOT = "def test_own(snapshot):\n    assert snapshot == 'mine'\n"


@pytest.fixture
def baseline(repo):
    return repo.path / "memeval-baselines/myengine.ambr"


def entries(baseline):
    blocks = [block.split("\n") for block in baseline.read_text().split("# name: ")[1:]]
    return {name: text.split()[0] for name, text, *_ in blocks if "::" in name}


def test_known_failures_become_xfail(repo, baseline):
    assert repo.tiny("--snapshot-update").ret == 0
    assert entries(baseline) == OUTCOMES
    result = repo.tiny()
    result.assert_outcomes(passed=6, xfailed=1, skipped=1)
    assert result.ret == 0
    assert repo.report()["verdict"]["passed"]


@pytest.mark.parametrize("fault", ["forgets", "declines"])
def test_a_probe_that_passed_and_no_longer_does_is_named(repo, monkeypatch, fault):
    repo.tiny("--snapshot-update")
    monkeypatch.setenv("FAULT", fault)
    result = repo.tiny()
    assert result.ret == 1
    assert not repo.report()["verdict"]["passed"]
    assert "tiny::dentist::dentist" in flat(result).partition("= memeval =")[2]


def test_a_newly_passing_probe_comes_with_the_command_that_locks_it_in(repo, baseline, monkeypatch):
    monkeypatch.setenv("FAULT", "forgets")
    repo.tiny("--snapshot-update")
    monkeypatch.delenv("FAULT")
    result = repo.tiny()
    assert result.ret == 0
    (gate,) = repo.report()["gates"]
    assert gate["probes"] == {"newly_passing": ["tiny::dentist::dentist"]}
    command = gate["advice"].partition("pytest ")[2]
    assert command in flat(result)
    repo.run(*shlex.split(command))
    assert entries(baseline) == OUTCOMES


def test_a_partial_update_keeps_the_other_entries(repo, baseline, monkeypatch):
    repo.tiny("--snapshot-update")
    monkeypatch.setenv("FAULT", "forgets")
    repo.tiny("--snapshot-update", "-k", "dentist")
    assert entries(baseline) == OUTCOMES | {"tiny::dentist::dentist": "failed"}


def test_an_error_is_never_recorded(repo, baseline, monkeypatch):
    repo.tiny("--snapshot-update")
    monkeypatch.setenv("FAULT", "raises")
    assert repo.tiny("--snapshot-update").ret == 1
    assert entries(baseline) == OUTCOMES


@pytest.mark.slow
def test_updates_with_workers_and_at_the_same_time(repo, baseline):
    command = [*PYTEST, *TINY, "--snapshot-update"]
    parts = [["-m", "correction", "-n2"], ["-m", "decay"], ["-m", "abstention or forgetting"]]
    runs = [subprocess.Popen([*command, *part], stdout=subprocess.DEVNULL) for part in parts]
    assert [run.wait(300) for run in runs] == [0, 0, 0]
    assert entries(baseline) == OUTCOMES
    assert len(list(repo.path.glob(".memeval/*/report.json"))) == 3
    repo.tiny("-n2").assert_outcomes(passed=6, xfailed=1, skipped=1)


def test_the_users_snapshot_runs_leave_the_baseline_alone(repo, baseline):
    repo.write("tests/test_snap.py", USERS_SNAPSHOT)
    repo.tiny("--snapshot-update")
    recorded = baseline.read_bytes()
    for arguments in (["--snapshot-update"], [], ["--snapshot-details"]):
        result = repo.run(*arguments)
        assert result.ret == 0
        assert "unused" not in flat(result)
    assert baseline.read_bytes() == recorded


@pytest.mark.parametrize(
    "selection", [["memeval"], ["-m", "memeval"], ["memeval::tiny::dentist"], ["-k", "tiny"], []]
)
@pytest.mark.parametrize("folder", [".", "tests", "tests/memory"])
def test_recording_the_baseline_leaves_the_users_snapshots_alone(repo, folder, selection):
    repo.write(f"{folder}/test_snap.py", USERS_SNAPSHOT)
    repo.run("--snapshot-update")
    theirs = repo.path / folder / "__snapshots__/test_snap.ambr"
    recorded = theirs.read_bytes()
    assert repo.tiny("--snapshot-update", *selection).ret == 0
    assert theirs.read_bytes() == recorded


def test_other_settings_are_refused_with_the_difference(repo, baseline):
    repo.tiny("--snapshot-update")
    recorded = baseline.read_bytes()
    for more in ([], ["--snapshot-update", "-m", "decay"]):
        result = repo.tiny("--memeval-top-k=1", *more)
        assert result.ret == pytest.ExitCode.USAGE_ERROR
        assert "top_k" in flat(result)
        assert baseline.read_bytes() == recorded
    assert repo.tiny("--memeval-top-k=1", "--snapshot-update").ret == 0
    assert repo.tiny("--memeval-top-k=1").ret == 0


def test_an_upgrade_that_changes_and_adds_cases_stays_green_but_the_rest_gates(repo, monkeypatch):
    suite = repo.write("site-packages/tiny.yaml", (repo.path / "tiny.yaml").read_text())
    repo.write("conftest.py", SUITE_HOOK.replace("tiny.yaml", "site-packages/tiny.yaml"))
    repo.tiny("--snapshot-update")
    text = suite.read_text().replace("My cat is called Pellam", "Pellam purrs")
    suite.write_text(text.replace("id: employer", "id: job"))
    assert repo.tiny().ret == 0
    assert repo.report()["gates"][0]["probes"] == {
        "changed": ["tiny::unknown::abstains"],
        "new": ["tiny::job::drops-old", "tiny::job::finds-new"],
    }
    monkeypatch.setenv("FAULT", "forgets")
    assert repo.tiny().ret == 1


def test_a_benchmark_question_that_regresses_fails_the_run(repo):
    repo.write_fixture(
        more="""
import os

@pytest.fixture
def fading(myengine, memeval_none):
    return memeval_none if os.path.exists("faded") else myengine
"""
    )
    arguments = ["memeval", "--memeval-sut=fading", "--memeval-suite=locomo:smoke"]
    repo.run(*arguments, "--snapshot-update")
    assert repo.run(*arguments).ret == 0
    repo.write("faded", "")
    assert repo.run(*arguments).ret == 1
    [gate] = repo.report()["gates"]
    lost = len(gate["probes"]["regressed"])
    assert f"and so accept {lost} regressions: pytest" in gate["advice"]


def test_a_merge_conflict_is_refused(repo, baseline):
    repo.tiny("--snapshot-update")
    baseline.write_text(
        baseline.read_text().replace("# name: tiny", "<<<<<<< HEAD\n# name: tiny", 1)
    )
    result = repo.tiny()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "merge conflict" in flat(result)


def test_a_baseline_that_gates_nothing_is_no_pass(repo):
    repo.tiny("-m", "decay", "--snapshot-update")
    unrecorded = repo.tiny("-m", "correction")
    assert (unrecorded.ret, "Nothing to measure" in flat(unrecorded)) == (1, True)
    misspelt = repo.tiny("--memeval-baselines=memeval-baseline")
    assert (misspelt.ret, "no such folder of baselines" in flat(misspelt)) == (4, True)
