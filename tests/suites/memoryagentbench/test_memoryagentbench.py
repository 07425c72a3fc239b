"""MemoryAgentBench: its real rows, its own scores, and the gold that we derive."""

from collections import Counter

import pyarrow
import pyarrow.parquet
import pytest

from pytest_memeval import Evidence, evaluate
from pytest_memeval.suites.memoryagentbench.answers import FactAnswer
from tests.models.conftest import _imported, server  # noqa: F401
from tests.models.project import Figures
from tests.suites.shared.support import (
    SMOKE,
    Scripted,
    copy_smoke,
    edit,
    events_of,
    golds_of,
    load,
    read_json,
    run,
)
from tests.suites.shared.test_bad_input import message_of

NAME = "memoryagentbench"


def test_answer_scores_equal_its_own_code(real_file):
    vectors = read_json(real_file("reference/memoryagentbench.json"))["vectors"]
    assert len(vectors) == 232
    for vector in vectors:
        first, *others = vector["answers"]
        scores = FactAnswer(text=first, also=tuple(others)).string_scores(vector["prediction"])
        wanted = {f"answer.{n}": vector[n] for n in ("substring_exact_match", "exact_match", "f1")}
        assert scores == pytest.approx(wanted, abs=1e-9)


def test_the_real_sample(real_file):
    path = real_file("data/memoryagentbench/Conflict_Resolution.json")
    suite = load(NAME, path)
    golds = golds_of(suite)
    assert [len(events_of(case.load())) for case in suite.cases] == [455, 2310]
    assert len(golds) == 400
    # Counted apart from this code, by matching each question's words.
    changed = Counter(size for (size, id), gold in golds.items() if id[0] == "s" and gold.changes)
    assert changed == {"6k": 74, "32k": 63}
    assert sum(not gold.event_ids for (_, id), gold in golds.items() if id[0] == "s") == 2
    assert "380 of 400" in suite.warnings["derived_gold"]
    assert [case.id for case in load(NAME, path, tier="32k").cases] == ["32k"]
    assert len(golds_of(load(NAME, path, tier="mini"))) == 20
    assert len(events_of(load(NAME, path, profile="official").cases[0].load())) == 2


def test_a_chain_follows_only_current_facts():
    gold = golds_of(load(NAME))["smoke", "mh-000"]
    assert gold.ids["turn"] == {"16", "8"}
    assert [(change.new, change.old) for change in gold.changes] == [({"16"}, {"2"})]


@pytest.mark.parametrize(("order", "outcome"), [(1, "failed"), (-1, "passed")])
@pytest.mark.parametrize("as_one_text", [False, True])
def test_the_overwritten_fact_must_not_outrank_the_new_one(order, outcome, as_one_text):
    def reply(events, query):
        found = [event for event in events if "Ida Varrow was born" in event.text][::order]
        if as_one_text:
            return ["\n".join(event.text for event in found)]
        return [Evidence(event.text, source_ids=[event.id]) for event in found]

    score = run(load(NAME), Scripted(reply, features=()))["smoke", "sh-000"]
    assert (score.outcome, score.scores["turn.recall@10"]) == (outcome, 1)
    assert score.scores["turn.stale_first@10"] == (outcome == "failed")
    assert score.scores["turn.current_first@10"] == (outcome == "passed")


def test_the_hubs_parquet_gives_the_same_cases(tmp_path):
    table = pyarrow.Table.from_pylist(read_json(SMOKE / f"{NAME}.json"))
    pyarrow.parquet.write_table(table, tmp_path / "Conflict_Resolution-00000-of-00001.parquet")
    suite = load(NAME, tmp_path)
    assert (suite.hash, golds_of(suite)) == (load(NAME).hash, golds_of(load(NAME)))


def test_answers_are_matched_and_no_judge_is_called(server):  # noqa: F811
    server.script = lambda request: "Hmm.\nAnswer: curling"
    answer = {"mode": "harness", "model": server.table("reader")}
    report = evaluate(
        "bm25", f"{NAME}:smoke", answer=answer, judge={"model": server.table("judge")}
    )
    figures = Figures(report.model_dump(mode="json"))
    assert figures.metric("answer.exact_match") == figures.metric("pass_rate") == (1 / 7, 7)
    assert {request.model for request in server.requests} == {"reader"}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda r: r[0]["metadata"].update(source="eventqa_full"), "Conflict_Resolution split"),
        (lambda r: r[0]["answers"].pop(), "4 questions and 3 answers"),
        (lambda r: r[0]["answers"][1].clear(), "question 1: its answer is empty"),
        (lambda r: r[0].update(context=r[0]["context"].replace("\n", " ")), "one fact to a line"),
        (lambda r: r.append(r[0]), "records 1 and 3 both have the id"),
    ],
)
def test_a_row_that_makes_no_sense_is_refused(tmp_path, change, problem):
    assert problem in message_of(NAME, edit(copy_smoke(NAME, tmp_path), change))
