"""Properties of a report that hold whatever the results are."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_memeval.report.compose.assembly import build_report
from pytest_memeval.report.gates.compare import comparison_gates
from pytest_memeval.report.render import markdown
from pytest_memeval.report.render.page.document import render_page
from pytest_memeval.report.render.terminal import scorecard
from pytest_memeval.report.statistics.comparison import compare_reports
from tests.report.runs import cases_of, facts_of, metric, report_of, result, results

SETTINGS = {"runs": 2}
quick = settings(max_examples=15)


@st.composite
def runs(draw):
    probes = []
    for number in range(draw(st.integers(1, 8))):
        identity = {
            "case": f"c{draw(st.integers(0, 3))}",
            "probe": f"p{number}",
            "suite": draw(st.sampled_from(["lifecycle", "scenarios", "talks"])),
            "axis": draw(st.sampled_from(["correction", "decay", None])),
            "tags": draw(st.dictionaries(st.just("kind"), st.sampled_from("xy"))),
        }
        for run in (1, 2):
            for arm in ({}, {"engine": "bm25", "arm": "bm25"}):
                scores = draw(st.dictionaries(st.just("write.recall"), st.none() | st.floats(0, 1)))
                outcome = draw(st.sampled_from("PPFFEU"))
                probes.append(result(outcome, run=run, scores=scores, **identity, **arm))
    return probes


def members(probes, row):
    return [
        probe
        for probe in probes
        if (probe.suite, probe.engine, probe.arm) == (row.suite, row.engine, row.arm)
        and row.slice.items() <= (probe.tags | {"axis": probe.axis}).items()
    ]


@quick
@given(runs())
def test_every_figure_can_be_worked_out_from_the_probes(probes):
    report = report_of(probes, SETTINGS)
    for row in report.counts:
        outcomes = Counter(probe.outcome for probe in members(probes, row))
        assert row.planned == outcomes.total()
        assert all(getattr(row, outcome) == count for outcome, count in outcomes.items())
    for row in report.metrics:
        sound = [probe for probe in members(probes, row) if probe.outcome != "errored"]
        if row.name == "pass_rate":
            values = [p.outcome == "passed" for p in sound if p.outcome != "unsupported"]
        else:
            values = [p.scores[row.name] for p in sound if p.scores.get(row.name) is not None]
        assert row.n == len(values)
        assert row.value == (pytest.approx(sum(values) / len(values)) if values else None)
        assert row.interval is None or row.interval[0] <= row.value <= row.interval[1]
    assert sum(row.counts.planned for row in report.axes) == len(probes)


@quick
@given(runs(), st.randoms())
def test_the_order_in_which_cases_end_changes_nothing(probes, chance):
    facts = facts_of(probes, SETTINGS)
    shuffled = cases_of(chance.sample(probes, len(probes)))
    assert build_report(facts, shuffled) == build_report(facts, cases_of(probes))


@quick
@given(runs())
def test_only_errors_and_failed_scenarios_of_the_engine_under_test_fail_a_run(probes):
    tested = [probe for probe in probes if probe.arm == "sut"]
    faults = [
        p.outcome == "errored" or (p.outcome == "failed" and p.suite != "talks") for p in tested
    ]
    report, alone = report_of(probes, SETTINGS), report_of(tested, SETTINGS)
    assert report.verdict.passed == (not any(faults))
    assert (report.verdict, report.status_reasons) == (alone.verdict, alone.status_reasons)
    assert [row for row in report.metrics if row.arm == "sut"] == alone.metrics


@quick
@given(runs())
def test_any_report_can_be_shown_and_does_not_drop_from_itself(probes):
    report = report_of(probes, SETTINGS)
    verdict = "passed" if report.verdict.passed else "failed"
    assert max(map(len, scorecard(report))) <= 80
    assert markdown.summary(report).startswith(f"## memeval: {verdict}")
    assert f'<h2><span class="badge {verdict}">' in render_page({"": report})
    for gate in comparison_gates(compare_reports(report, report)):
        assert gate.status != "failed" or gate.message.startswith("Nothing to measure")


def test_figures_are_weighted_by_question_and_not_by_conversation():
    assert metric(report_of(results("PPPPPPPPP F"))).value == 0.9


def test_own_scenarios_count_toward_their_axis_but_not_the_suite():
    report = report_of(results("PP PP") + results("FFFF", suite="scenarios"))
    assert [(row.axis, row.pass_rate) for row in report.axes] == [("correction", 0.5)]
    assert metric(report, suite="lifecycle").value == 1.0


@pytest.mark.parametrize(("untraced", "value"), [(1, 1.0), (2, None)])
def test_no_figure_is_given_when_much_evidence_is_untraced(untraced, value):
    lost = {"scores": {"turn.recall@10": None}, "warnings": {"unattributed_evidence": "..."}}
    probes = results("U" * untraced, "lost", suite="talks", **lost)
    probes += results("P" * (20 - untraced), suite="talks", scores={"turn.recall@10": 1.0})
    report = report_of(probes)
    assert metric(report, "turn.recall@10").value == metric(report).value == value


def test_refused_writes_and_a_changing_version_are_warned_of():
    probes = results("P P")
    cases = cases_of(probes, refusals=["too long"])
    for version, case in enumerate(cases):
        case.metadata = {"version": version}
    warnings = {w.code: w.message for w in build_report(facts_of(probes), cases).warnings}
    assert warnings["writes_refused"] == "lifecycle: mine declined 2 writes."
    assert warnings["engine_changed"].endswith("0, 1.")
    assert "engine_changed" in build_report(facts_of(probes), cases).status_reasons
