"""`memeval accept` records from a report what an update would have."""

import json
import shutil

import pytest

from tests.plugin.gated import OWN_TEST, entries, memeval, set_up
from tests.plugin.repo import OUTCOMES, Repo


@pytest.fixture
def repo(pytester):
    return set_up(Repo(pytester))


def test_it_writes_what_an_update_writes(repo):
    repo.write("tests/memory/test_cat.py", OWN_TEST)
    repo.write("tests/a.memeval.yaml", (repo.path / "tiny.yaml").read_text())
    more = [
        "--memeval-suite=custom",
        "--memeval-set=suites.custom.ingest=sessions",
        "--memeval-runs=2",
    ]
    repo.tiny(*more, "--memeval-against=none", "--memeval-update", "--memeval-report=r.json")
    folder = repo.path / "memeval-baselines"
    updated = (folder / "myengine.ambr").read_text()
    shutil.rmtree(folder)
    assert memeval("accept", "r.json") == 0
    assert [path.read_text() for path in folder.iterdir()] == [updated]
    assert repo.tiny(*more).ret == 0


def test_it_prints_what_turns_from_pass_to_fail(repo, monkeypatch, capsys):
    repo.tiny("--memeval-update")
    monkeypatch.setenv("FAULT", "forgets")
    repo.tiny("-k", "dentist", "--memeval-report=r.json")
    capsys.readouterr()
    monkeypatch.chdir("tests")
    assert memeval("accept", "../r.json") == 0
    assert (
        "turned from pass to fail (1):\n  tiny::dentist::dentist"
        in capsys.readouterr().out.replace(": \n", ":\n")
    )
    assert entries(repo) == OUTCOMES | {"tiny::dentist::dentist": "failed"}


@pytest.mark.parametrize(
    ("variable", "value", "options", "code", "words"),
    [
        ("FAULT", "interrupted", [], 4, "did not run"),
        ("FAULT", "raises", [], 4, "errored"),
        ("ENGINE", "down", [], 1, "no probe was played"),
        (
            "FAULT",
            "",
            ["-k", "dentist", "--memeval-top-k=1", "--memeval-no-baseline"],
            1,
            "other settings",
        ),
    ],
)
def test_it_refuses_what_was_not_played(
    repo, monkeypatch, capsys, variable, value, options, code, words
):
    repo.tiny("--memeval-update")
    monkeypatch.setenv(variable, value)
    repo.tiny("--memeval-report=r.json", *options)
    capsys.readouterr()
    assert memeval("accept", "r.json") == code
    assert words in " ".join("".join(capsys.readouterr()).split())
    assert entries(repo) == OUTCOMES


def test_a_report_cannot_choose_where_to_write(repo, capsys):
    repo.tiny("--memeval-report=r.json")
    path = repo.path / "r.json"
    path.write_text(path.read_text().replace('"myengine"', json.dumps("../outside")))
    assert memeval("accept", path) == 4
    assert "not a valid report" in capsys.readouterr().err
    assert not list(repo.path.rglob("*.ambr"))


def test_the_padding_outlasts_a_rescore_and_is_recorded(repo):
    repo.write("a.memeval.yaml", (repo.path / "tiny.yaml").read_text())
    plain = ["a.memeval.yaml", "--memeval-sut=myengine"]
    repo.run(*plain, "--memeval-padding=facts")
    memeval("rescore", "--report=r.json")
    assert memeval("accept", "r.json") == 0
    assert (repo.run(*plain, "--memeval-padding=facts").ret, repo.run(*plain).ret) == (0, 1)
