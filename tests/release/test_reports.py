"""A report from the release is drawn, compared, sampled from and scored again."""

import json

import pytest

from pytest_memeval.cli.main import main as memeval
from tests.release.runs import FINISHED, gates, outcomes, with_outcome


def figures(report):
    return {
        (row["suite"], row["name"], *sorted(row["slice"].items())): (row["value"], row["n"])
        for row in report["metrics"]
    }


def retrieved(report):
    return {p["id"]: [item["text"] for item in p["evidence"]] for p in report["probes"]}


@pytest.mark.parametrize("name", FINISHED)
def test_its_page_has_every_failed_probe_and_suite(project, name):
    path, then = project.restore(f"finished/{name}")
    assert memeval(["report", str(path), "--output", "page.html"]) == 0
    page = (project.path / "page.html").read_text("utf-8")
    failed = [probe.split("::")[-1] for probe in with_outcome(outcomes(then), "failed")]
    assert all(word in page for word in [*failed, *(suite["name"] for suite in then["suites"])])


@pytest.mark.parametrize("name", FINISHED)
def test_the_same_engine_compares_as_equal(project, name):
    path, then = project.restore(f"finished/{name}")
    result, now = project.run(*FINISHED[name], f"--memeval-compare={path}")
    assert {gate["suite"] for gate in gates(now, "compare")} == {s["name"] for s in then["suites"]}
    assert outcomes(then).items() <= outcomes(now).items()
    if name == "lifecycle":
        assert result.ret == memeval(["compare", str(path), "now.json"]) == 0
    else:
        # A smoke tier has too few cases for the gate to judge, but its figures stay.
        assert figures(then).items() <= figures(now).items()


def test_an_engine_that_finds_nothing_compares_as_worse(project, monkeypatch):
    path, _ = project.restore("finished/lifecycle")
    monkeypatch.setenv("FAULT", "empty")
    result, now = project.run(*FINISHED["lifecycle"], f"--memeval-compare={path}")
    assert result.ret == 1
    assert "failed" in {gate["status"] for gate in gates(now, "compare")}
    assert memeval(["compare", str(path), "now.json"]) == 1


def test_its_probes_are_a_sample(project):
    path, then = project.restore("finished/lifecycle")
    arguments = [word.replace(":smoke", ":mini") for word in FINISHED["lifecycle"]]
    _, now = project.run(*arguments, f"--memeval-sample-from={path}")
    assert outcomes(now) == outcomes(then)


@pytest.mark.parametrize("name", ["lifecycle", "benchmarks"])
def test_its_replies_are_scored_again(project, name):
    path, then = project.restore(f"finished/{name}")
    assert memeval(["rescore", str(path), "--set=answer.mode=harness", "--report=again.json"]) == 0
    again = json.loads((project.path / "again.json").read_bytes())
    assert retrieved(again) == retrieved(then)
    assert any(probe["answer"] for probe in again["probes"])
