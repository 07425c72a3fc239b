"""The protocol in deterministic mode, as an engine meets it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval import Evidence, Refused, Unsupported
from pytest_memeval.adapters.bm25 import Bm25
from pytest_memeval.adapters.controls import FullContext, NoMemory
from pytest_memeval.suites.streammembench.scoring.judges import OverlapJudge
from pytest_memeval.suites.streammembench.scoring.overlap import overlap
from pytest_memeval.suites.streammembench.stream import Anchor, Task
from tests.suites.streammembench.support import (
    GATE,
    SAFE,
    ExportingSpy,
    Spy,
    anchor,
    column,
    load,
    outcomes,
    play,
    result_rows,
    segment,
    write_day,
)

FEEDBACK = "You missed this: safe code safe7 Please answer again."
SUT = {"mode": "sut"}


class Answering(ExportingSpy):
    """Answers with what it finds, and with the request, so that it heeds feedback."""

    def answer(self, query):
        self.calls.append(("answer", query))
        found = [event.text for event in self.events if query.text.split()[1] in event.text]
        return " ".join([*found, query.text]) if found or "feedback" in query.text else None


@pytest.mark.parametrize(
    ("label", "text", "share"),
    [
        ("Blue key, blue KEY", "the key", 1 / 2),
        ("user_id 42", "user id 42", 1 / 2),
        ("钥匙在 drawer", "匙drawer", 2 / 4),
        ("café", "caf", 1),
        ("?!", "?!", 0),
    ],
)
def test_overlap_counts_distinct_tokens(label, text, share):
    assert overlap(label, text) == share


# With the Kelvin sign and the dotted I, whose lower cases are ASCII.
TEXTS = st.lists(st.sampled_from([*"aAkKi_1 ?-\né钥匙。\u212a\u0130\ud800", " a ", " K "])).map(
    "".join
)


@given(TEXTS, TEXTS)
def test_overlap_is_the_benchmarks_rule(label, text):
    wanted, present = (
        {token.lower() for token in re.findall("[A-Za-z0-9_]+|[\u4e00-\u9fff]", one)}
        for one in (label, text)
    )
    assert overlap(label, text) == len(wanted & present) / max(1, len(wanted))


@pytest.mark.parametrize(
    ("answer", "affirmed"), [("a b 0 1 2", True), ("a 0 1 2", False), ("a b c d 0 1", False)]
)
def test_an_answer_must_reach_both_thresholds(answer, affirmed):
    task = Task(request="?", expected_behavior="0 1 2 3 4 5 6 7 8 9")
    about = {"id": "", "evidence_id": "", "evidence_type": "", "observations": ()}
    one = Anchor(**about, statement="a b c d", initial=task, followup=task)
    assert OverlapJudge("en").review(one, task, answer).affirmed is affirmed


def test_each_anchor_is_asked_revised_stored_and_followed_up(suite, folder):
    spy = Spy()
    play(suite, spy, folder)
    assert spy.log()[:10] == [
        ("ingest", ["shed code shed7", "rain"]),
        ("query", "open shed"),
        ("ingest", ["open shed", "shed code shed7", "Thanks, that helps."]),
        ("query", "lend shed"),
        ("query", "open safe"),
        ("query", f"open safe\n{FEEDBACK}"),
        ("ingest", ["open safe", FEEDBACK]),
        ("query", "lend safe"),
        ("ingest", ["nothing happens"]),
        ("ingest", ["gate code gate7"]),
    ]
    times = [what[0].time if kind == "ingest" else what.now for kind, what in spy.calls]
    assert times == sorted(times)


def test_the_four_metrics(suite, folder):
    played = play(suite, Answering(), folder, answer=SUT)
    assert column(played, "fidelity") == [1, 0, 1, 0]
    assert column(played, "initial_evidence_use") == [1, 0, 1, 0]
    assert column(played, "feedback_incorporation") == [None, 1, None, 1]
    assert column(played, "followup_reuse") == [1, 1, 1, 1]
    assert outcomes(played) == ["passed", "failed", "passed", "failed"]
    assert played.results[1].cause == "never_stored"


def test_an_engine_that_ignores_exchanges_fails_the_follow_up(suite, folder):
    class StreamOnly(Answering):
        def ingest(self, events):
            if not events[0].text.startswith("open"):
                super().ingest(events)

    played = play(suite, StreamOnly(), folder, answer=SUT)
    assert column(played, "feedback_incorporation") == [None, 1, None, 1]
    assert column(played, "followup_reuse") == [1, 0, 1, 0]


def test_the_engine_revises_from_request_answer_and_feedback(suite, folder):
    engine = Answering()
    play(suite, engine, folder, answer=SUT)
    revision = f"open safe\n\nYour first answer: \n\nMy feedback: {FEEDBACK}"
    assert ("answer", revision) in engine.log()
    stored = [what for kind, what in engine.calls if kind == "ingest"][2]
    assert [(event.role, event.text) for event in stored] == [
        ("user", "open safe"),
        ("user", FEEDBACK),
        ("assistant", revision),
    ]


def test_an_empty_memory_scores_nothing(suite, folder):
    played = play(suite, NoMemory(), folder)
    assert {value for result in played.results for value in result.scores.values()} == {0}


def test_full_context_is_judged_on_all_it_holds_but_stores_a_short_answer(tmp_path, folder):
    lines = [f"filler number {n}" for n in range(300)]
    data = write_day(tmp_path, [segment(0, [*lines, "shed code shed7"], [anchor("shed")])])
    assert outcomes(play(load(data), FullContext(), folder)) == ["passed"]
    assert len(result_rows(folder)[0]["initial_answer"]) <= 800


def test_fidelity_counts_only_what_the_segment_added(tmp_path, folder):
    # The second anchor's fact is by then in the memory, from feedback on the first.
    day = [segment(0, ["rain"], [anchor("safe")] * 2), segment(1, ["sun"], [anchor("safe")])]
    played = play(load(write_day(tmp_path, day)), ExportingSpy(), folder)
    assert column(played, "initial_evidence_use") == [0, 1, 1]
    assert column(played, "fidelity") == [0, 0, 0]


def test_a_rewritten_record_is_newly_saved(suite, folder):
    class OneProfile(Spy):
        def export(self, request):
            return [Evidence(" ".join(e.text for e in self.events if "code" in e.text))]

    assert column(play(suite, OneProfile(), folder), "fidelity") == [1, 0, 1, 0]


def test_without_export_fidelity_is_null_and_has_a_stand_in(suite, folder):
    played = play(suite, Spy(), folder)
    assert column(played, "fidelity") == [None] * 4
    assert column(played, "fidelity_by_query") == [1, 0, 1, 0]
    assert set(played.results[0].warnings) == {
        "stream_no_export",
        "stream_no_reader",
        "stream_deterministic",
    }


def test_fidelity_by_query_spares_an_engine_its_exports(data, folder):
    engine = ExportingSpy()
    played = play(load(data, fidelity="by_query"), engine, folder)
    assert column(played, "fidelity") == [None] * 4
    assert column(played, "fidelity_by_query") == [1, 0, 1, 0]
    assert "export" not in [method for method, _ in engine.calls]


def test_answer_controls_are_not_dropped_in_silence(suite, folder):
    played = play(suite, Spy(), folder, answer={"mode": "harness", "controls": ["no_context"]})
    assert {result.arm for result in played.results} == {"sut"}
    assert "--memeval-against" in played.results[0].warnings["stream_no_controls"]


def test_no_label_reaches_the_engine(suite, folder):
    engine = Answering()
    play(suite, engine, folder, answer=SUT)
    assert {kind for kind, _ in engine.calls} == {"ingest", "query", "answer", "export"}
    assert "LABEL" not in repr(engine.calls)
    assert "seg" not in repr(engine.calls)
    told = [repr(call) for call in engine.calls if "safe7" in repr(call)]
    assert "You missed this" in told[0]


def test_a_selected_anchor_meets_the_history_of_a_whole_run(suite, tmp_path):
    whole, part = Spy(), Spy()
    expected = play(suite, whole, tmp_path / "whole").results[2]
    assert play(suite, part, tmp_path / "part", only=[GATE]).results == [expected]
    assert part.log() == whole.log()[: len(part.log())]
    assert part.log()[-1] == ("query", "lend gate")


def test_own_answers_need_the_answer_method(suite, folder):
    spy = Spy()
    played = play(suite, spy, folder, answer=SUT)
    assert set(outcomes(played)) == {"unsupported"}
    assert "answer(query)" in played.results[0].reason
    assert spy.calls == []


@pytest.mark.parametrize("method", ["ingest", "query", "answer"])
def test_an_unsupported_call_is_never_a_zero(suite, folder, method):
    def decline(_):
        raise Unsupported("not here")

    engine = Answering()
    setattr(engine, method, decline)
    assert set(outcomes(play(suite, engine, folder, answer=SUT))) == {"unsupported"}


def test_a_refused_write_is_recorded_and_play_goes_on(suite, folder):
    class Picky(ExportingSpy):
        def ingest(self, events):
            if events[0].text.startswith("gate"):
                raise Refused("no gates")
            super().ingest(events)

    played = play(suite, Picky(), folder)
    assert column(played, "fidelity") == [1, 0, 0, 0]
    assert played.refusals == ["no gates"]


def test_the_result_jsonl(suite, folder):
    play(suite, ExportingSpy(), folder)
    rows = result_rows(folder)
    assert rows[0]["feedback_incorporation"] is None
    assert rows[0]["metadata"]["feedback_incorporation_applicable"] is False
    assert rows[0]["revised_answer"] == ""
    metadata = rows[1].pop("metadata")
    assert rows[1] == {
        "run_id": "run",
        "system_name": "spy",
        "participant": "LABEL_who",
        "day": "DAY1",
        "evidence_id": "LABEL_id_safe",
        "fidelity": 0,
        "initial_evidence_use": 0,
        "feedback_incorporation": 0,
        "followup_reuse": 1,
        "initial_answer": "",
        "feedback": FEEDBACK,
        "revised_answer": "",
        "followup_answer": f"open safe\n{FEEDBACK}",
    }
    assert metadata["probe"] == f"streammembench::en-LABEL_who::{SAFE}"
    assert metadata["feedback_incorporation_applicable"] is True


def test_any_engine_name_stays_inside_the_folder_without_its_secret(suite, folder):
    play(suite, Spy(), folder, engine="http://me:hunter2hunter2@127.0.0.1:1/../../x")
    assert len(result_rows(folder)) == 4
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in files if "hunter2" in f"{path}{path.read_text()}"]


def test_chinese_gets_chinese_feedback(folder):
    play(load(language="zh"), NoMemory(), folder)
    feedback = result_rows(folder)[0]["feedback"]
    assert feedback == "你漏了这一点：窑的备用钥匙在顶层架子上的绿色茶壶里。请重新回答。"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_smoke_tier_is_neither_free_nor_hopeless(language, folder):
    assert set(outcomes(play(load(language=language), Bm25(), folder))) == {"passed", "failed"}
