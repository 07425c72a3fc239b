import pytest

# Loaded here, so that each in-process run need not import them again.
import pytest_memeval.adapters.bm25
import pytest_memeval.plugin.activation
import pytest_memeval.plugin.controller
import pytest_memeval.suites.scenarios.files  # noqa: F401
from tests.plugin.repo import Repo


@pytest.fixture
def repo(pytester, monkeypatch):
    for name in ("CI", "FAULT"):
        monkeypatch.delenv(name, raising=False)
    return Repo(pytester)
