"""rag_raw with the real all-MiniLM-L6-v2, in the environment `rag`."""

import json
import os
import subprocess

import pytest

from tests.models.server import ModelServer

pytestmark = pytest.mark.engine

SEARCH = """
import json, sys
from datetime import UTC, datetime
from pytest_memeval import Event, InputError, Query, Scope
from pytest_memeval.adapters.opening import open_engine

options, texts, question = json.loads(sys.argv[1])
scope, now = Scope(user="ann"), datetime(2024, 1, 1, tzinfo=UTC)
events = [Event(id=str(n), text=t, time=now, scope=scope) for n, t in enumerate(texts)]
try:
    with open_engine("rag_raw", options) as engine:
        engine.ingest(events)
        found = engine.query(Query(text=question, scope=scope, now=now, top_k=10))
    print(json.dumps({item.source_ids[0]: item.score for item in found}))
except InputError as error:
    print(json.dumps(str(error)))
"""


@pytest.fixture
def hub():
    """Stands where huggingface.co would, and serves nothing."""
    with ModelServer() as server:
        server.connections = []
        server.verify_request = lambda request, address: server.connections.append(address) or True
        yield server


@pytest.fixture
def python(engine_environment, tmp_path, hub):
    environment = engine_environment("rag")

    def run(*arguments, cache=environment / "hub"):
        variables = {"HF_HUB_CACHE": str(cache), "HF_ENDPOINT": hub.url.removesuffix("/v1")}
        return subprocess.run(
            [environment / "bin/python", *arguments],
            cwd=tmp_path,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    return run


@pytest.fixture
def search(python):
    def run(texts=("x",), question="x", options=None, **more):
        return json.loads(python("-c", SEARCH, json.dumps([options, texts, question]), **more))

    return run


def test_it_finds_by_meaning_and_uses_no_network(search, hub):
    texts = ["I have a dog.", "Acme has employed me since May.", "We ate soup.", "word " * 5000]
    assert next(iter(search(texts, "Where do I work?"))) == "1"
    assert hub.connections == []


def test_its_scores_are_those_of_sentence_transformers(search):
    # The example in sentence-transformers' documentation, with the cosines that it prints.
    texts = ["It's so sunny outside!", "He drove to the stadium."]
    scores = search(texts, "The weather is lovely today.")
    assert scores == pytest.approx({"0": 0.6660, "1": 0.1046}, abs=2e-4)


def test_a_missing_model_is_fetched_only_when_asked(search, tmp_path, hub):
    assert "Set download = true" in search(cache=tmp_path)
    assert hub.connections == []
    assert "cannot get onnx/model.onnx" in search(options={"download": True}, cache=tmp_path)
    assert hub.connections


def test_a_folder_serves_as_the_model(search, engine_environment, tmp_path):
    (snapshot,) = engine_environment("rag").glob("hub/*/snapshots/*")
    assert search(options={"local_model": str(snapshot)}, cache=tmp_path) == {"0": 1}
    assert "must hold onnx/model.onnx" in search(options={"local_model": str(tmp_path)})


def test_more_tokens_than_the_model_takes_are_refused_at_the_start(search):
    assert "lower max_input_tokens" in search(options={"max_input_tokens": 600})


@pytest.mark.parametrize("suite", ["streammembench:smoke", "locomo:smoke"])
def test_it_runs_a_suite_under_pytest(python, tmp_path, suite):
    options = ["--memeval-sut=rag_raw", f"--memeval-suite={suite}", "--memeval-report=out.json"]
    python("-m", "pytest", "memeval", *options)
    outcomes = [
        probe["outcome"] for probe in json.loads((tmp_path / "out.json").read_text())["probes"]
    ]
    assert outcomes.count("passed") > outcomes.count("failed")
