"""Memora: its real files, its own FAMA values, and runs with a reader and a judge."""

import pytest

from pytest_memeval import Evidence, evaluate
from pytest_memeval.suites.memora.answers import fama
from tests.models.conftest import _imported, server  # noqa: F401
from tests.models.project import Figures
from tests.suites.shared.support import (
    Scripted,
    copy_smoke,
    edit,
    events_of,
    golds_of,
    load,
    read_json,
    run,
)
from tests.suites.shared.test_bad_input import MEMORA_QUESTIONS, message_of

TODOS = ("weekly-gardener", "activity_todos_14")


def test_fama_equals_its_own_code(real_file):
    vectors = read_json(real_file("reference/memora.json"))["vectors"]
    assert len(vectors) == 336
    for v in vectors:
        counts = (
            v[f"{kind}_{n}"] for kind in ("presence", "forgetting") for n in ("correct", "total")
        )
        assert fama(*counts) == pytest.approx(v["fama"], abs=1e-9)


def test_the_real_sample(real_file):
    suite = load("memora", real_file("data/memora/LICENSE").parent)
    golds = golds_of(suite)
    assert len(golds) == 45 and all(gold.ids["session"] for gold in golds.values())
    assert set(suite.warnings) == {"unknown_data", "no_official_metric"}

    movies = golds["weekly-software_engineer", "pref_movies_general_163"]
    assert movies.ids["session"] == {"S74", "S86", "S92", "S138"}
    # Session 84 withdraws one taste, and brings in another that session 138 withdraws.
    first, second = movies.changes
    assert "S84" in first.new and second.old == {"S84"}
    email = golds["weekly-software_engineer", "content_email_writeup_163_email_writeup_1"]
    assert (email.ids["session"], email.changes) == ({"S13", "S64", "S91"}, ())

    events = events_of(suite.cases[2].load())
    assert len(events) == 2636
    assert [event.time for event in events] == sorted(event.time for event in events)
    assert len({event.time for event in events}) == 163
    assert {(event.role, event.speaker) for event in events} == {
        ("user", None),
        ("assistant", None),
    }


def returning(*starts, **more):
    def reply(events, query):
        found = [next(e for e in events if e.text.startswith(start)) for start in starts]
        return [Evidence(e.text, source_ids=[e.id], **more.get(e.text[0], {})) for e in found]

    return Scripted(reply)


@pytest.mark.parametrize(
    ("engine", "outcome", "current", "stale"),
    [
        (returning("One more task"), "passed", 1, 0),
        (returning("One more task", "I need to repaint"), "passed", 1, 0),
        (returning("I need to repaint", "One more task"), "failed", 0, 1),
        # The chat that withdraws a value is no fault, nor is one that is given as history.
        (returning("The gate is painted", "I need to repaint", "One more task"), "passed", 1, 0),
        (returning("I need to repaint", "One more task", I={"current": False}), "passed", 1, 0),
        (returning(), "failed", 0, 0),
    ],
)
def test_what_was_withdrawn_must_not_come_first(engine, outcome, current, stale):
    score = run(load("memora"), engine)[TODOS]
    found = [score.scores[f"session.{name}_first@10"] for name in ("current", "stale")]
    assert (score.outcome, *found) == (outcome, current, stale)
    assert (score.cause == "stale_value") == bool(stale)


def test_each_check_is_one_call_of_the_judge(server):  # noqa: F811
    def reply(request):
        if request.model == "reader":
            return "Renew the passport and repaint the gate. You spent $7.75. Try heist films."
        return "No." if "westerns" in request.tag("check") else "YES"

    server.script = reply
    answer = {"mode": "harness", "model": server.table("reader")}
    for judge in ({"model": server.table("judge")}, {"mode": "local"}):
        report = evaluate("bm25", "memora:smoke", answer=answer, judge=judge)
        figures = Figures(report.model_dump(mode="json"))
        assert [p["scores"]["answer.fama"] for p in figures.probes().values()] == [1, 0.5, 1]
        assert figures.metric("answer.forgetting") == (0.5, 2)
        assert figures.probes()["activity_todos_14"]["outcome"] == "failed"
    assert [request.model for request in server.requests].count("judge") == 5


def test_missing_files_are_named(tmp_path):
    data = copy_smoke("memora", tmp_path)
    assert "lacks the size monthly. It has weekly" in message_of("memora", data, tier="monthly")
    (data / "weekly/gardener/conversations/session_0005.json").unlink()
    assert "1 place" in load("memora", data).warnings["unresolved_evidence"]
    edit(data / MEMORA_QUESTIONS, lambda r: r[0]["questions"]["reasoning"][0].pop("evaluation"))
    assert "reasoning[0]: the field 'evaluation' is missing" in message_of("memora", data)
