import pytest

from tests.plugin.repo import Repo


@pytest.fixture
def repo(pytester, monkeypatch):
    for name in ("CI", "FAULT"):
        monkeypatch.delenv(name, raising=False)
    return Repo(pytester)
