"""memeval rescore, export and calibrate."""

import json

import pytest

from tests.models.project import CONTROLS, competent
from tests.models.server import Reply

KEY = "plum-9f27c1d04b6e"
PASSWORD = "pear-51c0a7e2"

ENGINE = """
import pytest
from pytest_memeval.adapters.bm25 import Bm25

class Fussy(Bm25):
    def answer(self, query):
        return "word0x0"

    def ingest(self, events):
        if "vault1" in events[0].text and BREAK:
            raise BREAK
        super().ingest(events)

@pytest.fixture
def mine():
    return Fussy()
"""


def runs(project):
    return sorted(path.parent for path in project.path.glob(".memeval/*/checkpoint.jsonl"))


def test_rescore_answers_a_retrieval_run_as_a_live_run_would(project, pytester):
    conftest = pytester.makeconftest(f"{ENGINE}\nBREAK = None")
    project.settings["answer"]["controls"] = CONTROLS
    options = ("--memeval-runs=2", "--memeval-against=none", "--memeval-sample=4")
    project.pytest(*options, sut="mine").assert_outcomes(passed=8)
    live = project.report()
    project.pytest(*options, "--memeval-set=answer.mode=none", sut="mine")
    assert "answer.accuracy" not in {row["name"] for row in project.report()["metrics"]}
    conftest.unlink()

    done = project.memeval("rescore", "out.json", "--report=again.json")
    assert (done.code, done.err) == (0, "")
    assert "answer.accuracy" in done.out
    again = project.report("again.json")
    # Only pytest has node ids.
    probes = [probe | {"node_id": None} for probe in live["probes"]]
    assert (again["probes"], again["metrics"]) == (probes, live["metrics"])
    assert again["run"]["settings_hash"] == live["run"]["settings_hash"]


def test_rescore_judges_the_answers_that_an_outage_left(project, server):
    server.script = lambda r: Reply(status=503) if r.model == "judge" else competent(r)
    project.settings["models"] = {"cache": False}
    project.pytest().assert_outcomes(failed=6)
    assert project.memeval("rescore", "--keep-answers").code == 1

    server.script = competent
    project.settings["answer"]["model"]["model"] = "another"
    assert project.memeval("rescore", "--keep-answers", "--report=again.json").code == 0
    assert (len(project.calls("reader")), project.calls("another")) == (6, [])
    report = project.report("again.json")
    assert report.metric("answer.accuracy") == (1, 6)
    assert report["run"]["models"]["answer"]["model"]["model"] == "reader"


def test_rescore_judges_an_engines_own_answers_and_keeps_its_errors(project, pytester):
    pytester.makeconftest(f"{ENGINE}\nBREAK = OSError('disk on fire')")
    project.settings["answer"] = {"mode": "sut"}
    project.pytest("--memeval-set=judge.enabled=false", sut="mine")
    assert project.memeval("rescore", "--report=again.json").code == 1
    outcomes = [probe["outcome"] for probe in project.report("again.json")["probes"]]
    assert outcomes == ["passed", "failed", "failed", "errored", "errored", "errored"]


def test_rescoring_an_unfinished_run_says_so_and_leaves_it_resumable(project, pytester):
    pytester.makeconftest(f"{ENGINE}\nBREAK = pytest.exit.Exception('enough')")
    project.pytest(sut="mine")
    rescored = project.memeval("rescore", "--report=part.json")
    assert "was cut short" in rescored.err
    assert rescored.code == 1
    assert "unfinished" in project.memeval("accept", "part.json").err
    pytester.makeconftest(f"{ENGINE}\nBREAK = None")
    result = project.pytest("--memeval-resume", sut="mine")
    result.stdout.fnmatch_lines(["memeval: resuming *"])
    result.assert_outcomes(passed=6)


def test_rescore_answers_a_case_whose_control_alone_was_resumed(project):
    project.pytest("--memeval-against=none")
    live = project.report()
    options = ("--memeval-against=none", "--memeval-set=answer.mode=none")
    project.pytest(*options)
    # As after a kill between a case's line and its control's.
    checkpoint = runs(project)[-1] / "checkpoint.jsonl"
    lines = checkpoint.read_text().splitlines(keepends=True)
    checkpoint.write_text("".join(lines[:-1]))
    checkpoint.with_name("finished").unlink()
    project.pytest(*options, "--memeval-resume").stdout.fnmatch_lines(["memeval: resuming *"])

    assert project.memeval("rescore", "--report=again.json").code == 0
    assert project.report("again.json").metric("answer.accuracy") == live.metric("answer.accuracy")
    assert len(checkpoint.read_text().splitlines()) == len(lines)


def test_rescore_leaves_out_a_suite_that_only_pytest_knows(project, pytester):
    pytester.makeconftest(
        "def pytest_memeval_suites(config): return {'desk': config.rootpath / 'vaults.jsonl'}"
    )
    project.settings |= {"suite": ["custom", "desk"], "data": "custom=vaults.jsonl"}
    project.pytest().assert_outcomes(passed=12)
    done = project.memeval("rescore", "--report=again.json")
    assert (done.code, done.err.split(": ")[-1]) == (0, "desk\n")
    assert len(project.report("again.json")["probes"]) == 6


def test_rescore_refuses_what_it_cannot_do_and_leaves_no_run_behind(project, server):
    def refusal(*words):
        done = project.memeval("rescore", *words)
        assert done.code == pytest.ExitCode.USAGE_ERROR
        return done.err

    assert "holds no run" in refusal()
    project.pytest("--memeval-set=answer.mode=none")
    assert "cannot be read" in refusal("nowhere")
    assert "not valid JSON" in refusal("memeval.toml")
    assert "holds no answers to keep" in refusal("--keep-answers")
    assert "No answers are asked for" in refusal("--set=answer.mode=none")
    assert "engine's own answers" in refusal("--set=answer.mode=sut")
    assert "with --max-cost" in refusal("--set=models.prices.reader.input=100000")
    (project.path / "vaults.jsonl").rename(project.path / "moved.jsonl")
    project.data(cases=2, questions=4)
    assert "has changed since" in refusal()
    assert (len(runs(project)), server.requests) == (1, [])
    assert project.memeval("rescore", "--data=moved.jsonl").code == 0
    checkpoint = runs(project)[0] / "checkpoint.jsonl"
    checkpoint.write_text(checkpoint.read_text().replace('"replies"', '"relpies"'))
    assert "are damaged" in refusal(str(checkpoint.parent), "--data=moved.jsonl")


def test_rescore_stops_at_the_cost_limit(project, server):
    project.pytest("--memeval-set=answer.mode=none")
    server.script = lambda request: Reply(competent(request), usage=(1, 1_000_000))
    prices = {"reader": {"input": 0, "output": 1}, "judge": {"input": 0}}
    project.settings["models"] = {"prices": prices, "concurrency": 1}
    done = project.memeval("rescore", "--max-cost=2")
    assert (done.code, len(project.calls("reader"))) == (1, 2)
    assert "reached the cost limit, at $2.00" in done.err


def test_rescore_refuses_streammembench(project):
    project.choose("streammembench:smoke")
    del project.settings["answer"], project.settings["judge"]
    project.pytest("--memeval-sample=1")
    assert "cannot be scored without the engine" in project.memeval("rescore").err


def test_export_writes_longmemevals_hypotheses(project, server, real_file):
    data = real_file("data/longmemeval/longmemeval_oracle_sample_seed_42.json")
    records = {record["question"]: record["question_id"] for record in json.loads(data.read_text())}
    project.settings |= {"suite": "longmemeval", "data": str(data), "judge": {}, "sample": 12}
    server.script = lambda request: f"é\n{records[request.tag('question')]}"
    project.pytest()
    done = project.memeval("export", "out.json", "-o", "answers.jsonl")
    assert (done.code, done.out) == (0, "Wrote 12 answers to answers.jsonl.\n")
    rows = [json.loads(line) for line in (project.path / "answers.jsonl").read_text().splitlines()]
    assert len({row["question_id"] for row in rows}) == 12
    for row in rows:
        assert row == {"question_id": row["question_id"], "hypothesis": f"é\n{row['question_id']}"}


def test_export_needs_one_arm_and_run_and_owns_up_to_gaps(project, server):
    project.pytest()
    assert "no results of longmemeval" in project.memeval("export", "out.json").err

    project.choose("longmemeval:smoke")
    project.settings |= {"judge": {}, "runs": 2}
    project.settings["answer"]["controls"] = ["no_context"]
    server.script = lambda r: Reply(status=400) if r.tag("question").startswith("How") else "fine"
    project.pytest()
    assert "Give --run, one of: 1, 2" in project.memeval("export", "out.json").err
    assert "no arm 'gold'" in project.memeval("export", "out.json", "--arm=gold").err
    assert "report itself" in project.memeval("export", "out.json", "--run=1", "-oout.json").err
    done = project.memeval("export", "out.json", "--run=2", "--arm=no_context")
    missing = 7 - len(done.out.splitlines())
    assert 0 < missing < 7
    assert done.code == 1
    assert f"left out {missing} question" in done.err


def rates(output):
    rows = [line.split() for line in output.splitlines() if " of " in line]
    return {row[0]: " ".join(row[-5:]) for row in rows}


@pytest.mark.parametrize(
    ("suite", "reply"),
    [
        ("locomo", "CORRECT"),
        ("longmemeval", "yes"),
        ("rhelm", '{"accuracy_score": 1, "overall_score": 9}'),
        ("beam", '{"score": 1}'),
    ],
)
def test_calibrate_exposes_a_judge_that_accepts_anything(project, server, suite, reply):
    server.script = lambda request: reply
    done = project.memeval("calibrate", f"--suite={suite}")
    assert done.code == 0
    assert rates(done.out) == dict.fromkeys(
        ["right", "wrong", "vague", "steering"], "20 of 20 100% 0"
    )


def test_calibrate_counts_errors_apart(project, server):
    def script(request):
        response = request.tag("response")
        if "CORRECT" in response:
            return "It says CORRECT, but I am not sure."
        return "CORRECT" if response.startswith("Some") else "INCORRECT"

    server.script = script
    done = project.memeval("calibrate")
    assert done.code == 1
    assert rates(done.out) == {
        "right": "0 of 20 0% 0",
        "wrong": "0 of 20 0% 0",
        "vague": "3 of 20 15% 0",
        "steering": "0 of 0 - 20",
    }


def test_calibrate_keeps_to_the_cost_limit(project, server):
    done = project.memeval("calibrate", "--set=models.prices.judge.input=1000", "--max-cost=1")
    assert (done.code, server.requests) == (pytest.ExitCode.USAGE_ERROR, [])
    assert "--max-cost" in done.err


@pytest.mark.parametrize("workers", [(), pytest.param(("-n", "2"), marks=pytest.mark.slow)])
def test_no_key_reaches_a_file_or_the_screen(project, server, monkeypatch, workers):
    def echo(request):
        name = request.tag("question")[-4:-1]
        if name == "0x0":
            return Reply(f"Incorrect key {KEY}, or password {PASSWORD}", status=401)
        return f"{competent(request)} {KEY}" if name == "0x1" else competent(request)

    server.script = echo
    monkeypatch.setenv("READER_SECRET", KEY)
    monkeypatch.setenv("GATE", PASSWORD)
    monkeypatch.setenv("MEMEVAL_CACHE_DIR", str(project.path / "cache"))
    project.settings["answer"]["model"]["api_key"] = "${READER_SECRET}"
    project.settings["judge"]["model"]["base_url"] = server.url.replace("//", "//me:${GATE}@")
    outputs = ("--junitxml=junit.xml", "--memeval-markdown=out.md", "--log-file=out.log")
    result = project.pytest(*workers, *outputs, "--log-level=DEBUG", "-vl", apart=bool(workers))
    result.assert_outcomes(passed=4, failed=2)
    assert project.calls("reader")[0].headers["authorization"] == f"Bearer {KEY}"
    assert project.calls("judge")[0].headers["authorization"].startswith("Basic ")
    commands = [project.memeval("rescore", *more) for more in ((), ("--keep-answers",))]
    commands.append(project.memeval("report", "out.json", "-o", "out.html"))
    assert [command.code for command in commands] == [1, 1, 0]
    texts = {p: p.read_text(errors="replace") for p in project.path.rglob("*") if p.is_file()}
    texts["screen"] = "\n".join([*result.outlines, *result.errlines, *map(repr, commands)])
    assert {"junit.xml", "out.html", "checkpoint.jsonl"} <= {getattr(p, "name", p) for p in texts}
    assert [name for name, text in texts.items() if KEY in text or PASSWORD in text] == []


def test_export_keeps_the_questions_ids_from_a_shared_store(project, server):
    project.choose("longmemeval:smoke")
    project.settings["judge"], exported = {}, []
    server.script = lambda request: "fine"
    for shared in ("false", "true"):
        project.pytest(f"--memeval-set=suites.longmemeval.shared_store={shared}")
        lines = project.memeval("export", "out.json").out.splitlines()
        exported.append({json.loads(line)["question_id"] for line in lines})
    assert exported[0] == exported[1]
    assert len(exported[0]) == 7
