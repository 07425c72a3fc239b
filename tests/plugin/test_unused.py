"""Installed, but not asked for."""

import pytest

from tests.plugin.repo import OUTCOMES, output

HEAVY = ("pydantic", "numpy", "openai", "httpx", "yaml")


def test_it_prints_nothing_writes_nothing_and_imports_nothing_heavy(repo, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    repo.write("memeval.toml", "not even TOML")
    repo.write(
        "tests/test_modules.py",
        f"import sys\ndef test_light(): assert not set({HEAVY}) & set(sys.modules)",
    )
    before = set(repo.path.rglob("*"))
    result = repo.run("-p", "memeval", "-p", "no:cacheprovider", "-q", isolated=True)
    result.assert_outcomes(passed=3)
    assert "memeval" not in output(result)
    written = {path.name for path in set(repo.path.rglob("*")) - before}
    assert {name for name in written if not name.startswith("runpytest")} == {"stdout", "stderr"}


def test_it_can_be_switched_off(repo):
    repo.write("conftest.py", "")
    repo.run("-p", "no:memeval").assert_outcomes(passed=2)
    assert repo.run("-p", "no:memeval", "--memeval-sut=bm25").ret == pytest.ExitCode.USAGE_ERROR


@pytest.mark.parametrize("plugin", ["xdist", "syrupy", "cacheprovider", "terminal", "capture"])
def test_it_works_without_another_plugin(repo, plugin):
    assert repo.tiny("-p", f"no:{plugin}").ret == 1
    assert repo.outcomes() == OUTCOMES


def test_help_needs_no_valid_settings(repo):
    repo.write("memeval.toml", "not even TOML")
    assert "--memeval-sut" in output(repo.tiny("--help"))
