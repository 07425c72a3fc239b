"""StreamMemBench as a user runs it."""

import json

import pytest

from pytest_memeval.cli.main import main
from tests.suites.streammembench.support import GATE, anchor, segment, write_day

ENGINE = """
import os, pathlib, pytest
from tests.suites.streammembench.support import ExportingSpy

class Engine(ExportingSpy):
    def query(self, query):
        with open("queries.txt", "a") as file:
            print(query.text.splitlines()[0], file=file)
        if query.text == "open van" and pathlib.Path("die").exists():
            os._exit(9)
        return super().query(query)

@pytest.fixture
def mine():
    return Engine()
"""


@pytest.fixture
def run(pytester, data, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    pytester.makeconftest(ENGINE)
    return lambda *more: pytester.runpytest_subprocess(
        *("-p", "no:randomly", "-p", "no:asyncio", "--memeval-report=out.json"),
        *("--memeval-sut=mine", "--memeval-suite=streammembench", f"--memeval-data={data}", *more),
    )


def queries(pytester):
    return (pytester.path / "queries.txt").read_text().splitlines()


@pytest.mark.slow
def test_a_killed_run_resumes_at_its_anchor_and_reports_the_four_metrics(run, pytester):
    (pytester.path / "die").touch()
    assert run().ret == 9
    for name in ("die", "queries.txt"):
        (pytester.path / name).unlink()
    run("--memeval-resume").assert_outcomes(passed=2, xfailed=2)
    assert queries(pytester) == ["open van", "open van", "lend van"]
    report = json.loads((pytester.path / "out.json").read_text())
    figures = {m["name"]: (m["value"], m["n"]) for m in report["metrics"] if not m["slice"]}
    assert figures["fidelity"] == figures["initial_evidence_use"] == (0.5, 4)
    assert figures["feedback_incorporation"] == (0, 2)
    assert figures["followup_reuse"] == (1, 4)


def test_one_node_id_plays_its_history_and_cannot_be_rescored(run, pytester, capsys):
    run(f"memeval::streammembench::en-LABEL_who::{GATE}").assert_outcomes(passed=1)
    assert queries(pytester)[0] == "open shed"
    assert queries(pytester)[-1] == "lend gate"
    report = json.loads((pytester.path / "out.json").read_text())
    assert "loader_unverified" in [warning["code"] for warning in report["warnings"]]
    assert main(["rescore", "out.json"]) != 0
    assert "cannot be scored without the engine" in capsys.readouterr().err


@pytest.mark.slow
def test_two_workers_play_each_participant_once(run, pytester, data):
    write_day(data, [segment(0, ["boat code boat7"], [anchor("boat")])], participant="other")
    run("-n", "2").assert_outcomes(passed=3, xfailed=2)
    follow_ups = sorted(query for query in queries(pytester) if query.startswith("lend"))
    assert follow_ups == ["lend boat", "lend gate", "lend safe", "lend shed", "lend van"]
    files = pytester.path.glob(".memeval/*/streammembench/results/mine-run1/*.jsonl")
    assert sorted(len(file.read_text().splitlines()) for file in files) == [1, 4]
