"""Reading a stored report."""

import json

import jsonschema
import pytest

from pytest_memeval import InputError
from pytest_memeval.report.envelope.report import report_schema
from pytest_memeval.report.envelope.storage import load_report, write_report
from tests.paths import FORMATS
from tests.report.runs import metric, report_of, result

# As release 0.1.0 wrote it. Never write it again: later releases must read these very bytes.
SAMPLE = FORMATS / "report-1.json"


def test_the_first_format_is_still_read(scratch):
    report = load_report(SAMPLE)
    assert metric(report, suite="notes").by_run == [0.2, 0.0]
    assert [suite.claim for suite in report.suites] == ["lifecycle", "answer"]
    assert all(getattr(report, table) for table in ("gates", "flaky", "errors", "warnings"))
    jsonschema.validate(json.loads(SAMPLE.read_text(encoding="utf-8")), report_schema())
    assert scratch.memeval("report", str(SAMPLE), "--output", "page.html") == (0, "page.html\n")
    assert "mine on notes" in scratch.memeval("compare", str(SAMPLE), str(SAMPLE))[1]


def test_a_report_survives_writing_and_reading(tmp_path):
    report = load_report(SAMPLE)
    write_report(report, tmp_path / "new" / "report.json")
    assert load_report(tmp_path / "new") == report


def test_odd_text_and_numbers_do_not_cost_the_report(tmp_path):
    probe = result(scores={"write.recall": float("nan")})
    probe.answer = 'half a pair \ud83d, a NUL \x00 and a "quote" \u2028'
    write_report(report_of([probe]), tmp_path / "report.json")
    report = load_report(tmp_path / "report.json")
    assert report.probes[0].answer == probe.answer.replace("\ud83d", "?")
    assert metric(report, "write.recall").value is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_another_tool_saved_again(tmp_path, encoding):
    data = json.loads(SAMPLE.read_text(encoding="utf-8")) | {"added_later": 1}
    text = json.dumps(data, indent=4, sort_keys=True)
    (tmp_path / "saved.json").write_text(text, encoding=encoding, newline="\r\n")
    assert load_report(tmp_path / "saved.json") == load_report(SAMPLE)


def edited(change):
    data = json.loads(SAMPLE.read_text(encoding="utf-8"))
    change(data)
    return json.dumps(data)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "", "not valid JSON"),
        (lambda: SAMPLE.read_text(encoding="utf-8")[:5000], "not valid JSON"),
        (lambda: "[" * 100_000, "not valid JSON"),
        (lambda: "[]", "not a pytest-memeval report"),
        (lambda: '{"schema_version": true}', "not a pytest-memeval report"),
        (lambda: '{"schema_version": 3}', r"newer pytest-memeval \(report schema 3;.*--upgrade"),
        (lambda: edited(lambda d: d.pop("metrics")), "At metrics: Field required"),
        (lambda: edited(lambda d: d.update(probes=[3])), "At probes.0: "),
        (lambda: edited(lambda d: d["probes"][2].update(outcome="ok")), "At probes.2.outcome: "),
        (lambda: edited(lambda d: d["metrics"][0].update(value=float("nan"))), "not valid JSON"),
        (lambda: edited(lambda d: d["probes"].pop()), "At probes: there are"),
        (lambda: edited(lambda d: d["probes"][0].update(suite="x")), "no such suite"),
        (lambda: edited(lambda d: d["axes"][0].update(suites=[])), "no such suite"),
    ],
)
@pytest.mark.parametrize("details", [True, False])
def test_a_bad_report_is_refused_with_the_place(tmp_path, make, message, details):
    (tmp_path / "bad.json").write_text(make(), encoding="utf-8")
    with pytest.raises(InputError, match=f"bad.json: .*{message}"):
        load_report(tmp_path / "bad.json", details=details)


@pytest.mark.parametrize("command", [["report"], ["compare", str(SAMPLE)]])
def test_commands_refuse_a_newer_report_in_one_line(scratch, command):
    (scratch.path / "new.json").write_text('{"schema_version": 3}')
    status, printed = scratch.memeval(*command, "new.json")
    assert status == 4 and printed.count("\n") == 1 and "newer pytest-memeval" in printed
