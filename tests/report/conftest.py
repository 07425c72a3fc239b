import pytest

from tests.report.scratch import Scratch


@pytest.fixture
def scratch(pytester, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("CI", "LUCK", "NOISE", "MISSES", "RAISES", "DECLINES", "STALLS", "PREFIX"):
        monkeypatch.delenv(name, raising=False)
    return Scratch(pytester, capsys)


@pytest.fixture
def installed(monkeypatch):
    """As if from a wheel. test_status.py has one run from a real one."""
    monkeypatch.setattr(
        "pytest_memeval.report.compose.provenance.is_editable_install", lambda: False
    )
