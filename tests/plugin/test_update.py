"""An update records only what was really played and meant, and says what it gave up."""

import pytest

from tests.plugin.gated import ENGINE, OWN_TEST, entries, set_up
from tests.plugin.repo import OUTCOMES, flat

SNAPSHOT_TEST = "def test_s(snapshot):\n    assert snapshot == 1\n"
OTHER_FLAG = """
def pytest_addoption(parser):
    parser.addoption("--snapshot-update", action="store_true")
"""


@pytest.fixture
def recorded(repo):
    assert set_up(repo).tiny("--memeval-update").ret == 0
    return repo


def test_it_prints_what_turned_from_pass_to_fail(recorded, monkeypatch):
    monkeypatch.setenv("FAULT", "forgets")
    result = recorded.tiny("--memeval-update")
    assert result.ret == 0
    assert "turned from pass to fail (1): tiny::dentist::dentist" in flat(result)


@pytest.mark.parametrize("how", ["fixture", "autouse", "one case"])
def test_what_pytest_skipped_is_not_recorded(recorded, monkeypatch, how):
    recorded.write("tests/memory/test_cat.py", OWN_TEST)
    recorded.tiny("--memeval-update")
    before = entries(recorded)
    if how == "fixture":
        monkeypatch.setenv("ENGINE", "down")
    else:
        when = "True" if how == "autouse" else "'dentist' in request.node.nodeid"
        skipping = (
            "@pytest.fixture(autouse=True)\ndef _db(request):\n"
            f"    if {when}: pytest.skip('no database')\n"
        )
        recorded.write("tests/memory/conftest.py", ENGINE.format(name="myengine") + skipping)
    result = recorded.tiny("--memeval-update")
    assert (result.ret, "no database" in flat(result)) == (1, True)
    assert entries(recorded) == before


@pytest.mark.parametrize("settings", [[], ["--memeval-top-k=1"]])
def test_an_interrupted_update_records_nothing(recorded, monkeypatch, settings):
    path = recorded.path / "memeval-baselines/myengine.ambr"
    before = path.read_bytes()
    monkeypatch.setenv("FAULT", "interrupted")
    assert "not recorded: the run ended early" in flat(recorded.tiny("--memeval-update", *settings))
    assert path.read_bytes() == before
    monkeypatch.delenv("FAULT")
    assert recorded.tiny("--memeval-update", "--memeval-resume", *settings).ret == 0
    assert recorded.tiny(*settings).ret == 0
    assert entries(recorded).keys() == OUTCOMES.keys()


def test_other_settings_replace_it_only_if_every_probe_was_played(recorded, monkeypatch):
    monkeypatch.setenv("FAULT", "raises")
    result = recorded.tiny("--memeval-update", "--memeval-top-k=1")
    assert "not recorded: it has other settings for tiny" in flat(result)
    assert entries(recorded) == OUTCOMES


@pytest.mark.parametrize("more", ["", "--memeval-suite=tiny", "--memeval-suite=tiny memeval"])
@pytest.mark.parametrize("argument", ["tests/unit/test_s.py::test_s", "tests/unit"])
def test_updating_an_ordinary_snapshot_plays_no_suite(recorded, monkeypatch, more, argument):
    recorded.write("tests/unit/test_s.py", SNAPSHOT_TEST)
    recorded.write(
        "pytest.ini", f"[pytest]\npythonpath = .\naddopts = --memeval-sut=myengine {more}\n"
    )
    monkeypatch.setenv("ENGINE", "empty")
    result = recorded.run(argument, "--snapshot-update")
    result.assert_outcomes(passed=1)
    assert (result.ret, entries(recorded)) == (0, OUTCOMES)


@pytest.mark.parametrize("arguments", [[], ["."], ["memeval"], ["tests", "-m", "memeval"]])
def test_syrupys_flag_records_when_the_suites_are_meant(repo, arguments):
    repo.write(
        "pytest.ini",
        "[pytest]\npythonpath = .\naddopts = --memeval-sut=myengine --memeval-suite=tiny\n",
    )
    assert repo.run(*arguments, "--snapshot-update").ret == 0
    assert entries(repo) == OUTCOMES


def test_our_flag_touches_no_other_snapshot(repo):
    repo.write("tests/test_s.py", SNAPSHOT_TEST)
    repo.tiny("--memeval-update").assert_outcomes(passed=6, failed=1, xfailed=1, skipped=1)
    assert not (repo.path / "tests/__snapshots__").exists()
    assert entries(repo) == OUTCOMES


def test_without_syrupys_plugin(repo):
    repo.write("other.py", OTHER_FLAG)
    plugins = ["-p", "no:syrupy", "-p", "other"]
    assert repo.tiny(*plugins, "--snapshot-update").ret == 1
    assert repo.tiny(*plugins, "--memeval-update").ret == 0
    assert repo.tiny(*plugins).ret == 0


def test_only_a_whole_update_drops_what_no_longer_exists(recorded):
    recorded.write("tests/memory/test_cat.py", OWN_TEST + OWN_TEST.replace("test_cat", "test_2"))
    for name in "ab":
        recorded.write(f"tests/{name}.memeval.yaml", (recorded.path / "tiny.yaml").read_text())
    recorded.tiny("--memeval-update")
    before = entries(recorded)
    recorded.write("tests/memory/test_cat.py", OWN_TEST)
    (recorded.path / "tests/b.memeval.yaml").unlink()
    suite = recorded.path / "tiny.yaml"
    suite.write_text(suite.read_text().partition("  - id: erased")[0])
    recorded.tiny("--memeval-update", "-k", "dentist or test_cat")
    assert entries(recorded) == before
    assert "dropped (8)" in flat(recorded.tiny("--memeval-update"))
    gone = ("tiny::erased", "scenarios::tests/b/", "tests::tests/memory/test_cat.py::test_2")
    assert entries(recorded).keys() == {name for name in before if not name.startswith(gone)}


def test_the_probes_of_another_tier_still_exist(repo):
    arguments = ["--memeval-sut=none", "--memeval-update", "--tb=no"]
    repo.run(
        "memeval::lifecycle::new-employer.agentic.2", "--memeval-suite=lifecycle:full", *arguments
    )
    kept = entries(repo, "none")
    path = repo.path / "memeval-baselines/none.ambr"
    path.write_text(path.read_text() + "# name: lifecycle::gone::p\n  passed (case 1)\n# ---\n")
    assert "dropped (1)" in flat(repo.run("memeval", "--memeval-suite=lifecycle:smoke", *arguments))
    assert kept.items() < entries(repo, "none").items()
