"""BEAM as the hub lays it out, written here from the JSON."""

import sys

import pyarrow
import pyarrow.parquet
import pytest

from pytest_memeval import InputError
from tests.suites.shared.support import SMOKE, load, read_json

KEYS = ("role", "id", "content", "time_anchor", "index", "question_type")


def flat(batches):
    messages = ([m for group in batch["turns"] for m in group] for batch in batches)
    return [[{key: message.get(key) for key in KEYS} for message in batch] for batch in messages]


def in_plans(batches):
    return [{"plan-1": batches[:1], "plan-2": None}, {"plan-1": None, "plan-2": batches[1:]}]


def write_parquet(path, chats, layout=flat, **changes):
    rows = [
        {
            "conversation_id": folder.name,
            "conversation_plan": "gives the answers away",
            "chat": layout(read_json(folder / "chat.json")),
            "probing_questions": repr(read_json(next(folder.glob("*/probing_questions.json")))),
        }
        | changes
        for folder in sorted(chats.iterdir())
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


def content_of(suite):
    cases = (ref.load() for ref in suite.cases)
    return [
        (case.steps, [(p.expect.ids, p.expect.answer.rubric) for p in case.probes])
        for case in cases
    ]


@pytest.mark.parametrize(("size", "layout"), [("100K", flat), ("10M", in_plans)])
def test_parquet_gives_the_same_cases_as_json(real_file, tmp_path, size, layout):
    chats = real_file("data/beam/chats/100K")
    write_parquet(tmp_path / f"{size}-00000-of-00001.parquet", chats, layout)
    suite = load("beam", tmp_path, tier=size)
    assert [case.id for case in suite.cases] == [f"{size}-1", f"{size}-18"]
    assert content_of(suite) == content_of(load("beam", chats))


@pytest.fixture
def parquet(tmp_path):
    path = tmp_path / "100K-00000-of-00001.parquet"
    return lambda **changes: write_parquet(path, SMOKE / "beam/chats/100K", **changes)


def test_the_official_profile_says_that_parquet_has_no_shortened_chats(parquet):
    assert "Chats are whole" in str(load("beam", parquet(), profile="official").departures)


def test_a_cut_file_is_named(parquet):
    path = parquet()
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"00001\.parquet: the Parquet file is cut off"):
        load("beam", path)


def test_a_file_damaged_inside_is_named(parquet):
    path = parquet()
    path.write_bytes(path.read_bytes().replace(b"conversation_id", b"\xffonversation_id"))
    with pytest.raises(InputError, match="cut off or damaged"):
        load("beam", path)


def test_questions_are_never_run_as_code(parquet):
    with pytest.raises(InputError, match=r"record 1: 'probing_questions' is neither"):
        load("beam", parquet(probing_questions="dict(abstention=[])"))


def test_another_size_is_not_taken_for_the_one_asked_for(parquet):
    with pytest.raises(InputError, match="of the size 500K"):
        load("beam", parquet().parent, tier="500k")


def test_without_pyarrow_the_extra_is_named(parquet, monkeypatch):
    path = parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"pytest-memeval\[parquet\]"):
        load("beam", path)
