"""--memeval-fail-under."""

import pytest

from tests.report.runs import report_of, result, results


def floor(text):
    return f"--memeval-fail-under={text}"


@pytest.mark.parametrize(
    ("limit", "passed", "message"),
    [
        ("0.75", True, "0.750 meets the floor of 0.75 (24 probes)."),
        ("0.7500001", False, "0.750 is under the floor of 0.7500001 (24 probes)."),
    ],
)
def test_a_floor_on_a_metric_at_its_boundary(scratch, monkeypatch, limit, passed, message):
    monkeypatch.setenv("MISSES", "topic_0")
    run = scratch.pytest("talks", floor(f"turn.recall@10={limit}"))
    assert run.passed() == passed
    assert run.row("gates")["message"] == message and message in run.text
    run.result.assert_outcomes(passed=18, xfailed=6)


def test_a_floor_on_an_axis_holds_beside_a_baseline(scratch):
    scratch.pytest("notes", "--snapshot-update")
    assert scratch.pytest("notes", floor("correction=0.66"), floor("Core-Memory=0.6")).passed()
    run = scratch.pytest("notes", floor("correction=0.9"), floor("core_memory=0.6"))
    assert not run.passed()
    assert run.report["verdict"]["reasons"] == ["The floor gate failed: correction."]
    assert "floor correction FAILED: 0.667 is under the floor of 0.9 (3 probes)." in run.text


@pytest.mark.slow
def test_the_verdict_reaches_the_exit_code_through_workers(scratch, monkeypatch):
    monkeypatch.setenv("MISSES", "topic_0")
    assert not scratch.pytest("talks", floor("pass_rate=0.8"), "-n2", isolated=True).passed()


def test_floors_in_the_settings_file(scratch, monkeypatch):
    monkeypatch.setenv("MISSES", "topic_0")
    (scratch.path / "memeval.toml").write_text('[fail_under]\n"turn.recall@10" = 0.8\n')
    assert not scratch.pytest("talks").passed()
    assert scratch.pytest("talks", floor("turn.recall@10=0.7")).passed()


@pytest.mark.parametrize(
    ("suite", "options", "why"),
    [
        (
            "notes",
            [floor("correction=0"), "-k", "allergy"],
            "no probe that ran measures correction",
        ),
        (
            "notes",
            [floor("forgetting=0"), "-k", "locker"],
            "too few of its 1 probe could be scored",
        ),
        ("notes", [floor("correction=0"), "-k", "nothing"], "no probe ran"),
        ("talks", [floor("turn.recal@10=0")], "(the nearest is turn.recall@10)"),
    ],
)
def test_a_floor_with_nothing_to_measure_fails(scratch, suite, options, why):
    run = scratch.pytest(suite, *options)
    assert not run.passed()
    assert "FAILED: Nothing to measure" in run.text and why in run.text


def test_each_engine_under_test_is_held_to_it_and_no_control(scratch):
    run = scratch.pytest("talks", floor("pass_rate=0.9"), "--memeval-sut=none")
    assert {g["engine"]: g["status"] for g in run.report["gates"]} == {
        "mine": "passed",
        "none": "failed",
    }
    assert scratch.pytest("talks", floor("pass_rate=0.9"), "--memeval-against=none").passed()


def test_a_floor_can_name_its_suite(scratch):
    run = scratch.pytest("talks", "--memeval-suite=notes", floor("talks:pass_rate=0.9"))
    assert (run.row("gates")["suite"], run.row("gates")["status"]) == ("talks", "passed")


def test_a_floor_on_a_metric_of_streammembench(scratch):
    run = scratch.pytest("streammembench:smoke", floor("initial_evidence_use=0"), engine="bm25")
    assert run.row("gates")["status"] == "passed"


@pytest.mark.parametrize(
    ("suite", "text", "message"),
    [
        ("notes", "corection=0.9", "Did you mean 'correction'?"),
        ("notes", "correction=90", "a floor is a share from 0 to 1"),
        ("notes", "correction=nan", "correction"),
        ("notes", "correction", "correction"),
        ("notes", "turn.recall@10=0.5", "only a public benchmark has retrieval metrics"),
        ("notes", "locomo:pass_rate=0.5", "this run has no suite 'locomo'"),
        ("talks", "turn.recall@20=0.5", "top-k is 10. Raise --memeval-top-k."),
        ("talks", "answer.accuracy=0.5", "this run gives no answers"),
    ],
)
def test_a_bad_floor_is_refused_before_anything_runs(scratch, suite, text, message):
    run = scratch.pytest(suite, floor(text))
    assert run.status == pytest.ExitCode.USAGE_ERROR and not run.path.exists()
    assert message in run.text and "Traceback" not in run.text


def test_the_figure_on_screen_never_contradicts_the_verdict():
    report = report_of(results("PPF"), {"fail_under": {"correction": 0.667}})
    assert report.gates[0].message.startswith("0.6667 is under the floor of 0.667 ")


def test_rounding_in_a_sum_does_not_miss_a_floor():
    scores = [0.1, 0.7]
    assert sum(scores) / 2 < 0.4
    probes = [result(probe=f"p{n}", scores={"write.recall": s}) for n, s in enumerate(scores)]
    assert report_of(probes, {"fail_under": {"write.recall": 0.4}}).verdict.passed


def test_a_floor_says_how_many_probes_it_rests_on():
    report = report_of(results("PUU"), {"fail_under": {"correction": 0.9}})
    assert report.gates[0].message.endswith("(1 of 3 probes scored).")
