"""Reading large files a record at a time, and the index that saves reading them twice."""

import json
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval import InputError
from pytest_memeval.files import cache_folder
from pytest_memeval.suites.shared import index, scanner
from pytest_memeval.suites.shared.records import RecordFile, read_record
from tests.suites.shared.support import (
    SMOKE,
    copy_smoke,
    edit,
    golds_of,
    load,
    read_json,
    write_json,
)

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=30),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)
objects = st.lists(st.dictionaries(st.text(max_size=5), values, max_size=3), min_size=1, max_size=4)


@given(
    objects,
    st.booleans(),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.integers(1, 40),
)
def test_any_chunk_size_gives_what_json_does(expected, as_lines, escaped, encoding, chunk):
    parts = expected if as_lines else [expected]
    text = "\n".join(json.dumps(part, ensure_ascii=escaped, indent=1) for part in parts)
    with TemporaryDirectory() as folder, patch.object(scanner, "_CHUNK", chunk):
        (path := Path(folder) / "data").write_bytes(text.encode(encoding))
        found = list(file := RecordFile(path))
        assert [value for value, _ in found] == expected
        assert [read_record(path, span) for _, span in found] == expected
        assert file.sha256 == sha256(path.read_bytes()).hexdigest()


def test_an_array_cut_at_any_byte_is_reported_as_cut_off(tmp_path):
    whole = '[{"a": [1.5e3, true, null], "b": "é \\u00e9 [x]"}, {"c": {"d": -20}}]'.encode()
    for end in range(1, len(whole)):
        (path := tmp_path / f"{end}.json").write_bytes(whole[:end])
        with pytest.raises(InputError, match="is cut off"):
            list(RecordFile(path))


def test_a_record_past_the_limit_is_refused(tmp_path):
    path = write_json(tmp_path / "data.json", [{}, {"a": "x" * 3_000_000}])
    with pytest.raises(InputError, match="record 2 is longer than the limit of 1,000 characters"):
        list(RecordFile(path, largest=1000))


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path):
    record = read_json(SMOKE / "longmemeval.json")[0]
    record["haystack_sessions"][0][1]["content"] = "word " * 20_000
    path = write_json(tmp_path / "big.json", [record | {"question_id": n} for n in range(300)])
    load("longmemeval")
    tracemalloc.start()
    try:
        for case in load("longmemeval", path).cases:
            case.load()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 4


def test_a_file_that_changes_during_a_run_is_noticed(tmp_path):
    path = copy_smoke("longmemeval", tmp_path)
    suite = load("longmemeval", path)
    edit(path, list.reverse)
    with pytest.raises(InputError, match="changed while the tests were running"):
        suite.cases[0].load()


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Asks for the index of `ask.file`. `ask.builds` counts how often it was built."""
    monkeypatch.setattr(index, "SMALLEST_INDEXED", 0)

    def build():
        ask.builds += 1
        sleep(0.02)
        return {"text": ask.file.read_text()}

    def ask():
        return index.indexed("test", [ask.file], build)["text"]

    ask.builds, ask.file = 0, write_json(tmp_path / "data", 1)
    return ask


def test_of_several_that_ask_at_once_one_builds(ask):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: ask(), range(4))) == ["1"] * 4
    assert ask.builds == 1


def test_a_changed_file_is_indexed_again_even_with_its_old_size_and_date(ask):
    ask()
    before = ask.file.stat()
    write_json(ask.file, 2)
    os.utime(ask.file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask() == "2"


@pytest.mark.parametrize("content", ["", "[]", '{"stamp": "a later release"}'])
def test_a_damaged_index_is_built_again(ask, content):
    ask()
    (path,) = (cache_folder() / "indexes").glob("*.json")
    path.write_text(content)
    assert (ask(), ask(), ask.builds) == ("1", "1", 2)


def test_a_cache_that_cannot_be_written_costs_only_time(ask, monkeypatch):
    monkeypatch.setenv("MEMEVAL_CACHE_DIR", str(ask.file))
    assert (ask(), ask(), ask.builds) == ("1", "1", 2)


@pytest.mark.parametrize(
    "name", ["locomo", "longmemeval", "rhelm", "beam", "custom", "memora", "memoryagentbench"]
)
def test_a_suite_is_the_same_from_its_index_and_is_collected_without_parsing(monkeypatch, name):
    monkeypatch.setattr(index, "SMALLEST_INDEXED", 0)
    built = load(name)
    with patch.object(RecordFile, "__iter__", side_effect=AssertionError("parsed again")):
        kept = load(name)
    assert (kept.hash, kept.warnings) == (built.hash, built.warnings)
    assert golds_of(kept) == golds_of(built)
