"""`memeval runs`, and run ids where a command takes a report."""

import json

import pytest

from tests.report.conftest import scratch as scratch


@pytest.fixture
def ids(scratch, monkeypatch):
    """A good run and then a worse one, which both wrote report.json."""
    scratch.pytest("talks")
    scratch.pytest("talks", engine="none")
    return sorted(folder.name for folder in (scratch.path / ".memeval").glob("2*"))


def test_runs_are_listed_newest_first_and_found_by_id(scratch, ids, monkeypatch):
    good, bad = ids
    (scratch.path / ".memeval/20200101-000000-000000-0000").mkdir()
    (scratch.path / ".memeval/results").mkdir()
    monkeypatch.chdir(scratch.path / "suites")

    _, newest, older, cut = scratch.memeval("runs")[1].splitlines()
    assert newest.split()[:5] == [bad, "passed", "preliminary", "none", "talks"]
    assert "turn.recall@10 0.000 (n=24)" in newest
    assert older.startswith(good) and "1.000" in older
    assert "cut short" in cut

    assert "none on talks" in scratch.memeval("runs", "show")[1]
    for name in (good, good[:-3], good[-7:].upper()):
        assert "mine on talks" in scratch.memeval("runs", "show", name)[1]
    assert scratch.memeval("compare", good, "latest")[0] == 1
    assert "-1.000" in scratch.memeval("table", good, bad, "--against=mine")[1]
    assert scratch.memeval("report", good)[1].strip().endswith(f"{good}/report.html")

    for name, problem in {
        good[:4]: "2 runs' ids begin or end so. `memeval runs` lists",
        "19990101": "no such file or run",
        "20200101": "has no report in its folder",
        # A file that is missing from another folder must not pass for a run.
        "artifacts/latest": "cannot be read",
    }.items():
        status, text = scratch.memeval("runs", "show", name)
        assert (status, problem in text) == (4, True), text


def test_a_run_is_compared_with_an_id_and_a_damaged_one_is_still_listed(scratch, ids):
    run = scratch.pytest("talks", f"--memeval-compare={ids[0]}", engine="none")
    assert not run.passed()
    assert run.row("gates", kind="compare", name="talks")["status"] == "failed"

    first, second = (scratch.path / ".memeval" / id / "report.json" for id in ids)
    first.write_text(json.dumps(json.loads(first.read_text()), indent=2))
    second.write_text("{")
    *_, damaged, reformatted = scratch.memeval("runs")[1].splitlines()
    assert "cannot be read" in damaged
    assert "1.000" in reformatted


def test_with_no_runs_it_says_how_to_make_one(scratch):
    assert "--memeval-sut=NAME" in scratch.memeval("runs")[1]
    assert scratch.memeval("runs", "show")[0] == 4
