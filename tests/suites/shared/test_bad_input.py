"""Every reader refuses a bad file with one message, and takes the ordinary variations."""

import gzip
import json
from datetime import UTC, datetime

import pytest

from pytest_memeval import InputError
from pytest_memeval.suites.shared.dates import parse_time
from tests.suites.shared.support import SMOKE, copy_smoke, edit, load, run_pytest, sample_of

RHELM_QUESTIONS = "QA_final/low_score_qa_Maren_T._Oduya_all_validated.jsonl"
RHELM_CHAT = "conversations/Maren_T._Oduya/conversation_2024_03_09.json"
BEAM_CHAT = "chats/100K/1/chat.json"
BEAM_QUESTIONS = "chats/100K/1/probing_questions/probing_questions.json"
MEMORA_QUESTIONS = "weekly/gardener/evaluation_questions_gardener.json"
MEMORA_CHAT = "weekly/gardener/conversations/session_0003.json"
# A suite, and a JSON file in its data.
FILES = [
    ("locomo", ""),
    ("longmemeval", ""),
    ("custom", ""),
    ("rhelm", RHELM_QUESTIONS),
    ("rhelm", RHELM_CHAT),
    ("beam", BEAM_CHAT),
    ("beam", BEAM_QUESTIONS),
    ("memora", MEMORA_QUESTIONS),
    ("memora", MEMORA_CHAT),
    ("memoryagentbench", ""),
]
SUITES = list(dict(FILES))
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"
PAGE = b"<!DOCTYPE html>\n<html><body>429 Too Many Requests</body></html>"
# What the message says -> how the file is spoiled.
DAMAGE = {
    "is cut off": lambda data: data[: len(data) * 3 // 4],
    "Git LFS pointer": lambda _: LFS,
    "HTML or XML page": lambda _: PAGE,
    "gzip": gzip.compress,
    "holds no records": lambda _: b"",
    "not UTF-8": lambda data: data.replace(b"e", b"\xe9", 1),
    "not valid JSON": lambda data: data.replace(b":", b"=", 1),
    "nested too deeply": lambda _: b"[" * 200_000,
    "must be an object": lambda _: b"[1, 2]",
}


def message_of(name, data, **options):
    with pytest.raises(InputError) as raised:
        load(name, data, **options)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("problem", DAMAGE)
@pytest.mark.parametrize(("name", "file"), FILES)
def test_a_damaged_file_is_named(tmp_path, name, file, problem):
    data = copy_smoke(name, tmp_path)
    path = data / file
    path.write_bytes(DAMAGE[problem](path.read_bytes()))
    message = message_of(name, data)
    assert message.startswith(f"{path}:")
    assert problem in message


@pytest.mark.parametrize("content", [LFS, PAGE], ids=["pointer", "page"])
@pytest.mark.parametrize("pattern", ["emails/*/01*", "attachments/*/*.md"])
def test_a_failed_download_is_no_rhelm_document(tmp_path, pattern, content):
    data = copy_smoke("rhelm", tmp_path)
    (path,) = data.glob(pattern)
    path.write_bytes(content)
    assert message_of("rhelm", data).startswith(f"{path}: this is")


@pytest.mark.parametrize("name", SUITES)
@pytest.mark.parametrize(("owner", "file"), FILES)
def test_another_benchmarks_file_is_recognised(name, owner, file):
    sample = sample_of(owner)
    if name != owner:
        assert f"Use --memeval-suite={owner}" in message_of(name, sample / file)


@pytest.mark.parametrize(
    ("name", "file", "place", "where"),
    [
        ("locomo", "", (1, "qa", 2, "question"), "record 2 (smoke-2), qa[2]"),
        ("locomo", "", (0, "qa", 0, "answer"), "record 1 (smoke-1), qa[0]"),
        ("locomo", "", (0, "conversation", "session_2_date_time"), "(smoke-1), conversation"),
        ("locomo", "", (0, "conversation", "session_1", 3, "text"), "session_1[3]"),
        ("longmemeval", "", (3, "question_date"), "record 4 (5a10c004)"),
        ("longmemeval", "", (1, "haystack_sessions", 2, 1, "role"), "haystack_sessions[2][1]"),
        ("rhelm", RHELM_QUESTIONS, (2, "question_date"), "record 3 (aggregation_0003)"),
        ("rhelm", RHELM_CHAT, (0, "conversation", 1, "user"), "conversation[1]"),
        ("beam", BEAM_CHAT, (1, "turns", 0, 1, "content"), "record 2, turns[0][1]"),
        ("beam", BEAM_QUESTIONS, (0, "summarization", 0, "rubric"), "summarization[0]"),
        ("custom", "", (1, "sessions", 0, "time"), "record 2 (garden), sessions[0]"),
    ],
)
def test_a_missing_field_is_named_with_its_record(tmp_path, name, file, place, where):
    def remove(value):
        for key in place[:-1]:
            value = value[key]
        del value[place[-1]]

    data = copy_smoke(name, tmp_path)
    edit(data / file, remove)
    message = message_of(name, data)
    assert message.startswith(str(data / file))
    assert f"{where}: the field {place[-1]!r} is missing" in message


@pytest.mark.parametrize(
    ("name", "change", "problem"),
    [
        ("longmemeval", lambda r: r[0]["haystack_dates"].pop(), "must be equally long"),
        ("longmemeval", lambda r: r.append(r[0]), "records 1 and 8 both have the id"),
        ("locomo", lambda r: r[0]["qa"][0].update(category=6), "LoCoMo's are 1-multi-hop"),
        ("locomo", lambda r: r[0]["qa"][0].update(category="1 (single-hop)"), "LoCoMo's are"),
        ("custom", lambda r: r[0].update(version=2), "Upgrade pytest-memeval"),
        ("custom", lambda r: r[0]["questions"][0].update(evidense=[]), "Did you mean 'evidence'"),
        ("custom", lambda r: r[0]["questions"][0].update(evidence=["x"]), "id of no turn"),
        ("custom", lambda r: r[0]["sessions"][0].update(time="01/02/2024"), "just one way"),
        ("custom", lambda r: r[0]["sessions"][0].update(time=1701011200000), "just one way"),
    ],
)
def test_a_record_that_makes_no_sense_is_refused(tmp_path, name, change, problem):
    assert problem in message_of(name, edit(copy_smoke(name, tmp_path), change))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"tier": "full"}, "memeval fetch longmemeval:s"),
        ({"tier": "stress"}, "memeval fetch longmemeval:m"),
        ({"tier": "xl"}, "Choose from: full, m, mini, oracle, s, smoke, stress"),
        ({"ingest": "chunks"}, "'turns' or 'sessions'"),
        ({"shared": True}, "Did you mean 'shared_store'"),
    ],
)
def test_a_bad_choice_gives_the_remedy(arguments, problem):
    assert problem in message_of("longmemeval", None, **arguments)


def test_under_pytest_a_bad_file_is_one_usage_error(pytester):
    data = pytester.makefile(".json", cut=(SMOKE / "longmemeval.json").read_text("utf-8")[:-500])
    result = run_pytest(pytester, "--memeval-suite=longmemeval", f"--memeval-data={data}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert [line for line in result.errlines + result.outlines if line] == [
        f"ERROR: {data}: the file is cut off in record 7. Download or copy it again in full."
    ]


def content_of(suite):
    return [(case.steps, case.probes) for case in (ref.load() for ref in suite.cases)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", SUITES)
def test_files_saved_on_windows_read_the_same(tmp_path, name, encoding):
    data = copy_smoke(name, tmp_path)
    for path in [data] if data.is_file() else data.rglob("*.*"):
        if path.is_file():
            path.write_text(path.read_text("utf-8"), encoding=encoding, newline="\r\n")
    assert content_of(load(name, data)) == content_of(load(name))


def test_an_array_may_be_json_lines(tmp_path):
    records = json.loads((SMOKE / "longmemeval.json").read_bytes())
    (path := tmp_path / "lines.jsonl").write_text("\n\n".join(map(json.dumps, records)))
    assert content_of(load("longmemeval", path)) == content_of(load("longmemeval"))


def test_a_file_with_an_unknown_hash_runs_with_a_warning(tmp_path):
    suite = load("locomo", copy_smoke("locomo", tmp_path))
    assert "memeval fetch locomo" in suite.warnings["unknown_data"]
    assert len(suite.cases) == 2
    assert not suite.whole


@pytest.mark.parametrize(
    ("text", "hour", "minute"),
    [
        ("1:56 pm on 8 May, 2023", 13, 56),
        ("12:09 am on 8 May, 2023", 0, 9),
        ("12:09 PM on 8th may 2023", 12, 9),
        ("2023/05/08 (Mon) 23:40", 23, 40),
        ("May-08-2023", 0, 0),
        ("2023-05-08t09:30:00+02:00", 7, 30),
        ("20230508", 0, 0),
    ],
)
def test_dates(text, hour, minute):
    assert parse_time(text) == datetime(2023, 5, 8, hour, minute, tzinfo=UTC)
