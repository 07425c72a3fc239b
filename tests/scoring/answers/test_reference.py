"""Our answer metrics against values from each benchmark's own code."""

import json
import re
from math import isnan
from statistics import fmean

import pytest

from pytest_memeval.scoring.answers.token_f1 import stem
from pytest_memeval.suites.beam import formulas as beam
from pytest_memeval.suites.locomo.answers import LocomoAnswer, locomo_f1
from pytest_memeval.suites.rhelm.answers import RhelmAnswer, accuracy_and_quality


def near(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


@pytest.fixture
def reference(real_file):
    return lambda name: json.loads(real_file(f"reference/{name}.json").read_bytes())


def test_locomo_stems(reference):
    stems = reference("locomo_stems")["stems"]
    assert len(stems) == 1597
    assert {word: stem(word) for word in stems} == stems


def test_locomo_f1_per_question_and_per_category(reference):
    data = reference("locomo_f1")
    by_category = {}
    for row in data["vectors"]:
        wanted = LocomoAnswer(question_type=str(row["category"]), text=str(row["gold"]))
        exact = locomo_f1(row["prediction"], wanted.text, wanted.question_type)
        score = wanted.string_scores(row["prediction"])["answer.f1"]
        assert (exact, score) == near((row["f1"], row["f1_rounded"])), row
        by_category.setdefault(wanted.question_type, []).append(score)
    means = {name: {"n": len(f1), "mean": round(fmean(f1), 3)} for name, f1 in by_category.items()}
    assert means == data["aggregate"]["by_category"]
    overall = fmean(f1 for scores in by_category.values() for f1 in scores)
    assert round(overall, 3) == data["aggregate"]["overall"]


def test_rhelm_string_metrics(reference):
    rows = reference("rhelm_metrics")["vectors"]
    assert len(rows) == 63
    for row in rows:
        scores = RhelmAnswer(text=str(row["gold"])).string_scores(row["prediction"])
        names = ("exact_match", "contains_answer", "fuzzy_match")
        assert scores == near({f"answer.{name}": row[name] for name in names})


def test_rhelm_replies_match_where_its_own_code_reads_them(reference):
    rows = reference("rhelm_metrics")["judge_reply_parsing"]
    for row in rows[:8]:
        accuracy, quality = accuracy_and_quality(row["reply"])
        assert {"accuracy_score": accuracy + 0.0, "overall_score": quality} == near(row["expected"])
    # RHELM's code scores each of the others 0. We read a bare fence, and refuse the rest.
    assert accuracy_and_quality(rows[8]["reply"]) == (True, 0.8)
    assert len(rows[12:]) == 12
    for row in rows[12:]:
        with pytest.raises(ValueError, match="must be"):
            accuracy_and_quality(row["reply"])


def test_beam_event_ordering(reference):
    def plain(line):
        return re.sub(r"^\d+\. ", "", line.strip().lower())

    rows = reference("beam_metrics")["event_ordering"]
    assert len(rows) == 60
    for row in rows:
        lines = beam.align(row["response"], row["rubric"], lambda a, b: plain(a) == plain(b))
        assert lines == row["aligned"]
        found, expected = beam.ordering(lines, row["rubric"]), row["expected"]
        for name in ("precision", "recall", "f1"):
            assert getattr(found, name) == near(expected[name]), row
        if expected["tau_norm"] is None or isnan(expected["tau_norm"]):
            assert found.tau_norm is None
        else:
            assert found.tau_norm == near(expected["tau_norm"]), row
            assert found.tau_norm * found.f1 == near(expected["final_score"]), row


def test_beam_rubric_under_both_half_credit_rules(reference):
    rows = reference("beam_metrics")["rubric"]
    assert len(rows) == 40
    for row in rows:
        # BEAM's first scorer kept half marks for this one ability.
        kept = row["ability"] == "event_ordering"
        assert beam.rubric_mean(row["verdicts"], kept) == near(row["score_at_b2a3ee8"])
        assert beam.rubric_mean(row["verdicts"], True) == near(row["score_with_half_credit"])
