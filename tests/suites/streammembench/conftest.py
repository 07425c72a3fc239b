import pytest

from tests.models.server import ModelServer
from tests.suites.streammembench.support import four_anchors, load, model_script


@pytest.fixture
def data(tmp_path):
    return four_anchors(tmp_path / "data")


@pytest.fixture
def suite(data):
    return load(data)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def server():
    with ModelServer(model_script) as server:
        yield server


@pytest.fixture
def models(server):
    """Settings for a reader and a judge on the scripted server."""
    return {
        "answer": {"mode": "harness", "model": server.table("reader")},
        "judge": {"model": server.table("judge")},
    }
