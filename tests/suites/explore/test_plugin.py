"""The explorer as a user runs it: findings, saved scenarios, baselines and waivers."""

import json

import pytest

from pytest_memeval.cli.main import main

CONFTEST = """
import pytest
from tests.suites.explore.faulty import Faulty

@pytest.fixture
def mine():
    return Faulty(*open("faults.txt").read().split())
"""
RETRY = "stale_value.replaced.retry"


@pytest.fixture
def explore(pytester):
    pytester.makeconftest(CONFTEST)
    pytester.makeini("[pytest]")

    def run(faults, *options, settings=""):
        (pytester.path / "faults.txt").write_text(faults)
        without = 'suites.explore.without = ["crowd"]\n'
        (pytester.path / "memeval.toml").write_text(without + settings)
        chosen = ["--memeval-sut=mine", "--memeval-suite=explore:smoke", "--memeval-report=r.json"]
        result = pytester.runpytest_inprocess("memeval", *chosen, *options)
        path = pytester.path / "r.json"
        result.report = json.loads(path.read_text("utf-8")) if path.exists() else {}
        found = result.report.get("findings", [])
        result.new = [group["name"] for group in found if not group["excuse"]]
        return result

    return run


def test_a_finding_is_told_once_and_saved_as_a_scenario(explore, pytester):
    result = explore("retry", "-m", "scripted")
    [group] = result.report["findings"]
    assert (result.ret, group["name"]) == (1, RETRY)
    assert result.parseoutcomes()["failed"] == group["count"] > 1
    assert [step["action"] for step in group["story"]] == ["write", "write", "retry", "ask"]
    assert result.stdout.str().count("(replaces ") == 1
    result.stdout.fnmatch_lines([f"*saved: {group['file']}"])
    for sut, outcome in (("mine", "failed"), ("reference", "passed")):
        again = pytester.runpytest_inprocess(group["file"], f"--memeval-sut={sut}")
        again.assert_outcomes(**{outcome: 1})


def test_a_baseline_knows_a_finding_under_any_seed_and_no_other(explore, pytester):
    assert explore("retry", "--memeval-update").ret == 0
    other_seed = explore("retry", "--memeval-seed=5")
    assert other_seed.ret == 0
    assert other_seed.parseoutcomes()["xfailed"]
    worse = explore("retry restart")
    assert worse.ret == 1
    assert "missing.expiry.restart" in worse.new
    assert all("restart" in name for name in worse.new)
    baseline = pytester.path / "memeval-baselines/mine.ambr"
    assert main(["accept", "r.json"]) == 0
    assert worse.new[0] in baseline.read_text()
    assert explore("restart", "--memeval-update").ret == 0
    assert RETRY not in baseline.read_text()
    assert explore("retry restart", "-m", "scripted").new == [RETRY]


def test_a_waiver_excuses_one_finding_and_a_leak_only_by_its_name(explore):
    waiver = f'[[waive]]\nmatch = ["{RETRY}", "leaked.*"]\nreason = "Known."\n'
    assert explore("retry", "--memeval-seed=3", "-m", "scripted", settings=waiver).ret == 0
    leaking = explore("retry leak", settings=waiver)
    assert leaking.ret == 1
    assert "leaked.scopes" in leaking.new
    assert RETRY not in leaking.new


def test_an_operation_can_be_switched_off(explore):
    assert explore("retry", "--memeval-set=suites.explore.without=retry,crowd").ret == 0
    misspelt = explore("", "--memeval-set=suites.explore.without=retyr")
    misspelt.stderr.fnmatch_lines(["*unknown value 'retyr'. Did you mean 'retry'*"])


def test_a_stopped_run_resumes_and_finds_what_a_whole_one_does(explore):
    explore("retry", "-x").stdout.fnmatch_lines(["*1 failed*"])
    resumed = explore("retry", "--memeval-resume")
    resumed.stdout.fnmatch_lines(["memeval: resuming *"])
    one, whole = (run.report["findings"][0] | {"file": 0} for run in (resumed, explore("retry")))
    assert one == whole


@pytest.mark.slow
def test_workers_find_the_same(explore):
    both = [explore("retry restart", *options).report for options in ([], ["-n2"])]
    alone, shared = ([group | {"file": 0} for group in report["findings"]] for report in both)
    assert alone == shared != []
