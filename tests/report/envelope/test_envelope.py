"""The JSON report, as pytest writes it."""

import json
import statistics
import subprocess

import jsonschema
import pytest

from pytest_memeval import __version__
from pytest_memeval.report.envelope.report import report_schema

OUTCOMES = ("passed", "failed", "errored", "unsupported", "not_run")


def steady(report):
    """The report without what differs between machines, and without the scorers' wording."""

    def masked(row, *names):
        return row | {name: f"<{type(row[name]).__name__}>" for name in names}

    def main(rows):
        return [row for row in rows if row["arm"] == "sut" and set(row["slice"]) <= {"axis"}]

    run = masked(report["run"], "id", "started", "elapsed", "python", "platform", "plugin_version")
    kept = ("id", "axis", "track", "engine", "arm", "run", "seed", "outcome", "cause")
    return report | {
        "run": masked(run, "peak_memory", "settings", "settings_hash", "models"),
        "suites": [masked(suite, "hash") for suite in report["suites"]],
        "engines": [row for row in report["engines"] if row["arm"] == "sut"],
        "axes": [row for row in report["axes"] if row["axis"] == "correction"],
        "metrics": main(report["metrics"]),
        "counts": main(report["counts"]),
        "latency": [" ".join(report["latency"][0])],
        "probes": [{k: row[k] for k in kept} for row in report["probes"] if row["arm"] == "sut"],
    }


def test_the_envelope(scratch, installed, snapshot):
    run = scratch.pytest("notes", "--memeval-against=none", "--memeval-fail-under=correction=0.5")
    assert json.dumps(steady(run.report), indent=1) == snapshot


def test_reports_follow_the_published_schema(scratch, monkeypatch, pytestconfig):
    published = (pytestconfig.rootpath / "docs/schemas/report.schema.json").read_text()
    monkeypatch.setenv("RAISES", "doctor")
    run = scratch.pytest(
        "notes", "--memeval-suite=talks", "--memeval-runs=2", "--memeval-fail-under=pass_rate=1"
    )
    jsonschema.validate(run.report, json.loads(published))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(run.report | {"status": "official"}, json.loads(published))


def test_the_published_schema_is_current(scratch, pytestconfig):
    published = json.loads((pytestconfig.rootpath / "docs/schemas/report.schema.json").read_text())
    status, printed = scratch.memeval("schema", "report")
    assert (status, json.loads(printed)) == (0, report_schema())

    # Versions of pydantic word the same schema differently, so only its fields are compared.
    def fields(schema):
        models = schema["$defs"] | {"": schema}
        return {name: (list(m["properties"]), m.get("required")) for name, m in models.items()}

    remedy = "run: memeval schema report > docs/schemas/report.schema.json"
    assert fields(published) == fields(report_schema()), remedy


@pytest.mark.parametrize("name", ["report", "scenario", "wire"])
def test_each_format_has_a_schema(scratch, name):
    status, printed = scratch.memeval("schema", name)
    assert status == 0
    assert name in json.loads(printed)["title"]
    jsonschema.Draft202012Validator.check_schema(json.loads(printed))


def test_it_records_how_the_run_was_made(scratch):
    limits = ["--memeval-top-k=3", "--memeval-budget=90", "--memeval-seed=7", "--memeval-runs=2"]
    run = scratch.pytest("notes", *limits, "-m", "correction", "-k", "not doctor")
    made, suite = run.report["run"], run.row("suites")
    assert (made["seed"], made["runs"], made["contract_version"]) == (7, 2, 1)
    assert made["selection"] == {"-m": "correction", "-k": "not doctor"}
    assert made["plugin_version"] == __version__
    assert made["elapsed"] > 0 and made["peak_memory"] > 10_000_000
    assert (suite["top_k"], suite["budget"], suite["probes"], suite["selected"]) == (3, 90, 7, 2)
    assert {(probe["run"], probe["seed"]) for probe in run.report["probes"]} == {(1, 7), (2, 8)}


def test_the_hashes_follow_what_can_change_a_result(scratch):
    def hashes(*options):
        run = scratch.pytest("notes", "-k", "hometown", *options)
        return run.report["run"]["settings_hash"], run.row("suites")["hash"]

    settings, content = hashes()
    assert hashes("--memeval-timeout=77") == (settings, content)
    assert hashes("--memeval-top-k=2")[0] != settings
    suite = scratch.path / "suites/notes.yaml"
    suite.write_text(suite.read_text().replace("Pellam", "Norrow"))
    assert hashes()[1] != content


def test_it_records_the_commit_of_the_project(scratch):
    def git(*words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def recorded():
        made = scratch.pytest("notes", "-k", "hometown").report["run"]
        return made["commit"], made["uncommitted_changes"]

    git("init")
    assert recorded() == (None, None)
    git("add", "conftest.py")
    git("commit", "-m", "Start")
    assert recorded() == (git("rev-parse", "HEAD"), False)
    with (scratch.path / "conftest.py").open("a") as file:
        file.write("# changed\n")
    assert recorded() == (git("rev-parse", "HEAD"), True)


@pytest.mark.parametrize(
    ("suite", "options", "claim"),
    [
        ("notes", [], "lifecycle"),
        ("custom:smoke", [], "retrieval"),
        ("custom:smoke", ["answer.mode=harness", "judge.enabled=true"], "answer"),
        ("custom:smoke", ["answer.mode=harness", "judge.enabled=false"], "retrieval"),
        ("streammembench:smoke", [], "answer"),
    ],
)
def test_the_kind_of_claim(scratch, suite, options, claim):
    run = scratch.pytest(suite, *(f"--memeval-set={option}" for option in options))
    assert run.row("suites")["claim"] == claim
    assert run.row("metrics", name="pass_rate", slice={}, arm="sut")["claim"] == claim
    assert all(row["claim"] == "retrieval" for row in run.report["metrics"] if "@" in row["name"])


def test_a_skip_or_an_error_cannot_raise_a_score_unseen(scratch, monkeypatch):
    monkeypatch.setenv("DECLINES", "town")
    monkeypatch.setenv("RAISES", "employer")
    run = scratch.pytest("notes")
    whole = run.row("counts", slice={})
    assert [whole[name] for name in ("planned", *OUTCOMES)] == [7, 3, 0, 2, 2, 0]
    rate = run.row("metrics", name="pass_rate", slice={})
    assert (rate["value"], rate["n"]) == (1.0, 3)
    assert "unsupported_probes" in run.warnings and not run.passed()
    assert ["all", "3", "0", "2", "2", "1.000"] in [line.split()[:6] for line in run.scorecard]
    for row in run.report["metrics"]:
        counts = run.row("counts", slice=row["slice"])
        assert counts["planned"] == sum(counts[name] for name in OUTCOMES)
        assert row["n"] == counts["passed"] + counts["failed"]
    assert run.row("metrics", slice={"axis": "forgetting"})["value"] is None


def test_probes_that_a_stopped_run_never_reached_are_counted(scratch):
    run = scratch.pytest("notes", "-x")
    whole = run.row("counts", slice={})
    assert (whole["planned"], whole["not_run"]) == (7, 5)
    assert "incomplete" in run.report["status_reasons"] and not run.passed()


def test_causes_are_counted_for_each_axis(scratch, monkeypatch):
    monkeypatch.setenv("MISSES", "doctor")
    run = scratch.pytest("notes")
    causes = {row["axis"]: row["counts"]["causes"] for row in run.report["axes"]}
    assert causes == {
        "correction": {"missing": 1, "stale_value": 1},
        "core_memory": {"missing": 1},
        "forgetting": {},
    }
    assert run.row("counts", slice={})["causes"] == {"missing": 2, "stale_value": 1}


def test_latency_context_and_cost(scratch, monkeypatch):
    monkeypatch.setenv("STALLS", "topic_0")
    # Only the first call in a process is cold.
    run = scratch.pytest("talks", isolated=True)
    query = run.row("latency", operation="query")
    # Of 24 questions, the first is the cold call, and five more of them stall.
    assert query["calls"] == 23
    assert query["p50"] < 0.05 <= min(query["p95"], query["cold"])
    assert query["p95"] <= query["p99"] < query["total"]
    usage = run.row("usage")
    assert usage["totals"] == {"input_tokens": 2400, "cost": 6}
    assert (usage["context_tokens_mean"], usage["context_tokens_max"]) == (4, 4)


def test_intervals_are_clustered_by_conversation(scratch, monkeypatch):
    monkeypatch.setenv("MISSES", "topic_0")
    row = scratch.pytest("talks").row("metrics", name="turn.recall@10", slice={})
    assert (row["value"], row["n"], row["clusters"]) == (0.75, 24, 6)
    assert 0 < row["interval"][0] < 0.75 < row["interval"][1] < 1
    alone = scratch.pytest("talks", "-k", "talk0")
    assert alone.row("metrics", name="turn.recall@10", slice={})["interval"] is None
    assert "few_clusters" in alone.warnings


def test_repeats_give_the_spread_and_the_flaky_probes(scratch, monkeypatch):
    monkeypatch.setenv("NOISE", "0.3")
    monkeypatch.setenv("LUCK", "1")
    run = scratch.pytest("notes", "--memeval-runs=4")
    scored = [probe for probe in run.report["probes"] if probe["outcome"] != "unsupported"]
    rates = [
        sum(p["outcome"] == "passed" for p in scored if p["run"] == n) / 6 for n in (1, 2, 3, 4)
    ]
    row = run.row("metrics", name="pass_rate", slice={})
    assert row["by_run"] == pytest.approx(rates)
    assert row["spread"] == pytest.approx(statistics.stdev(rates)) and row["spread"] > 0
    mixed = {p["id"] for p in scored if p["outcome"] == "passed"}
    mixed &= {p["id"] for p in scored if p["outcome"] == "failed"}
    assert {row["id"] for row in run.report["flaky"]} == mixed != set()
    assert "flaky_probes" in run.warnings
    assert f"(SD {row['spread']:.3f}) flaky ({len(mixed)}): {min(mixed)}" in run.text


def test_controls_play_the_same_cases_and_never_fail_a_run(scratch):
    run = scratch.pytest("notes", "-k", "allergy", "--memeval-against=bm25,none,broken")
    assert run.passed()
    run.result.assert_outcomes(passed=2, deselected=5)
    rates = {row["arm"]: row["value"] for row in run.rows("metrics", slice={})}
    assert rates == {"sut": 1.0, "bm25": 1.0, "none": 0.0, "broken": None}
    cases = {(probe["id"], probe["case_hash"]) for probe in run.report["probes"]}
    assert len(cases) == 2 and len(run.report["probes"]) == 8
    assert "control_errored" in run.warnings
    assert "95% CI bm25 broken none core_memory 2 0 1.000 - 1.000 - 0.000" in run.text


def test_no_secret_or_path_of_the_machine_is_stored(scratch, monkeypatch):
    monkeypatch.setenv("RAISES", "doctor")
    run = scratch.pytest("notes", "--memeval-markdown=summary.md")
    assert "the index at index.db is locked" in run.row("errors")["error"]
    assert scratch.memeval("report", "report.json")[0] == 0
    for name in ("report.json", "summary.md", "report.html"):
        text = (scratch.path / name).read_text(encoding="utf-8")
        assert str(scratch.path) not in text and "sk-not-for-reports" not in text
