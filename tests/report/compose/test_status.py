"""When a report is `final`."""

import subprocess
import sys
import zipfile

import pytest

from pytest_memeval.suites.lifecycle import loader
from tests.report.runs import report_of, results
from tests.report.scratch import conversations

FIVE = "--memeval-runs=5"


@pytest.fixture
def talks(scratch):
    scratch.add_suite("talks.jsonl", conversations(2, questions=2))
    return lambda *options, **keywords: scratch.pytest("talks", *options, **keywords)


def test_following_the_protocol_is_final_whatever_the_score(talks, installed, monkeypatch):
    monkeypatch.setenv("MISSES", "topic_0 topic_1")
    run = talks(FIVE, "--memeval-against=broken")
    assert (run.report["status"], run.report["status_reasons"]) == ("final", [])
    assert "status: final verdict" in run.text


@pytest.mark.parametrize(
    ("options", "environment", "reasons"),
    [
        ([], {}, ["single_run"]),
        (["--memeval-runs=4"], {}, ["few_runs"]),
        ([FIVE, "--memeval-sample=3"], {}, ["sampled"]),
        ([FIVE, "-k", "talk0"], {}, ["deselected"]),
        ([FIVE, "-k", "not run5"], {}, ["deselected"]),
        ([FIVE], {"RAISES": "topic_1"}, ["errored", "nothing_measured"]),
        ([FIVE], {"DECLINES": "topic_0 topic_1"}, ["nothing_measured"]),
        ([FIVE, "--memeval-top-k=12"], {}, ["top_k_bypass"]),
        # Each conversation has 12 turns.
        ([FIVE, "--memeval-top-k=11"], {}, []),
    ],
)
def test_each_departure_is_a_reason(talks, installed, monkeypatch, options, environment, reasons):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    run = talks(*options)
    found = run.report["status_reasons"]
    assert found[:1] == reasons[:1] and set(found) <= set(reasons)
    assert run.report["status"] == run.row("suites")["status"]
    assert run.report["status"] == ("preliminary" if reasons else "final")


def test_a_bypass_marks_the_figures_that_it_touches(talks):
    run = talks("--memeval-top-k=12")
    marked = {row["name"] for row in run.rows("metrics", slice={}) if row["bypassed"]}
    assert {"turn.recall@12", "pass_rate"} <= marked and "turn.recall@10" not in marked
    assert "top_k_bypass" in run.warnings and "turn.recall@12 (bypass)" in run.text


@pytest.mark.parametrize(
    ("suite", "options", "reasons"),
    [
        ("lifecycle:smoke", [], {"dev_split", "partial_suite"}),
        ("lifecycle:smoke", ["--memeval-split=validation"], {"validation_split", "partial_suite"}),
        ("lifecycle:smoke", ["--memeval-split=held_out"], {"partial_suite"}),
        ("locomo:smoke", [], {"partial_suite"}),
        ("notes", [], {"no_held_out_split"}),
    ],
)
def test_the_split_and_the_tier(scratch, installed, suite, options, reasons):
    run = scratch.pytest(suite, "--memeval-sample=1", *options)
    of_this_run = {"single_run", "sampled", "nothing_measured", "top_k_bypass"}
    assert set(run.report["status_reasons"]) - of_this_run == reasons


def test_own_scenarios_do_not_spoil_a_final_suite(installed):
    played = [probe for run in range(1, 6) for probe in results("PF PP", run=run)]
    own = [probe for run in range(1, 6) for probe in results("P", suite="scenarios", run=run)]
    report = report_of(played + own, {"runs": 5}, {"split": "held_out"})
    assert report.status == "final"
    assert [suite.status for suite in report.suites] == ["final", "preliminary"]
    assert report_of(own, {"runs": 5}).status_reasons == ["no_held_out_split"]


def test_own_scenarios_alone_decide_when_no_suite_ran(scratch, installed):
    (scratch.path / "suites/notes.yaml").rename(scratch.path / "own.memeval.yaml")
    run = scratch.pytest("talks", "-k", "hometown")
    assert "no_held_out_split" in run.report["status_reasons"]
    assert "nothing_measured" not in run.report["status_reasons"]


@pytest.mark.slow
def test_only_an_install_from_a_wheel_is_final(talks, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath / "src"))
    assert talks(FIVE, isolated=True).report["status_reasons"] == ["editable_install"]
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=pytestconfig.rootpath, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert talks(FIVE, isolated=True).report["status"] == "final"


def test_the_held_out_split_of_the_lifecycle_suite_can_be_final(scratch, installed, monkeypatch):
    # The status does not depend on how many scenarios there are.
    few = [e for e in loader.builtin_scenarios() if e.scenario.smoke and not e.scenario.large][:5]
    monkeypatch.setattr(loader, "builtin_scenarios", lambda: few)
    options = [FIVE, "--memeval-split=held_out", "--tb=no"]
    assert scratch.pytest("lifecycle:full", *options, engine="none").report["status"] == "final"
