"""Mistakes of the user's, and of the engine's."""

import pytest

from tests.plugin.repo import OUTCOMES, TINY, flat, output

BAD_FIXTURES = """
@pytest.fixture
def partial():
    return type("Partial", (), {"reset": print, "ingest": print})()

@pytest.fixture
def forgotten():
    Notebook()

@pytest.fixture
def needy(nowhere):
    return Notebook()
"""

USAGE_ERRORS = [
    (["--memeval-sut=myengin"], "Did you mean 'myengine'"),
    (["--memeval-sut=partial"], "query"),
    (["--memeval-sut=forgotten"], "None"),
    (["--memeval-sut=needy"], "'nowhere'"),
    ([*TINY, "--memeval-against=bm52"], "bm25"),
    ([*TINY, "--memeval-suite=locomoo"], "Did you mean 'locomo'"),
    ([*TINY, "--memeval-suite=lifecycle:huge"], "smoke"),
    ([*TINY, "--memeval-suite=locomo", "--memeval-data=locomo=lost.json"], "lost.json"),
    ([*TINY, "--memeval-top-k=none"], "--memeval-top-k"),
    ([*TINY, "--memeval-fail-under=0.9"], "NAME=X"),
    ([*TINY, "--memeval-set=top-kay=3"], "top_k"),
    ([*TINY, "memeval::tiny::dentists"], "Not found"),
]


def assert_one_message(result, words):
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert output(result).count("ERROR") == 1
    assert words in flat(result)
    assert "Traceback" not in output(result)
    assert len(output(result).splitlines()) < 25


@pytest.mark.parametrize(("arguments", "words"), USAGE_ERRORS)
def test_one_usage_error(repo, arguments, words):
    repo.write_fixture(more=BAD_FIXTURES)
    assert_one_message(repo.run("memeval", "--memeval-suite=tiny", *arguments), words)
    assert not list(repo.path.glob(".memeval/*/"))


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "words"), USAGE_ERRORS[:2])
def test_one_usage_error_with_workers(repo, arguments, words):
    repo.write_fixture(more=BAD_FIXTURES)
    assert_one_message(repo.run("memeval", "--memeval-suite=tiny", "-n2", *arguments), words)


def test_a_mistake_in_the_settings_names_the_file(repo):
    repo.write("memeval.toml", "top-k = 3\nbudgit = 100\n")
    result = repo.tiny()
    assert_one_message(result, "budget")
    assert "memeval.toml" in flat(result)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("raises", "RuntimeError: the index is corrupt"),
        ("mistypes", "query() returned a value of type dict"),
        ("hangs", "query() took longer than 2 s"),
    ],
)
def test_an_engines_fault_costs_one_case(repo, monkeypatch, fault, words):
    monkeypatch.setenv("FAULT", fault)
    result = repo.tiny("--memeval-timeout=2")
    assert result.ret == 1
    errored = {"tiny::dentist::dentist": "errored", "tiny::dentist::locker": "errored"}
    assert repo.outcomes() == OUTCOMES | errored
    assert words in flat(result)
    assert output(result).count(f" in {fault}") == (fault != "mistypes")
    assert "pytest_memeval/" not in output(result)


def test_a_fixture_that_raises_shows_its_traceback_once(repo):
    repo.write_fixture(more="@pytest.fixture\ndef broken():\n    raise OSError('no disk')")
    result = repo.run("memeval", "--memeval-sut=broken", "--memeval-suite=tiny")
    assert set(repo.outcomes().values()) == {"errored"}
    assert output(result).count("raise OSError('no disk')") == 1


def test_a_secret_in_an_error_reaches_no_file_or_screen(repo, monkeypatch):
    secret = "hunter2-hunter2-hunter2"
    monkeypatch.setenv("FAULT", "leaks")
    monkeypatch.setenv("ENGINE_API_KEY", secret)
    result = repo.tiny("--junitxml=junit.xml", "--memeval-markdown=summary.md", isolated=True)
    assert "bad key" in output(result)
    for path in repo.path.rglob("*"):
        assert not path.is_file() or secret.encode() not in path.read_bytes(), path


def test_an_engines_text_cannot_steer_the_terminal(repo):
    repo.write_fixture(
        more="""
@pytest.fixture
def rude(myengine):
    myengine.query = lambda query: ["\\x1b[2J\\x07 \\ud800 \\x00 ]]> gone"]
    return myengine
"""
    )
    result = repo.run("memeval", "--memeval-sut=rude", "--memeval-suite=tiny", "--junitxml=j.xml")
    assert "gone" in output(result)
    assert not {"\x1b", "\x07", "\x00"} & set(output(result))


def test_a_report_that_cannot_be_written_fails_the_run_and_loses_nothing(repo):
    repo.write("taken", "")
    result = repo.tiny("-m", "decay", "--memeval-report=taken/report.json")
    assert result.ret != 0
    assert "Traceback" not in output(result)
    repo.tiny("-m", "decay", "--memeval-resume").assert_outcomes(passed=2, deselected=6)
    assert not repo.plays()


@pytest.mark.parametrize("argument", ["memeval", "tests/other"])
def test_two_engines_of_one_name_are_refused(repo, argument):
    repo.write("tests/other/conftest.py", (repo.path / "tests/memory/conftest.py").read_text())
    repo.write("tests/other/test_other.py", "def test_it(): pass")
    result = repo.tiny(argument, "--import-mode=importlib")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "both tests/memory/conftest.py and tests/other/conftest.py" in flat(result)


@pytest.mark.parametrize(
    ("field", "outcome"),
    [
        ("source_ids=(hit['id'] for hit in [{}])", "errored"),
        ("current=__import__('numpy').array([True, False])", "errored"),
        ("score=10**400", "errored"),
        ("source_ids=['\\ud800']", "failed"),
    ],
)
def test_an_odd_field_of_evidence_shows_no_traceback(repo, field, outcome):
    odd = f"""
from pytest_memeval import Evidence
Notebook.query = lambda self, query: [Evidence("a", {field})]
Notebook.metadata = lambda self: {{"name\\ud800": "\\ud800"}}
"""
    repo.write_fixture(more=odd)
    assert "pytest_memeval/" not in flat(repo.tiny("-m", "decay"))
    assert set(repo.outcomes().values()) == {outcome}


def test_a_scenario_file_that_cannot_be_read_fails_the_verdict(repo):
    repo.write("bad.memeval.yaml", "steps: nothing")
    repo.tiny("-m", "decay", "--continue-on-collection-errors")
    assert repo.report()["verdict"]["reasons"] == ["Could not read bad.memeval.yaml."]


def test_a_floor_at_a_depth_that_is_not_measured_is_refused(repo):
    floor = "--memeval-fail-under=turn.recall@7=0.1"
    result = repo.run("--memeval-sut=none", "--memeval-suite=locomo:smoke", floor)
    assert (result.ret, "K must be top-k or one of" in flat(result)) == (4, True)
