import pytest

from tests.models.project import Project, competent, import_beforehand
from tests.models.server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def _imported():
    import_beforehand()


@pytest.fixture
def project(_imported, pytester, server, capsys, monkeypatch):
    # Whatever a test leaves unset, no client may fall back on a provider's own endpoint.
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    server.script = competent
    return Project(pytester, server, capsys)
