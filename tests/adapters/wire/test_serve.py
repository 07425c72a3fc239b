"""`memeval serve`, as a real process."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from pytest_memeval import InputError, Refused, Unsupported, evaluate
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.cli.main import main
from pytest_memeval.errors import EngineError
from tests.adapters.wire.support import (
    ADAPTERS,
    MEMEVAL,
    ROOT,
    closed_port,
    conformance,
    event,
    fact,
    query,
    served,
    stdio,
    with_outcome,
)


@pytest.fixture(params=["stdio", "http"])
def reach(request):
    """Gives what --memeval-sut takes for one of the adapters in adapters.py."""

    @contextmanager
    def over_transport(name):
        if request.param == "stdio":
            yield stdio(*MEMEVAL, "serve", f"{ADAPTERS}:{name}")
        else:
            with served(name) as (url, _):
                yield url

    return over_transport


def texts(adapter):
    return [item.text for item in adapter.query(query("anything"))]


def test_the_whole_contract_crosses(reach):
    with reach("Notebook") as name:
        assert {result.outcome for result in conformance(name).values()} == {"passed"}


def test_prints_do_no_harm_and_outcomes_keep_their_meaning(reach):
    with reach("Moody") as name, open_engine(name) as adapter:
        adapter.reset()
        with pytest.raises(Refused, match="no facts today"):
            adapter.write(fact("Acme"))
        with pytest.raises(Unsupported, match="not that"):
            adapter.query(query("unsupported"))
        with pytest.raises(EngineError, match=r"raised KeyError: 'shelf'\n.*adapters.py:\d+ in"):
            adapter.query(query("raise"))
        with pytest.raises(EngineError, match="Return a list of Evidence"):
            adapter.query(query("wrong type"))
        assert [adapter.answer(query(text)) for text in ("dog", "unknown")] == ["Quillby", None]
        assert adapter.metadata() == {"name": "moody", "settings": {"api_key": "[redacted]"}}
        assert adapter.usage() == {"input_tokens": 3}
        assert adapter.consolidate is None


def test_calls_overlap_on_a_concurrent_adapter(reach):
    with reach("Overlapping") as name, open_engine(name) as adapter, ThreadPoolExecutor(8) as pool:
        adapter.reset()
        list(pool.map(adapter.ingest, ([event(str(n), id=str(n))] for n in range(8))))
        found = adapter.query(query("anything", top_k=20))
    assert sorted(item.text for item in found) == list("01234567")


@pytest.mark.slow
def test_a_hang_is_given_up_and_the_next_case_runs(reach):
    with reach("Moody") as name, open_engine(name, time_limit=10) as adapter:
        adapter.reset()
        with pytest.raises(EngineError, match="within 10 s"):
            adapter.query(query("hang"))
        adapter.reset()
        assert texts(adapter) == []


def test_it_needs_only_the_standard_library():
    name = stdio(sys.executable, "-S", "-m", "pytest_memeval", "serve", f"{ADAPTERS}:notebook")
    results = conformance(name, engines={"stdio": {"env": {"PYTHONPATH": str(ROOT / "src")}}})
    assert with_outcome(results, "passed") == set(results)


@pytest.mark.slow
def test_the_reference_engine_meets_every_scenario_across_the_wire(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = evaluate(stdio(*MEMEVAL, "serve", "reference"), ["lifecycle:mini", "conformance"])
    assert {probe.outcome for probe in report.probes} == {"passed"}


def test_a_module_and_a_fixture_can_be_served(tmp_path, monkeypatch):
    fixture = "\nimport pytest\n@pytest.fixture\ndef mine():\n    yield from locked()\n"
    (tmp_path / "my_engine.py").write_text(ADAPTERS.read_text() + fixture)
    monkeypatch.chdir(tmp_path)
    with open_engine(stdio(*MEMEVAL, "serve", "my_engine:mine")):
        assert (tmp_path / "lock").exists()
    assert not (tmp_path / "lock").exists()


def test_bad_requests_on_stdio_get_errors_and_the_server_goes_on():
    lines = [
        "not json",
        "",
        '{"op": "hello", "contract_version": "b1"}',
        '{"op": "query"}',
        '{"op": "memeval.settle", "id": 1}',
        '{"op": "memeval.query", "id": 2, "query": {"text": 5}}',
        '{"op": "memeval.reset", "id": 3}',
    ]
    command = [*MEMEVAL, "serve", f"{ADAPTERS}:Notebook"]
    done = subprocess.run(command, input="\r\n".join(lines), capture_output=True, text=True)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [reply.get("error", {}).get("code") for reply in replies] == [
        "malformed_input",
        "unsupported_contract_version",
        "unsupported_operation",
        "unsupported_capability",
        "malformed_input",
        None,
    ]
    assert "`query.text` is a whole number" in replies[4]["error"]["message"]
    assert (done.returncode, done.stderr) == (0, "")


def test_bad_requests_over_http():
    with served("Notebook") as (url, _), httpx.Client(trust_env=False) as client:
        as_json = {"Content-Type": "application/json"}
        assert client.get(url).status_code == 405
        assert client.post(url, content="{}").status_code == 415
        assert client.post(url, content="{", headers=as_json).status_code == 400
        assert client.post(url, json={}, headers={"Host": "example.test"}).status_code == 400
        assert "`client` is missing" in client.post(url, json={"op": "hello"}).text
        assert "session_not_initialized" in client.post(url, json={"client": "x"}).text


def test_parallel_clients_are_kept_apart():
    with served("Notebook", "--parallel") as (url, _), open_engine(url) as first:
        first.reset()
        first.ingest([event("mine")])
        with open_engine(url) as second:
            second.reset()
            assert texts(second) == []
        assert texts(first) == ["mine"]


def test_otherwise_a_second_client_makes_the_first_an_error_and_not_a_miss(tmp_path):
    with served("locked", cwd=tmp_path) as (url, _), open_engine(url) as first:
        first.reset()
        with open_engine(url) as second:
            second.reset()
            with pytest.raises(EngineError, match="another client has taken"):
                texts(first)
        first.reset()
        assert texts(first) == []


def test_a_run_goes_on_once_a_dead_server_is_back():
    with served("Moody") as (url, process), open_engine(url) as adapter:
        adapter.reset()
        with pytest.raises(EngineError, match="broke off"):
            adapter.query(query("die"))
        process.wait()
        with served("Moody", port=httpx.URL(url).port):
            adapter.reset()
            assert texts(adapter) == []


def test_a_key_is_needed_once_it_is_set():
    key = "serve-test-0123456789"
    with served("Notebook", env={**os.environ, "MEMEVAL_SERVE_KEY": key}) as (url, _):
        for options in ({}, {"api_key": "wrong"}):
            with pytest.raises(InputError, match="refused the key"):
                conformance(url, engines={"http": options})
        with open_engine(url, {"api_key": key}) as adapter:
            adapter.reset()


def test_sigterm_runs_the_adapters_teardown(tmp_path):
    with served("locked", cwd=tmp_path) as (url, process), open_engine(url):
        assert (tmp_path / "lock").exists()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert not (tmp_path / "lock").exists()


@pytest.fixture
def refusal(capsys, monkeypatch):
    """The message of a `memeval serve` that must not start."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        assert main(["serve", *arguments]) == 4
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("engine", "is not MODULE:NAME or FILE.py:NAME"),
        ("missing.py:Engine", "missing.py: no such file"),
        ("no_such_module:Engine", "No module named 'no_such_module'"),
        (f"{ADAPTERS}:Notbook", "has no 'Notbook'. Did you mean"),
        (f"{ADAPTERS}:NoQuery", "it has no query(query) method"),
        (f"{ADAPTERS}:needs_fixture", "needs the argument 'tmp_path'"),
        (f"{ADAPTERS}:asynchronous", "is async"),
        (f"{ADAPTERS}:broken", "raised ConnectionError: the database is down"),
    ],
)
def test_a_bad_target(refusal, target, message):
    said = refusal(target, "--http", "0")
    assert message in said
    assert "pytest_memeval/" not in said


def test_bad_options(refusal):
    target = f"{ADAPTERS}:notebook"
    assert "give a port, or HOST:PORT" in refusal(target, "--http", "http://127.0.0.1:80")
    assert "--parallel needs --http" in refusal(target, "--parallel")
    assert "is one object" in refusal(target, "--http", "0", "--parallel")
    # With a target that cannot load, nothing would listen even if this check were gone.
    assert "Set MEMEVAL_SERVE_KEY" in refusal("missing.py:Engine", "--http", "0.0.0.0:0")
    with closed_port() as url:
        assert "Cannot listen" in refusal(target, "--http", url.removeprefix("http://"))
