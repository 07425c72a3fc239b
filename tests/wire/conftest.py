import pytest


@pytest.fixture(autouse=True)
def _not_a_worker(monkeypatch):
    """The code under test must not take this project's own xdist run for the user's."""
    monkeypatch.delenv("PYTEST_XDIST_WORKER_COUNT", raising=False)
