"""`memeval report`, and what its page says without a script."""

import re

import pytest

from pytest_memeval.cases.bill import BillLine, CaseBill
from pytest_memeval.report.compose.assembly import build_report
from pytest_memeval.report.envelope.storage import write_report
from pytest_memeval.report.render.page.document import render_page
from tests.report.runs import cases_of, facts_of, report_of, result, results


def text_of(*reports):
    page = render_page({f"r{number}": report for number, report in enumerate(reports)})
    return " ".join(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", page).split())


def test_by_default_it_shows_the_last_run(scratch):
    status, printed = scratch.memeval("report")
    assert status == 4 and "No report was found" in printed
    scratch.pytester.runpytest("-p", "no:asyncio", "--memeval-sut=mine", "--memeval-suite=notes")
    status, printed = scratch.memeval("report")
    assert status == 0 and printed.startswith(".memeval")
    assert "<title>memeval: mine</title>" in (scratch.path / printed.strip()).read_text("utf-8")


@pytest.mark.parametrize("output", ["report.json", "other.JSON"])
def test_the_page_never_replaces_a_report(scratch, output):
    write_report(report_of([result()]), scratch.path / "report.json")
    before = (scratch.path / "report.json").read_bytes()
    status, printed = scratch.memeval("report", "report.json", "--output", output)
    assert status == 4 and "must not replace a report" in printed
    assert (scratch.path / "report.json").read_bytes() == before


def test_undecided_probes_make_a_rate_a_range():
    vague = result(probe="vague").model_copy(update={"outcome": "undecided"})
    assert "0.250 to 0.500" in text_of(report_of([*results("PFF"), vague]))


def test_the_gateways_count_replaces_the_engines_own():
    line = BillLine(model="m", operation="ingest", calls=3, input_tokens=800, cost=0.5, spent=0.25)
    bill = CaseBill(events=4, facts=0, queries=1, lines=[line])
    cases = cases_of([result()], bill=bill, usage={"input_tokens": 77_777})
    text = text_of(build_report(facts_of([result()]), cases))
    assert "lifecycle 3 0 800 0 200 0 $0.50 $0.25" in text and "77,777" not in text
    assert "correction 3 0 800" in text


def test_own_scenarios_in_only_one_run_make_their_axis_not_comparable():
    shared = [*results("PF"), *results("PF", prefix="d", axis="decay")]
    text = text_of(report_of(shared), report_of([*shared, result(suite="scenarios")]))
    assert "only one has scenarios" in text
    assert "correction not comparable" in text and "decay not comparable" not in text


def test_against_a_baseline_one_runs_gain_does_not_hide_anothers_loss():
    probes = [result("F", recorded="passed"), result("P", run=2, recorded="failed")]
    text = text_of(report_of(probes, settings={"runs": 2}))
    assert "2 probes flipped: 1 regressed , 1 newly passing" in text


def test_runs_with_other_settings_are_not_paired():
    probes = results("PF", suite="talks")
    text = text_of(report_of(probes), report_of(probes, suite={"top_k": 3}))
    assert "top_k was 10 and is now 3" in text and "What changed" not in text


def test_an_official_score_of_answers_comes_before_retrieval():
    scores = {"turn.recall@10": 1.0, "answer.accuracy": 1.0, "answer.f1": 0.25}
    probes = results("PP", suite="talks", scores=scores, tags={"kind": "odd"})
    suite = {"headline": "turn.recall@10", "stratum": "kind", "protocols": {"answer.f1": "talks"}}
    text = text_of(report_of(probes, suite=suite))
    assert re.findall(r"(\S+) by kind", text) == [
        "answer.f1",
        "answer.accuracy",
        "turn.recall@10",
        "rate",
    ]
