"""The paired gate (--memeval-compare) and `memeval compare`."""

import json

import pytest

from pytest_memeval.report.gates.compare import comparison_gates
from pytest_memeval.report.statistics.comparison import compare_reports
from tests.report.runs import report_of, result, results
from tests.report.scratch import conversations, many_scenarios

GATE = "--memeval-compare=before.json"


@pytest.fixture
def wide(scratch):
    """Runs a suite with two axes that are large enough to test, and one that is not."""
    scratch.add_suite("wide.yaml", many_scenarios(correction=8, temporal=8, decay=2))
    return lambda *options, **keywords: scratch.pytest("wide", *options, **keywords)


def statuses(run):
    return {gate["name"]: gate["status"] for gate in run.rows("gates", kind="compare")}


def test_an_unchanged_noisy_engine_passes_although_probes_flip(wide, monkeypatch):
    monkeypatch.setenv("NOISE", "0.3")
    monkeypatch.setenv("LUCK", "1")
    assert not wide(report="before.json").passed()
    monkeypatch.setenv("LUCK", "2")
    run = wide(GATE)
    assert run.passed()
    assert run.row("gates", name="wide")["probes"].keys() == {"regressed", "newly_passing"}
    assert statuses(run) == {
        "wide": "passed",
        "correction": "passed",
        "temporal": "passed",
        "decay": "underpowered",
    }
    assert "compare underpowered, so not tested: decay" in run.text


def test_a_drop_in_one_axis_fails_the_run_and_names_it(wide, scratch, monkeypatch, snapshot):
    wide(report="before.json")
    monkeypatch.setenv("MISSES", "temporal")
    run = wide(GATE)
    assert not run.passed()
    assert statuses(run)["temporal"] == "failed" and statuses(run)["correction"] == "passed"
    start = next(n for n, line in enumerate(run.scorecard) if line.startswith("compare"))
    gates = run.scorecard[start : next(n for n, s in enumerate(run.scorecard) if "status:" in s)]
    assert "\n".join(gates) == snapshot(name="scorecard")
    for name, options in {"terminal": [], "markdown": ["--markdown"]}.items():
        status, printed = scratch.memeval("compare", "before.json", "report.json", *options)
        assert (status, printed) == (1, snapshot(name=name))


def test_a_gain_passes_and_lists_the_probes_that_flipped(wide, scratch, monkeypatch):
    monkeypatch.setenv("MISSES", "temporal")
    wide(report="before.json")
    monkeypatch.delenv("MISSES")
    assert wide(GATE).passed()
    status, printed = scratch.memeval("compare", "before.json", "report.json")
    assert status == 0 and "newly passing (8):\n  wide::temporal-0::kept" in printed


def test_a_small_axis_is_never_passed_even_if_all_of_it_breaks(wide, monkeypatch):
    wide(report="before.json")
    monkeypatch.setenv("MISSES", "decay")
    gate = wide(GATE).row("gates", name="decay")
    assert gate["status"] == "underpowered" and "from 1.000 to 0.000" in gate["message"]


def test_a_gate_that_could_find_no_drop_fails(wide, scratch):
    wide(report="before.json")
    run = wide(GATE, "-m", "decay")
    assert not run.passed() and "too few cases of wide to find any drop" in run.text
    status, printed = scratch.memeval("compare", "before.json", "report.json")
    assert status == 1 and "too few cases" in printed
    assert "16 of the earlier probes did not run" in printed
    assert not wide(GATE, "-k", "nothing").passed()


def test_skips_beyond_chance_fail_the_gate(wide, monkeypatch):
    wide(report="before.json")
    monkeypatch.setenv("DECLINES", "temporal_3")
    run = wide(GATE)
    assert run.passed()
    assert run.row("gates", name="wide")["probes"] == {
        "newly_unsupported": ["wide::temporal-3::kept"]
    }
    monkeypatch.setenv("DECLINES", "temporal")
    run = wide(GATE)
    assert not run.passed() and "8 probes can no longer be scored: beyond chance" in run.text


def test_one_skip_for_a_lost_capability_fails_the_gate(scratch):
    scratch.pytest("notes", engine="reference", report="before.json")
    run = scratch.pytest("notes", GATE)
    gate = run.row("gates", name="coverage")
    assert gate["probes"] == {"newly_unsupported": ["notes::locker::gone"]}
    assert not run.passed() and "no longer has" in gate["message"] and "forget" in gate["message"]


def test_errors_fail_a_comparison(wide, scratch, monkeypatch):
    wide(report="before.json")
    monkeypatch.setenv("RAISES", "temporal_3")
    assert not wide(GATE).passed()
    status, printed = scratch.memeval("compare", "before.json", "report.json")
    assert status == 1 and "1 later probe errored or did not run" in printed


def test_a_changed_case_is_listed_and_not_paired(wide, scratch):
    wide(report="before.json")
    suite = scratch.path / "suites/wide.yaml"
    suite.write_text(suite.read_text().replace("temporal_0 is Oxmere", "temporal_0 is now Oxmere"))
    run = wide(GATE)
    assert run.passed()
    assert run.row("gates", name="wide")["probes"] == {"new_or_changed": ["wide::temporal-0::kept"]}


def test_a_benchmark_is_gated_on_its_headline(scratch, monkeypatch):
    scratch.pytest("talks", report="before.json")
    assert scratch.pytest("talks", GATE).passed()
    monkeypatch.setenv("MISSES", "topic_0")
    run = scratch.pytest("talks", GATE)
    assert not run.passed()
    assert "turn.recall@10 went from 1.000 to 0.750: a drop beyond chance (p=0.016" in run.text


def test_two_engines_can_be_compared(scratch):
    scratch.pytest("talks", report="before.json")
    scratch.pytest("talks", engine="none")
    status, printed = scratch.memeval("compare", "before.json", "report.json")
    assert status == 1 and printed.startswith("mine -> none on talks (turn.recall@10)")
    assert "turn.recall@5" not in printed and "and 4 more" in printed
    _, printed = scratch.memeval("compare", "before.json", "report.json", "--all")
    assert "turn.recall@5" in printed and "more" not in printed


def test_other_settings_are_refused_with_the_difference(scratch):
    scratch.pytest("talks", report="before.json")
    run = scratch.pytest("talks", GATE, "--memeval-top-k=5")
    assert run.status == pytest.ExitCode.USAGE_ERROR and "top_k was 10 and is now 5" in run.text
    scratch.pytest("talks", "--memeval-top-k=5")
    status, printed = scratch.memeval("compare", "before.json", "report.json")
    assert status == 4 and "top_k was 10 and is now 5" in printed


def test_other_data_is_refused(scratch):
    scratch.pytest("talks", report="before.json")
    assert "it has no results for notes" in scratch.pytest("notes", GATE).text
    scratch.add_suite("talks.jsonl", conversations(6, turns=13))
    run = scratch.pytest("talks", GATE)
    assert run.status == pytest.ExitCode.USAGE_ERROR and "no case of talks is the same" in run.text
    scratch.pytest("talks")
    assert scratch.memeval("compare", "before.json", "report.json")[0] == 4


@pytest.mark.parametrize("content", [None, json.dumps({"schema_version": 99})])
def test_an_unusable_report_is_refused_before_anything_runs(scratch, content):
    if content:
        (scratch.path / "before.json").write_text(content)
    run = scratch.pytest("talks", GATE)
    assert run.status == pytest.ExitCode.USAGE_ERROR and not run.path.exists()
    assert "before.json" in run.text and "Traceback" not in run.text


def gates_of(before, after, **keywords):
    reports = (report_of(probes, **keywords) for probes in (before, after))
    return {gate.name: gate for gate in comparison_gates(compare_reports(*reports))}


def test_probes_that_can_now_be_scored_do_not_hide_a_drop():
    gates = gates_of(results("PUU " * 8), results("FPP " * 8))
    assert gates["lifecycle"].status == "failed"


def test_repeats_of_a_case_are_not_more_cases():
    def repeated(outcomes):
        return [probe for run in range(1, 21) for probe in results(outcomes, run=run)]

    gates = gates_of(repeated("P P P P P P"), repeated("F P P P P P"), settings={"runs": 20})
    assert gates["lifecycle"].status == "passed" and "p=0.5," in gates["lifecycle"].message


def test_histories_that_share_a_store_count_one_by_one():
    def shared(outcome):
        return [result(outcome, "shared", f"p{n}", cluster=f"history{n}") for n in range(6)]

    assert gates_of(shared("P"), shared("F"))["lifecycle"].status == "failed"


def test_evidence_that_is_untraced_by_chance_does_not_trip_the_gate():
    def talks(untraced):
        lost = {"warnings": {"unattributed_evidence": ""}, "scores": {"turn.recall@10": None}}
        found = {"scores": {"turn.recall@10": 1.0}}
        return [
            result("U" if n < untraced else "P", f"c{n}", suite="talks", **fields)
            for n in range(40)
            for fields in [lost if n < untraced else found]
        ]

    suite = {"headline": "turn.recall@10"}
    few = gates_of(talks(0), talks(2), suite=suite)
    assert list(few) == ["talks"] and few["talks"].status == "passed"
    assert len(few["talks"].probes["newly_unsupported"]) == 2
    assert gates_of(talks(0), talks(3), suite=suite)["talks"].status == "failed"
