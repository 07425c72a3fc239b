"""The presets, each against its real server."""

import json
import os
import subprocess

import pytest

from pytest_memeval import Refused, evaluate
from pytest_memeval.cli.main import main
from pytest_memeval.errors import EngineError
from tests.adapters.engines import servers
from tests.adapters.engines.said import ask, event, fact, request, tell, texts
from tests.adapters.mcp.support import opened
from tests.paths import ROOT


@pytest.fixture
def official(engine_environment):
    return servers.server_memory(engine_environment("mcp"))


@pytest.fixture(scope="module")
def service(engine_environment):
    return servers.mcp_memory_service(engine_environment("mcp_memory_service"))


def faults(report):
    return [(p.id, p.reason) for p in report.probes if p.outcome not in ("passed", "unsupported")]


@pytest.mark.engine
def test_the_official_server_loses_overlapping_writes(official, engine_environment, tmp_path):
    """As a user runs it, and with SDK 1."""
    lines = [f"{key} = {json.dumps(value)}" for key, value in official.items()]
    (tmp_path / "memeval.toml").write_text("\n".join(["[engines.mcp]", *lines]))
    run = subprocess.run(
        [
            *(engine_environment("mcp") / "bin/python", "-m", "pytest", "memeval", "-q"),
            *("--memeval-sut=mcp", "--memeval-report=report.json", "-m", "operational and agentic"),
            *("-k", "overlapping or same-instant"),
        ],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1, run.stdout + run.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert {probe["case"]: probe["outcome"] for probe in report["probes"]} == {
        "overlapping-writes.agentic": "failed",
        "same-instant.agentic": "passed",
    }
    assert "never stored" in run.stdout
    emulated = " ".join(report["engines"][0]["metadata"]["emulated"])
    assert "Search and ranking" in emulated
    assert "say nothing of the server" in emulated


@pytest.mark.engine
def test_the_official_server_conforms_and_keeps_what_was_there(official, tmp_path):
    theirs = {"type": "entity", "name": "Kit", "entityType": "person", "observations": ["Works."]}
    (graph := tmp_path / "graph.jsonl").write_text(json.dumps(theirs))
    settings = official | {"env": {"MEMORY_FILE_PATH": str(graph)}, "concurrent": False}
    report = evaluate("mcp", "conformance", engines={"mcp": settings})
    assert faults(report) == []
    assert sum(probe.outcome == "passed" for probe in report.probes) >= 15
    assert json.loads(graph.read_text()) == theirs


@pytest.mark.engine
def test_a_word_in_a_random_id_is_no_hit(official):
    with opened(official) as adapter:
        [told] = tell(adapter, event("I work at Brindle."))
        assert ask(adapter, f"memeval kit {told.id[:8]}") == []
        adapter.restart()
        assert [item.source_ids for item in ask(adapter, "Where do I WORK?")] == [(told.id,)]


@pytest.mark.engine
def test_init_knows_the_official_server(official, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "--mcp", official["command"]]) == 0
    assert 'preset = "server-memory"' in (tmp_path / "memeval.toml").read_text()


@pytest.mark.heavy
def test_the_service_conforms(service):
    report = evaluate("mcp", "conformance", engines={"mcp": service})
    assert faults(report) == []
    assert sum(probe.outcome == "passed" for probe in report.probes) >= 13


@pytest.mark.heavy
def test_the_services_prose_and_refusals(service):
    with opened(service) as adapter:
        odd, _ = tell(
            adapter, event("My list:\n\n2. Quinces  "), event("I am allergic to peanuts.")
        )
        found = ask(adapter, " What's on my list?\n\n1. Pears " + "or what? " * 200, top_k=1)
        assert [(item.text, item.source_ids) for item in found] == [(odd.text, (odd.id,))]
        # By meaning, so the model is in use and not the server's stand-in for it.
        assert "peanuts" in ask(adapter, "Which foods make me ill?")[0].text
        with pytest.raises(Refused, match="semantically similar"):
            tell(adapter, event("I am not allergic to peanuts."))
        adapter.reset()
        assert ask(adapter, "peanuts") == []
        # What an earlier case stored does not count as a duplicate.
        adapter.write(old := fact("I am not allergic to peanuts."))
        adapter.write(fact("I am allergic to peanuts.", supersedes=old.id))
        adapter.restart()
        assert texts(adapter.export(request())) == "I am allergic to peanuts."
        with pytest.raises(EngineError, match="greater than the maximum of 100"):
            ask(adapter, "peanuts", top_k=101)


@pytest.mark.heavy
def test_the_service_with_its_check_for_duplicates_off_and_many_pages(service):
    with opened(service, ingest={"arguments": {"conversation_id": "memeval"}}) as adapter:
        adapter.ingest([event(f"Invoice {n} was paid.") for n in range(105)])
        assert len({item.source_ids for item in adapter.export(request())}) == 105
        # What was deleted must not crowd out the next case's results.
        adapter.reset()
        adapter.ingest([event(f"Bee {n} flew off.") for n in range(5)])
        assert len(ask(adapter, "Which invoice was paid?")) == 5
        assert adapter.metadata()["mode"].endswith("with changes to `ingest`")
