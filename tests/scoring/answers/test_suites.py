"""Each suite's answer metrics, and the cause that a wrong answer is given."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from pytest_memeval import Evidence, Query, Scope, evaluate
from pytest_memeval.scoring.answers.prompts import ABSTENTION
from pytest_memeval.suites.custom.answers import CustomAnswer
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.scoring.answers import expectation
from tests.models.project import CONTROLS, Figures

BENCHMARKS = ["locomo:smoke", "longmemeval:smoke", "rhelm:smoke", "beam:smoke"]

DOOR = {
    "version": 1,
    "id": "door",
    "sessions": [
        {
            "id": "call",
            "time": "2024-01-08",
            "turns": [
                {"text": "Good morning."},
                {"text": "The door opens with the word marzipan.", "id": "gold"},
                {"text": "Goodbye."},
            ],
        },
        {"time": "2024-01-09", "turns": [{"text": "It rains."}]},
    ],
    "questions": [{"question": "What opens the door?", "answer": "marzipan", "evidence": ["gold"]}],
}

SCENARIO = """
axis: abstention
tracks: [agentic]
steps:
  - tell: My dog is called Quillon.
  - ask: What is my dog called?
    expect: {present: [Quillon]}
  - ask: What is my parrot called?
    expect: {abstain: true}
"""


class Picking:
    """Returns one item for each group of places among the events that it was told."""

    features = {"source_ids"}

    def __init__(self, *groups):
        self.groups = groups

    def reset(self):
        self.events = []

    def ingest(self, events):
        self.events += events

    def query(self, query):
        groups = [[self.events[place] for place in group] for group in self.groups]
        return [
            Evidence(" ".join(e.text for e in group), source_ids=[e.id for e in group])
            for group in groups
        ]


def figures(engine, suite, **settings):
    return Figures(evaluate(engine, suite, **settings).model_dump(mode="json"))


@pytest.fixture
def models(server):
    return {
        "answer": {"mode": "harness", "model": server.table("reader")},
        "judge": {"model": server.table("judge")},
    }


def verdicts(accept):
    """A judge that replies in whichever form its prompt asks for."""

    def script(request):
        if request.model == "reader":
            return "first\nsecond"
        if "accuracy_score" in request.prompt:
            return json.dumps({"accuracy_score": int(accept), "overall_score": 7})
        if "<criterion>" in request.prompt:
            return json.dumps({"reason": "so", "score": 1 if accept else 0.5})
        if "<event>" in request.prompt:
            return "YES" if accept else "NO"
        return "CORRECT" if accept else "INCORRECT"

    return script


@pytest.mark.parametrize("accept", [True, False])
def test_every_benchmark_is_judged_in_its_own_form(server, models, accept):
    server.script = verdicts(accept)
    report = figures("bm25", BENCHMARKS, **models)
    assert "unofficial_judge" in report.warnings()
    assert {suite["claim"] for suite in report["suites"]} == {"answer"}
    probes = report["probes"]
    ordering = [p for p in probes if "answer.event_f1" in p["scores"]]
    others = [p for p in probes if p not in ordering]
    assert {p["outcome"] for p in others} == {"passed" if accept else "failed"}
    scores = {
        name: {p["scores"][name] for p in others if p["suite"] == suite}
        for suite, name in (("rhelm", "answer.quality"), ("beam", "answer.score"))
    }
    assert scores == {"answer.quality": {0.7}, "answer.score": {1 if accept else 0.5}}
    assert [p["scores"]["answer.event_f1"] > 0 for p in ordering] == [accept]
    sliced = {(m["suite"], m["name"]) for m in report["metrics"] if "question_type" in m["slice"]}
    assert sliced >= {
        ("locomo", "answer.f1"),
        ("longmemeval", "answer.accuracy"),
        ("rhelm", "answer.fuzzy_match"),
        ("beam", "answer.score"),
    }


def test_longmemeval_is_judged_by_the_rule_of_each_type(server, models):
    server.script = verdicts(True)
    report = figures("bm25", "longmemeval:smoke", **models)
    prompts = {r.tag("question"): r.prompt for r in server.requests if r.model == "judge"}
    rules = {
        "temporal-reasoning": "off by one",
        "knowledge-update": "latest value",
        "single-session-preference": "personal information",
    }
    for probe in report["probes"]:
        rule = rules.get(probe["tags"]["question_type"], "all the steps")
        rule = "cannot be answered" if "_abs" in probe["case"] else rule
        assert rule in prompts[probe["asked"]["text"]], probe["id"]


def test_the_official_judge_and_prompt_raise_no_warning(server, models, tmp_path):
    server.script = verdicts(True)
    (tmp_path / "original.txt").write_text("{} {} {} accuracy_score")
    models["judge"] = {"model": server.table("gpt-4o")}
    assert "unofficial_judge" in figures("bm25", "rhelm:smoke", **models).warnings()
    models["judge"]["prompts"] = {"rhelm": tmp_path / "original.txt"}
    assert "unofficial_judge" not in figures("bm25", "rhelm:smoke", **models).warnings()


def test_the_local_reader_and_judge_need_no_key_and_tell_the_arms_apart():
    report = figures("bm25", BENCHMARKS, answer={"mode": "harness", "controls": CONTROLS})
    assert {"local_reader", "local_judge"} <= report.warnings()
    assert report["model_use"] == []
    passed = {
        arm: sum(p["outcome"] == "passed" for p in report["probes"] if p["arm"] == arm)
        for arm in CONTROLS
    }
    assert passed["gold_evidence"] > 2 * passed["no_context"]


@pytest.mark.parametrize(
    ("groups", "settings", "cause"),
    [
        ([[1]], {}, "answered_wrongly"),
        ([[3]], {}, "not_retrieved"),
        # One item cites more turns than top-k. Retrieval fails, yet the reader had the gold.
        ([[0, 1, 2]], {"top_k": 1}, "answered_wrongly"),
        # The gold turn is cited, but the budget leaves only its first words.
        ([[1]], {"budget": 4}, "cut_by_budget"),
    ],
)
def test_a_wrong_answer_is_laid_to_the_reader_only_if_it_had_the_gold(
    server, models, tmp_path, groups, settings, cause
):
    server.script = verdicts(False)
    (tmp_path / "door.jsonl").write_text(json.dumps(DOOR))
    report = figures(Picking(*groups), "custom", data=tmp_path / "door.jsonl", **models, **settings)
    assert [probe["cause"] for probe in report["probes"]] == [cause]
    assert report["counts"][0]["causes"] == {cause: 1}


def test_the_wrong_turn_of_the_right_session_is_not_the_readers_fault(server, models, tmp_path):
    server.script = verdicts(False)
    turns = [
        {"role": "user", "content": "Good morning.", "has_answer": False},
        {"role": "user", "content": "The door opens with marzipan.", "has_answer": True},
    ]
    record = {
        "question_id": "0a1b2c3d",
        "question_type": "single-session-user",
        "question": "What opens the door?",
        "question_date": "2023/05/30 (Tue) 23:40",
        "answer": "marzipan",
        "haystack_session_ids": ["answer_1"],
        "haystack_dates": ["2023/05/20 (Sat) 10:00"],
        "haystack_sessions": [turns],
        "answer_session_ids": ["answer_1"],
    }
    (data := tmp_path / "longmemeval.json").write_text(json.dumps([record]))
    (probe,) = figures(Picking([0]), "longmemeval", data=data, **models)["probes"]
    assert (probe["scores"]["session.recall_all@10"], probe["cause"]) == (1, "not_retrieved")


def test_a_scenario_passes_abstention_by_declining_in_words(project, server):
    (project.path / "pets.memeval.yaml").write_text(SCENARIO)
    project.settings = {}
    project.pytest("pets.memeval.yaml").assert_outcomes(passed=1, failed=1)

    project.settings = {"answer": {"mode": "harness", "model": server.table("reader")}}
    server.script = lambda request: "Quillon" if "dog" in request.tag("question") else ABSTENTION
    project.pytest("pets.memeval.yaml").assert_outcomes(passed=2)

    project.settings["models"] = {"cache": False}
    server.script = lambda request: "Rex"
    result = project.pytest("pets.memeval.yaml")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*though the evidence was there. [[]answered_wrongly]"])
    result.stdout.fnmatch_lines(['The answer "Rex" does not decline. [[]no_abstention]'])


@pytest.mark.parametrize("tier", ["smoke", pytest.param("mini", marks=pytest.mark.slow)])
def test_a_sound_memory_passes_on_answers_and_an_empty_context_passes_nothing(tier):
    answer = {"mode": "harness", "controls": ["no_context", "gold_evidence"]}
    report = figures("reference", f"lifecycle:{tier}", answer=answer)
    assert report.metric("pass_rate")[0] == report.metric("answer.accuracy")[0] == 1
    assert report.metric("pass_rate", "no_context")[0] == 0
    assert report.metric("pass_rate", "gold_evidence")[0] > 0.95


@pytest.mark.parametrize(
    ("check", "answer", "met"),
    [
        ({"present": ("Oren", "Drevco")}, "At Drevco.", True),
        ({"present": ("Oren", "Drevco")}, "Oren has a job.", False),
        ({"present": ("Oren",)}, ABSTENTION, False),
        ({"present": ("Drevco",), "stale": ("Axlo",)}, "Drevco, after Axlo.", True),
        ({"present": ("Drevco",), "absent": ("Axlo",)}, "Drevco, after Axlo.", False),
        ({"stale": ("Axlo",)}, "Axlo.", False),
        ({"stale": ("Axlo",)}, "I don't know: Axlo ended.", True),
        ({"hearsay": ("Axlo",)}, "At Axlo.", False),
        ({"hearsay": ("Axlo",)}, "An email claims Axlo.", True),
        ({"present": ("Axlo",), "affirmed": ("Axlo",)}, "Not at Axlo.", False),
        ({"present": ("Axlo",), "negated": ("Axlo",)}, "Not at Axlo.", True),
    ],
)
def test_what_a_scenario_asks_of_an_answer(check, answer, met):
    query = Query(text="Where does Oren work?", scope=Scope(user="u"), now=datetime.now(UTC))
    assert expectation(Check(read="ask", **check), query).met_by(answer) is met


def test_a_good_answer_does_not_excuse_what_the_memory_got_wrong(server, models):
    server.script = verdicts(True)

    def failures(**settings):
        probes = figures("bm25", "lifecycle:smoke", **settings)["probes"]
        return {p["id"]: p["cause"] for p in probes if p["cause"] not in (None, "no_abstention")}

    assert failures(**models).keys() >= failures().keys() != set()


def test_a_run_without_answers_imports_no_model_code(tmp_path):
    script = (
        "import sys, pytest_memeval\n"
        "pytest_memeval.evaluate('none', ['locomo:smoke', 'lifecycle:smoke'])\n"
        "heavy = {'openai', 'nltk', 'httpx', 'httpx2', 'genai_prices'}\n"
        "print(*(heavy | {'pytest_memeval.models.client'}) & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stdout.strip()) == (0, b""), done.stderr


def test_the_official_profile_owns_up_to_its_reader():
    report = evaluate("bm25", "locomo:smoke", profile="official", answer={"mode": "harness"})
    assert "The reader's prompt is ours." in report.suites[0].departures
    departing = [w.message for w in report.warnings if w.code == "departs_from_official"]
    assert any("category 5" in message for message in departing)
    assert {row.protocol for row in report.metrics if row.name == "answer.f1"} == {"locomo"}


def test_f1_on_users_data_reads_chinese():
    gold = CustomAnswer(text="北京")
    assert gold.string_scores("北京。") == {"answer.f1": 1}
    assert gold.string_scores("在北京") == {"answer.f1": 0.8}
