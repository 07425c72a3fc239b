"""The logs and transcripts that `memeval construct` reads."""

import json

import pytest

from pytest_memeval.construct.reading import read_logs
from pytest_memeval.construct.segments import SEGMENT_TOKENS, listing, segments_of
from pytest_memeval.errors import InputError
from pytest_memeval.text import count_tokens
from tests.construct.support import write_export

LINES = [(2, "Ana", "Tea & cake at 4:30."), (400, "李明", "好的。")]
TRANSCRIPTS = {
    "a.vtt": "WEBVTT\n\nNOTE by hand\n\n00:02.000 --> 00:04.000 align:start\n"
    "<v Ana>Tea &amp; <i>cake</i>\nat 4:30.</v>\n\nlast\n06:40.000 --> 06:41.000\n李明：好的。\n",
    "a.SRT": "1\n00:00:02,000 --> 00:00:04,000\nAna: Tea & cake at 4:30.\n\n\n"
    "2\n00:06:40,000 --> 00:06:41,000\n李明: 好的。",
    "stamps.txt": "A meeting\n\n[00:00:02] Ana: Tea & cake\nat 4:30.\n(6:40) 李明：好的。\n",
    "ranges.txt": "[00:02.000 --> 00:04.000]  Ana: Tea & cake at 4:30.\n06:40 - 李明: 好的。",
    "dates.txt": "2024-01-01T00:00:02Z Ana: Tea & cake at 4:30.\n"
    "[1 Jan 2024, 12:06:40 AM] 李明: 好的。",
    "a.json": json.dumps(
        {"text": "", "segments": [{"start": t, "speaker": s, "text": x} for t, s, x in LINES]}
    ),
    "a.jsonl": "\n".join(
        json.dumps({"time": 1_704_067_200 + t, "name": s, "text": x}) for t, s, x in LINES
    ),
}


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_every_kind_of_transcript_reads_alike(tmp_path, name, encoding):
    text = TRANSCRIPTS[name].replace("\n", "\n" if encoding == "utf-8" else "\r\n")
    [log] = read_logs(saved(tmp_path, name, text, encoding))
    assert [
        [(turn.time.isoformat(), turn.speaker, turn.text) for turn in session.messages]
        for session in log.sessions
    ] == [[(f"2024-01-01T00:{t // 60:02}:{t % 60:02}+00:00", s, x)] for t, s, x in LINES]


def test_lines_without_dates_keep_their_order(tmp_path):
    [log] = read_logs(saved(tmp_path, "a.txt", "12:59 First.\n1:02 Second."))
    assert [turn.text for turn in log.sessions[0].messages] == ["First.", "Second."]


def test_a_clock_may_pass_midnight(tmp_path):
    [log] = read_logs(saved(tmp_path, "a.txt", "23:59:00 Late.\n00:01:00 Later."))
    assert [(t.time.day, t.text) for t in log.sessions[0].messages] == [(1, "Late."), (2, "Later.")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "Ana: no times here", "holds no timed line"),
        ("a.txt", "\n03/04/2024 10:00 Ana: Hi", r"a.txt:2: .*ambiguous"),
        ("a.csv", "time,text\n1,hi", "timed transcript"),
        ("a.zip", "PK\x03\x04", "Unpack it"),
        ("a.json", '[{"question": "Why?"}]', "this is no log"),
        ("a.json", '[{"start": "soon", "text": "Hi"}]', "soon"),
        ("a.json", '{"messages": [{"role": "system", "content": "Be brief."}]}', "holds no turn"),
        ("a.json", "", "a.json"),
    ],
)
def test_what_is_no_log_is_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_logs(saved(tmp_path, name, text))


def test_each_conversation_is_a_log_and_needs_no_questions(tmp_path):
    session = {"time": "2024-01-01", "turns": [{"text": "Hello."}]}
    text = "\n".join(json.dumps({"id": name, "sessions": [session]}) for name in "ab")
    assert [log.name for log in read_logs(saved(tmp_path, "two.jsonl", text))] == ["a", "b"]


def test_an_earlier_output_in_the_folder_is_not_read_again(user):
    assert user.memeval("construct", ".", "--output=own.jsonl").code == 0
    assert [log.name for log in read_logs(user.path)] == ["conversations"]


def test_segments_hold_every_turn_and_fit_a_prompt(tmp_path):
    texts = ["word " * size for size in (5, 9000, 400, 1, 400, 1, 9000)]
    write_export(tmp_path / "conversations.json", [texts])
    segments = segments_of(*read_logs(tmp_path))
    assert [len(segment.turns) for segment in segments] == [4, 2, 1]
    assert max(count_tokens(listing(one.turns)) for one in segments) < SEGMENT_TOKENS + 10
