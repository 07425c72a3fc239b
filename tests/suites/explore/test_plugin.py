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
    waiver = f'[[waive]]\nmatch = ["{RETRY}", "leaked.*", "leaked"]\nreason = "Known."\n'
    assert explore("retry", "--memeval-seed=3", "-m", "scripted", settings=waiver).ret == 0
    leaking = explore("retry leak", settings=waiver)
    assert leaking.ret == 1
    assert "leaked.same_user.scopes" in leaking.new
    assert RETRY not in leaking.new


@pytest.mark.parametrize("limit", ["until = 2020-01-01", 'engine = "other"'])
def test_a_waiver_that_is_not_in_force_leaves_the_others_alone(explore, limit):
    waivers = [f'match = ["stale_value"]\n{limit}', f'match = ["{RETRY}"]']
    settings = "".join(f'[[waive]]\n{one}\nreason = "Known."\n' for one in waivers)
    assert explore("retry", "-m", "scripted", settings=settings).ret == 0


@pytest.mark.parametrize(
    ("known", "fault", "name"),
    [("leak", "wide_leak", "leaked.scopes"), ("week", "lines", "missing.tokenizer")],
)
def test_a_known_finding_does_not_hide_another_of_its_cause(explore, known, fault, name):
    assert explore(known, "--memeval-update").ret == 0
    worse = explore(f"{known} {fault}")
    assert worse.ret == 1
    assert name in worse.new


def test_a_mended_leak_excuses_no_other(explore):
    assert explore("wide_leak", "--memeval-update").ret == 0
    other = explore("restart_leak")
    assert other.ret == 1
    assert "leaked.restart.scopes" in other.report["gates"][0]["probes"]["new_findings"]


def test_half_an_emoji_in_a_scenario_is_reported(explore, pytester):
    steps = '[{write: "\\uD83D My vet is Ondry."}, {ask: Who is my vet, expect: {present: Ondry}}]'
    pytester.makefile(".memeval.yaml", half=f"id: half\nsteps: {steps}")
    (pytester.path / "faults.txt").write_text("half_emoji")
    for sut, outcome in (("mine", "failed"), ("reference", "passed")):
        result = pytester.runpytest_inprocess("half.memeval.yaml", f"--memeval-sut={sut}")
        result.assert_outcomes(**{outcome: 1})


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
