"""All that an engine is given, recorded and searched for what it must not see."""

import re
from dataclasses import asdict
from uuid import UUID

import pytest

from pytest_memeval import Event, Query
from tests.suites.shared.support import copy_smoke, edit, load, read_json, run

SUITES = ["locomo", "longmemeval", "rhelm", "beam", "custom", "memora", "memoryagentbench"]
LAYOUTS = {
    "default": {},
    "official": {"profile": "official"},
    "sessions": {"ingest": "sessions"},
    "shared": {"shared_store": True},
}
REAL = {
    "locomo": "data/locomo",
    "longmemeval": "data/longmemeval/longmemeval_oracle_sample_seed_42.json",
    "rhelm": "data/rhelm",
    "beam": "data/beam",
}
SCOPE = re.compile(r"u[0-9a-f]{12}-user\d*__w[0-9a-f]{12}-default")


class Recorder:
    features = {"scopes", "source_ids"}

    def __init__(self):
        self.given = []

    def reset(self):
        pass

    def ingest(self, events):
        self.given += events

    def query(self, query):
        self.given.append(query)
        return []


def given_by(suite):
    recorder = Recorder()
    run(suite, recorder)
    return recorder.given


def check_names_are_opaque(given):
    events = [item for item in given if isinstance(item, Event)]
    assert events
    assert {type(item) for item in given} == {Event, Query}
    assert len({event.id for event in events}) == len(events)
    for name in {name for event in events for name in (event.id, event.session)}:
        assert str(UUID(name)) == name
    assert all(SCOPE.fullmatch(scope.key) for scope in {item.scope for item in given})
    assert all(event.time.tzinfo and event.time.year > 2000 for event in events)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", SUITES)
def test_names_are_opaque(name, layout):
    check_names_are_opaque(given_by(load(name, **LAYOUTS[layout])))


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", REAL)
def test_names_are_opaque_in_the_real_data(real_file, name, layout):
    check_names_are_opaque(given_by(load(name, real_file(REAL[name]), **LAYOUTS[layout])))


def without_names(given):
    return [
        {key: value for key, value in asdict(item).items() if key not in ("id", "session", "scope")}
        for item in given
    ]


def relabel_longmemeval(records):
    for number, record in enumerate(records):
        ids = [f"other{place}" for place, _ in enumerate(record["haystack_session_ids"])]
        record.update(
            question_id=f"other{number}",
            question_type="multi-session",
            answer="other",
            haystack_session_ids=ids,
            answer_session_ids=ids[:1],
        )
        for turn in (turn for session in record["haystack_sessions"] for turn in session):
            turn["has_answer"] = not turn.get("has_answer")


def relabel_locomo(records):
    for number, record in enumerate(records):
        record.update(sample_id=f"other{number}", observation={}, session_summary={})
        for qa in record["qa"]:
            qa.update(answer="other", adversarial_answer="other", category=1, evidence=["D1:1"])
        for turns in record["conversation"].values():
            for turn in turns if isinstance(turns, list) else ():
                turn.update(dia_id=turn["dia_id"] + "0", query="other")


def relabel_custom(records):
    for number, record in enumerate(records):
        record.update(id=f"other{number}", metadata={"note": "other"})
        for place, session in enumerate(record["sessions"]):
            session["id"] = f"other{place}"
            for turn in session["turns"]:
                turn.pop("id", None)
        for asked in record["questions"]:
            asked.update(answer="other", type="other", axis="decay", evidence=["other0"])


def relabel_rhelm(records):
    for number, record in enumerate(records):
        record.update(
            id=f"other{number}",
            answer="other",
            question_type="fact",
            supporting_evidence=["2024-02-03:1"],
            characteristics=["other"],
        )


def relabel_beam(records):
    for questions in records[0].values():
        for asked in questions:
            labels = dict.fromkeys(asked.keys() - {"question"}, "other")
            asked.update(labels, source_chat_ids=[1])


def relabel_memora(records):
    (chat,) = records
    chat.update(session_type="other", operation="add", operation_details={"item": "westerns"})
    for turn in chat["conversation"]:
        turn["share_memory"] = not turn["share_memory"]


def relabel_memoryagentbench(records):
    for record in records:
        record["answers"] = [["other"] for _ in record["answers"]]


RELABELLED = {
    "memora": ("weekly/gardener/conversations/session_0003.json", relabel_memora),
    "memoryagentbench": ("", relabel_memoryagentbench),
    "longmemeval": ("", relabel_longmemeval),
    "locomo": ("", relabel_locomo),
    "custom": ("", relabel_custom),
    "rhelm": ("QA_final/low_score_qa_Maren_T._Oduya_all_validated.jsonl", relabel_rhelm),
    "beam": ("chats/100K/1/probing_questions/probing_questions.json", relabel_beam),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", SUITES)
def test_an_engine_sees_the_same_whatever_the_labels_are(tmp_path, name, layout):
    options = LAYOUTS[layout] | ({"category_5": True} if name == "locomo" else {})
    data = copy_smoke(name, tmp_path)
    before = load(name, data, **options)
    seen = without_names(given_by(before))
    file, relabel = RELABELLED[name]
    edit(data / file, relabel)
    after = load(name, data, **options)
    assert after.hash != before.hash
    assert without_names(given_by(after)) == seen


def test_turns_and_questions_arrive_unchanged_and_by_date(real_file):
    path = real_file("data/longmemeval/longmemeval_single.json")
    (record,) = read_json(path)
    *events, query = given_by(load("longmemeval", path))
    dated = zip(record["haystack_dates"], record["haystack_sessions"], strict=True)
    assert [(f"{e.time:%Y/%m/%d %H:%M}", e.role, e.text) for e in events] == [
        (date[:10] + date[16:], turn["role"], turn["content"])
        for date, turns in sorted(dated, key=lambda pair: pair[0])
        for turn in turns
    ]
    assert query.text == record["question"]
    assert f"{query.now:%Y/%m/%d %H:%M:%S}" == record["question_date"][:10] + " 23:59:59"
