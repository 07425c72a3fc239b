"""Benchmarks as they circulate: wrapped, converted, annotated again, or with labels missing."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval import Evidence, InputError
from pytest_memeval.suites.shared import scanner
from pytest_memeval.suites.shared.records import RecordFile, read_record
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
    write_json,
)
from tests.suites.shared.test_bad_input import (
    BEAM_CHAT,
    BEAM_QUESTIONS,
    MEMORA_QUESTIONS,
    RHELM_QUESTIONS,
    message_of,
)

NOTES = {"note": "a sample", "size": 1.5e-7, "counts": {"qa": 3}, "tags": ["a", {"b": []}]}
WRAPPERS = {
    "beside notes": lambda records: {**NOTES, "questions": records, "after": NOTES},
    "deeper": lambda records: {"info": NOTES, "data": {"test": records}},
    "by id": lambda records: {"info": NOTES, **{f"k{n}": r for n, r in enumerate(records)}},
    "by id, deeper": lambda records: {"data": {f"k{n}": r for n, r in enumerate(records)}, **NOTES},
}


def hashes(suite):
    return {case.id: case.hash for case in suite.cases}


def told(suite):
    return [(e.text, e.role) for case in suite.cases for e in events_of(case.load())]


def wanted(suite):
    return {key: (gold.unit, gold.ids) for key, gold in golds_of(suite).items()}


def records_in(path):
    return [value for value, _ in RecordFile(path)]


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    ("name", "file"),
    [
        *[(name, "") for name in ("locomo", "longmemeval", "custom", "memoryagentbench")],
        ("rhelm", RHELM_QUESTIONS),
        ("beam", BEAM_CHAT),
        ("beam", BEAM_QUESTIONS),
        ("memora", MEMORA_QUESTIONS),
    ],
)
def test_wrapped_records_are_the_same_cases(tmp_path, name, file, wrapper):
    data = copy_smoke(name, tmp_path)
    write_json(data / file, WRAPPERS[wrapper](records_in(data / file)))
    assert hashes(load(name, data)) == hashes(load(name))


@given(st.sampled_from(list(WRAPPERS)), st.sampled_from(["utf-8", "utf-16"]), st.integers(1, 30))
def test_wrapped_records_are_found_at_any_chunk_size(wrapper, encoding, chunk):
    records = [{"metadata": {"x": {"qa": []}}, "n": n, "qa": ["é"]} for n in range(3)]
    with TemporaryDirectory() as folder, patch.object(scanner, "_CHUNK", chunk):
        path = Path(folder) / "data"
        for text in (json.dumps(WRAPPERS[wrapper](records)), "\n".join(map(json.dumps, records))):
            path.write_text(text, encoding)
            assert [read_record(path, span) for _, span in RecordFile(path, ["qa"])] == records


def test_a_wrapped_file_cut_anywhere_is_refused(tmp_path):
    whole = json.dumps({"a": 12, "data": {"k": {"qa": []}, "l": {"qa": []}}, "z": [1]})
    for end in range(1, len(whole)):
        (path := tmp_path / "cut.json").write_text(whole[:end])
        with pytest.raises(InputError, match="cut off"):
            list(RecordFile(path, ["qa"]))


def test_a_key_is_the_id_of_a_record_that_has_none(tmp_path):
    records = {r.pop("question_id"): r for r in read_json(SMOKE / "longmemeval.json")}
    path = write_json(tmp_path / "keyed.json", records)
    assert hashes(load("longmemeval", path)) == hashes(load("longmemeval"))


@pytest.mark.parametrize(
    ("shape", "problem"),
    [
        (lambda r: {"dev": r[:1], "test": r[1:]}, "records under both 'dev' and 'test'"),
        (lambda r: {"a": r[0], "b": r[1] | {"qa": 0, "conversation": 0}}, "record 2 (smoke-2)"),
        (lambda r: {key: {"0": r[0][key]} for key in r[0]}, 'orient="records"'),
        (lambda r: {"data": read_json(SMOKE / "longmemeval.json")}, "suite=longmemeval"),
        (lambda r: [{"messages": []}], "suite=custom"),
    ],
)
def test_what_cannot_be_unwrapped_gets_the_cause(tmp_path, shape, problem):
    path = write_json(tmp_path / "data.json", shape(read_json(SMOKE / "locomo.json")))
    assert problem in message_of("locomo", path)


@pytest.mark.parametrize(
    ("text", "problem"), [("```json\n[]\n```", "code fence"), ("[\n// mine\n{}]", "has a comment")]
)
def test_what_was_pasted_around_the_json_is_named(tmp_path, text, problem):
    (path := tmp_path / "data.json").write_text(text)
    assert problem in message_of("locomo", path)


def test_another_benchmarks_folder_is_recognised():
    assert "Use --memeval-suite=rhelm" in message_of("locomo", SMOKE / "rhelm")
    assert "Use --memeval-suite=beam" in message_of("custom", SMOKE / "beam")


def flattened(record):
    """As retrieval baselines keep it: one list of turns, with no ids."""
    chat = record["conversation"]
    turns = [
        {"timestamp": chat[f"{key}_date_time"]} | {k: v for k, v in turn.items() if k != "dia_id"}
        for key in chat
        if isinstance(chat[key], list)
        for turn in chat[key]
    ]
    return {"conversation": turns, "question": record["qa"]}


def test_the_real_locomo_without_turn_ids_has_the_same_cases(tmp_path, real_file):
    real = real_file("data/locomo/data/locomo10.json")
    path = write_json(
        tmp_path / "rag.json", {r["sample_id"]: flattened(r) for r in read_json(real)}
    )
    copy = load("locomo", path)
    assert hashes(copy) == hashes(load("locomo", real))
    assert "is not the official locomo" in copy.warnings["unknown_data"]
    assert "derived_turn_ids" in copy.warnings


@pytest.mark.parametrize("evidence", ["D0:1", "D1:0", "D9:1"])
def test_turns_are_not_numbered_against_the_evidence(tmp_path, evidence):
    record = flattened(read_json(SMOKE / "locomo.json")[0])
    record["question"][0]["evidence"] = [evidence] * 2
    assert "Give each turn its 'dia_id'" in message_of(
        "locomo", write_json(tmp_path / "a", [record])
    )


@pytest.mark.parametrize(
    "spell",
    [
        lambda n: ["Multi-Hop", "temporal reasoning", "open_domain", "SingleHop", "adversarial"][
            n - 1
        ],
        lambda n: f"category_{n}",
        lambda n: ["1-multi-hop", "2 (Temporal)", 3.0, " 4", "5: adversarial"][n - 1],
    ],
)
def test_locomo_categories_may_be_spelled_otherwise(tmp_path, spell):
    def change(records):
        for qa in (qa for record in records for qa in record["qa"]):
            qa["category"] = spell(qa["category"])
            qa["answer"] = [qa["answer"]] if "answer" in qa else float("nan")

    path = edit(copy_smoke("locomo", tmp_path), change)
    assert hashes(load("locomo", path, category_5=True)) == hashes(load("locomo", category_5=True))


def test_a_converted_locomo_keeps_its_own_types_and_may_count_from_zero(tmp_path):
    turns = [{"speaker": "u", "dia_id": f"D0:{n}", "content": f"turn {n}"} for n in range(2)]
    chat = {"session_0": turns, "session_0_date_time": "2022-04-04", "session_1": None}
    qa = [
        {
            "question": "?",
            "answer": ["red", "dark crimson"],
            "evidence": ["D0:0"],
            "category": "Odd",
        },
        {"question": "?", "answer": "a", "evidence": ["D0"], "category": 4},
        {"question": "?", "answer": "a", "category": 4},
    ]
    suite = load(
        "locomo", write_json(tmp_path / "a", [{"qa": qa, "conversation": json.dumps(chat)}])
    )

    first, by_session, unlabelled = golds_of(suite).values()
    assert first.ids == {"turn": {"D0:0"}, "session": {"S0"}}
    assert (by_session.unit, by_session.ids) == ("session", {"turn": set(), "session": {"S0"}})
    assert not any(unlabelled.ids.values())
    assert suite.cases[0].probes[0].tags == {"question_type": "odd"}
    assert first.answer.met_by("Dark crimson.") and not first.answer.met_by("dark")
    assert first.answer.string_scores("dark crimson") == {"answer.f1": 1}
    assert first.answer.reference == "red (also right: dark crimson)"
    assert {"other_question_types", "answer_lists", "session_labels_only", "no_evidence"} <= set(
        suite.warnings
    )


def turns_of(records):
    return [turn for r in records for session in r["haystack_sessions"] for turn in session]


def everything():
    return Scripted(lambda events, query: [Evidence(e.text, source_ids=[e.id]) for e in events])


def test_without_turn_marks_longmemeval_is_scored_by_session(tmp_path):
    path = edit(
        copy_smoke("longmemeval", tmp_path),
        lambda records: [turn.pop("has_answer", None) for turn in turns_of(records)],
    )
    suite = load("longmemeval", path)
    copy, clean = run(suite, everything()), run(load("longmemeval"), everything())

    for key, score in clean.items():
        kept = {name: value for name, value in score.scores.items() if not name.startswith("turn")}
        assert (copy[key].outcome, copy[key].scores) == (score.outcome, kept)
    assert "5 questions" in suite.warnings["session_labels_only"]
    assert set(suite.protocols.values()) == {"ours"}
    assert 'ingest = "sessions"' in message_of("longmemeval", path, profile="official")


def test_evidence_in_an_assistants_turn_is_scored_apart():
    suite = load("longmemeval", top_k=50)
    apart = [
        s for s in run(suite, everything()).values() if s.outcome == "unsupported" and s.scores
    ]
    assert [score.scores["assistant_session.recall_all@50"] for score in apart] == [1]
    assert all(name.startswith("assistant_session.") for name in apart[0].scores)
    nothing = run(suite, Scripted(lambda events, query: [])).values()
    assert [s.scores.get("assistant_session.recall_all@50") for s in nothing].count(0) == 1
    assert "1 question" in suite.warnings["assistant_evidence"]


def test_longmemeval_turns_may_be_written_as_chat_apis_do(tmp_path):
    def change(records):
        for turn in turns_of(records):
            turn["role"] = {"user": "Human", "assistant": "AI"}[turn["role"]]
            turn["content"] = [{"type": "text", "text": turn["content"]}]
        for record in records:
            record["question_type"] = record["question_type"].replace("-", "_")
            record["haystack_sessions"][0] += [
                {"role": "system", "content": "Be brief."},
                {"role": "assistant", "content": None},
            ]

    suite = load("longmemeval", edit(copy_smoke("longmemeval", tmp_path), change))
    assert (told(suite), wanted(suite)) == (told(load("longmemeval")), wanted(load("longmemeval")))
    assert "7 system turns" in suite.warnings["system_turns"]


def test_a_rhelm_question_that_names_only_a_day_is_scored_by_session(tmp_path):
    data = copy_smoke("rhelm", tmp_path)
    edit(data / RHELM_QUESTIONS, lambda r: r[0].update(supporting_evidence=["2024-03-09"]))
    gold = next(iter(golds_of(load("rhelm", data)).values()))
    assert (gold.unit, gold.ids["session"], gold.ids["source"]) == (
        "session",
        {"2024-03-09"},
        set(),
    )


@pytest.mark.parametrize(
    ("name", "file", "outcomes"),
    [
        ("custom", "custom_with_empty_turn.jsonl", ["passed"]),
        ("custom", "custom_with_openai_turns.jsonl", ["passed"]),
        ("locomo", "locomo_rag_shape.json", ["passed"]),
        ("locomo", "locomo_refined_shape.json", ["passed"]),
        ("locomo", "locomo_style_from_longmemeval.json", ["passed"]),
        ("longmemeval", "longmemeval_wrapped.json", ["passed"]),
        ("longmemeval", "longmemeval_no_has_answer.json", ["passed"]),
        ("longmemeval", "longmemeval_assistant_evidence.json", ["passed", "unsupported"]),
    ],
)
def test_shapes_from_public_repositories(real_file, name, file, outcomes):
    def kayak(events, query):
        return [Evidence(e.text, source_ids=[e.id]) for e in events if "kayak" in e.text]

    scores = run(load(name, real_file(f"field/inputs/{file}")), Scripted(kayak)).values()
    assert [score.outcome for score in scores] == outcomes
    assert all(set(score.scores.values()) == {1} for score in scores)
