"""Chat logs as the data of `custom`."""

import json
from datetime import UTC, datetime

import pytest

from pytest_memeval.suites.logs.reader import read_log
from tests.suites.shared.support import (
    events_of,
    golds_of,
    load,
    pytest_report,
    whole_suite,
    write_json,
)
from tests.suites.shared.test_bad_input import message_of

KAYAK = "My kayak is called Brindle."
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": KAYAK},
    {"role": "assistant", "content": "So your kayak is called Brindle."},
]
OTHERS = [{"role": "user", "content": "Rain fell."}]


def lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def said(path):
    return [[(m.role, m.text) for m in session.messages] for session in read_log([path])]


@pytest.mark.parametrize(
    "write",
    [
        lambda path: lines(path, [{"messages": MESSAGES}, {"messages": OTHERS, "model": "x"}]),
        lambda path: lines(path, [MESSAGES, OTHERS]),
        lambda path: write_json(path, [MESSAGES, OTHERS]),
        lambda path: write_json(path, {"chats": [{"messages": MESSAGES}, {"messages": OTHERS}]}),
        lambda path: lines(
            path,
            [m | {"session_id": f"s{n}"} for n, c in enumerate([MESSAGES, OTHERS], 1) for m in c],
        ),
    ],
)
def test_messages_in_any_layout_are_one_memory(tmp_path, write):
    asked = [
        {"question": "Which kayak?", "quote": "KAYAK is  called"},
        {"question": "?", "evidence": "s2"},
    ]
    lines(tmp_path / "log.questions.jsonl", asked)
    suite = load("custom", write(tmp_path / "log.jsonl"))

    events = events_of(suite.cases[0].load())
    assert [event.id for event in events] == ["s1:2", "s1:3", "s2:1"]
    assert events[0].time < events[2].time
    assert [gold.event_ids for gold in golds_of(suite).values()] == [("s1:2",), ("s2:1",)]
    assert set(suite.warnings) == {"system_turns", "undated_chats"}
    assert load("custom", tmp_path).hash == suite.hash


def test_content_parts_and_tool_calls(tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "tide", "arguments": '{"day": 1}'}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "When?"}, image], "created": 1.7e12},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "noon"},
        {"role": "user", "content": [image]},
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "name": "wind", "arguments": "{}"},
        {"type": "function_call_output", "output": "calm"},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm."},
                {"type": "tool_use", "name": "sun", "input": {"é": 1}},
            ],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "content": [{"type": "text", "text": "six"}]}],
        },
    ]
    path = write_json(tmp_path / "log.json", messages)
    assert said(path) == [
        [
            ("user", "When?"),
            ("assistant", '[calls tide: {"day": 1}]'),
            ("tool", "noon"),
            ("assistant", "[calls wind: {}]"),
            ("tool", "calm"),
            ("assistant", '[calls sun: {"é": 1}]'),
            ("tool", "six"),
        ]
    ]
    assert next(read_log([path])).time == datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)


def chatgpt(**more):
    def node(parent, role, second, *parts, kind="text", **extra):
        content = {"content_type": kind, "parts": list(parts)}
        message = {"author": {"role": role}, "create_time": 1.7e9 + second, "content": content}
        return {"parent": parent, "message": message | extra}

    hidden = {"is_visually_hidden_from_conversation": True}
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "file-1"}
    mapping = {
        "edited": node("profile", "user", 9, "It is Oxmere."),
        "root": {"parent": None, "message": None},
        "profile": node("root", "user", 0, "I like brevity.", metadata=hidden),
        "first": node("profile", "user", 1, picture, KAYAK, kind="multimodal_text"),
        "thought": node("first", "assistant", 2, "Hm.", kind="thoughts"),
        "saved": node("thought", "assistant", 3, "Owns Brindle", recipient="bio"),
        "reply": node(
            "saved", "assistant", 4, {"content_type": "audio_transcription", "text": "Noted."}
        ),
    }
    return {"id": "c1", "create_time": 1.7e9, "mapping": mapping, **more}


def claude(**more):
    def message(id, parent, sender, second, text, **extra):
        time = f"2024-04-04T15:10:0{second}Z"
        return {
            "uuid": id,
            "parent_message_uuid": parent,
            "sender": sender,
            "text": text,
            "created_at": time,
            **extra,
        }

    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Noted."}]
    messages = [
        message(
            "first",
            "0000",
            "human",
            1,
            KAYAK,
            content=[],
            attachments=[{"extracted_content": "A bill."}],
        ),
        message("reply", "first", "assistant", 2, "Hm. Noted.", content=parts),
        message("edited", "0000", "human", 9, "It is Oxmere."),
    ]
    return {"uuid": "c1", "created_at": "2024-04-04T15:10:00Z", "chat_messages": messages, **more}


def test_an_export_gives_the_branch_that_was_kept(tmp_path):
    chats = [
        chatgpt(current_node="reply"),
        claude(current_leaf_message_uuid="reply"),
        chatgpt(),
        claude(),
        claude(chat_messages=[]),
    ]
    assert said(write_json(tmp_path / "a.json", chats)) == [
        [("user", KAYAK), ("assistant", "[calls bio: Owns Brindle]"), ("assistant", "Noted.")],
        [("user", f"{KAYAK}\n\nA bill."), ("assistant", "Noted.")],
        *[[("user", "It is Oxmere.")]] * 2,
    ]


def test_an_unpacked_export_runs_with_questions_beside_it(pytester):
    folder = pytester.mkdir("export")
    write_json(folder / "conversations-000.json", [chatgpt(current_node="reply")])
    write_json(folder / "conversations-001.json", [chatgpt(id="c2")])
    write_json(folder / "user.json", {"email": "a@example.org"})
    asked = [{"question": "What is my kayak called?", "evidence": ["first"]}]
    write_json(folder / "questions.json", {"questions": asked})

    report = pytest_report(pytester, "--memeval-suite=custom", "--memeval-data=export")
    assert [probe["id"] for probe in report["probes"]] == ["custom::chats::q1"]
    assert whole_suite(report)["turn.recall@1"]["value"] == 1


def test_a_conversation_may_hold_messages_and_its_own_questions(tmp_path):
    record = {"messages": MESSAGES, "questions": [{"question": "?", "evidence": ["s1:2"]}]}
    suite = load("custom", lines(tmp_path / "a.jsonl", [record, record]))
    assert list(golds_of(suite)) == [("c1", "q1"), ("c2", "q1")]


@pytest.mark.parametrize(
    "file", ["openai_messages.jsonl", "chatgpt_export_shape.json", "claude_export_shape.json"]
)
def test_a_log_without_questions_leads_to_construct(real_file, file):
    path = real_file(f"field/inputs/{file}")
    assert said(path)[0][0] == ("user", KAYAK)
    assert f"`memeval construct {path} --output FILE`" in message_of("custom", path)


@pytest.mark.parametrize(
    ("cites", "problem"),
    [
        ({"quote": "Oxmere"}, "is in no turn"),
        ({"quote": "Noted"}, "fits 2 turns, such as 'c1:reply', 'c2:reply'"),
        ({"evidence": "first"}, "fits 2 turns"),
        ({"evidence": "c1:edited"}, "is the id of no turn"),
        ({"answer": "a", "version": 2}, "Upgrade"),
    ],
)
def test_a_question_that_cites_no_one_turn_is_refused(tmp_path, cites, problem):
    chats = [chatgpt(id=id, current_node="reply") for id in ("c1", "c2")]
    questions = lines(tmp_path / "questions.jsonl", [{"question": "?", **cites}])
    message = message_of("custom", write_json(tmp_path / "log.json", chats))
    assert message.startswith(f"{questions}: record 1") and problem in message
    assert "give the chat log" in message_of("custom", questions)


def test_a_branch_that_runs_in_a_circle_is_refused(tmp_path):
    chat = chatgpt(current_node="reply")
    chat["mapping"]["root"]["parent"] = "reply"
    lines(tmp_path / "questions.jsonl", [{"question": "?", "answer": "a"}])
    assert "its own ancestor" in message_of("custom", write_json(tmp_path / "log.json", [chat]))
