"""A baseline from the release still gates each of its probes, so no hash or node id has moved."""

import re

import pytest

from tests.release.runs import BASELINES, RELEASE, gates, outcomes, with_outcome


def entries(name):
    [path] = (RELEASE / "baselines" / name).iterdir()
    found = dict(re.findall(r"# name: (.*)\n  (\w+) \(case ", path.read_text("utf-8")))
    assert "passed" in found.values()
    return found


def listed(report, standing):
    return {name for gate in gates(report, "baseline") for name in gate["probes"].get(standing, ())}


@pytest.mark.parametrize("name", BASELINES)
def test_the_same_engine_is_green(project, name):
    project.copy(f"baselines/{name}", "memeval-baselines")
    result, report = project.run(*BASELINES[name])
    assert result.ret == 0
    assert {gate["status"] for gate in gates(report, "baseline")} == {"passed"}
    assert entries(name).items() <= outcomes(report).items()
    assert not entries(name).keys() & (listed(report, "changed") | listed(report, "new"))


@pytest.mark.parametrize("name", BASELINES)
def test_an_engine_that_finds_nothing_loses_every_pass(project, name, monkeypatch):
    project.copy(f"baselines/{name}", "memeval-baselines")
    monkeypatch.setenv("FAULT", "empty")
    shorter = [word.replace("lifecycle:mini", "lifecycle:smoke") for word in BASELINES[name]]
    result, report = project.run(*shorter)
    assert result.ret == 1
    lost = with_outcome(entries(name), "passed") & with_outcome(outcomes(report), "failed")
    assert lost <= listed(report, "regressed")
    assert {probe.split("::")[0] for probe in lost} == {p.split("::")[0] for p in entries(name)}


def test_an_update_of_one_suite_keeps_the_other_entries(project, monkeypatch):
    project.copy("baselines/benchmarks", "memeval-baselines")
    one = ["memeval", "--memeval-sut=notebook", "--memeval-suite=locomo:smoke"]
    assert project.run(*one, "--snapshot-update")[0].ret == 0
    result, report = project.run(*BASELINES["benchmarks"])
    assert result.ret == 0
    assert not listed(report, "changed") | listed(report, "new")
