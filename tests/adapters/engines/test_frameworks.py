"""ADK's memory services, AutoGen's `Memory` and prme, each for real in its own environment."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from pytest_memeval import Scope, evaluate
from pytest_memeval.errors import EngineError
from tests.adapters.engines import servers
from tests.adapters.engines.said import JUNE, ask, event, fact, request, tell, texts
from tests.models.server import Reply

FIXTURES = {
    "adk": ("google.adk.memory", "InMemoryMemoryService"),
    "autogen": ("autogen_core.memory", "ListMemory"),
}


@pytest.mark.parametrize(
    "engine",
    [
        pytest.param("adk", marks=pytest.mark.engine),
        pytest.param("autogen", marks=pytest.mark.heavy),
    ],
)
def test_a_framework(engine, bench, proxy, tmp_path):
    module, name = FIXTURES[engine]
    (tmp_path / "conftest.py").write_text(
        f"import pytest\nfrom {module} import {name}\n@pytest.fixture\ndef mine(): return {name}()"
    )
    (tmp_path / "test_checks.py").write_text(
        Path(__file__).with_name(f"{engine}_checks.py").read_text()
        + """
def test_a_fixture_needs_no_adapter(memeval):
    memeval.tell("I work at Brindle.")
    memeval.ask("Where do I work?").expect("Brindle")
"""
    )
    variables = {
        "ENGINE_SETTINGS": json.dumps(bench.options(engine)),
        "TZ": "EST5EDT,M3.2.0,M11.1.0",
        "ANONYMIZED_TELEMETRY": "False",
        **bench.variables(engine),
    }
    run = subprocess.run(
        [
            bench.environment(engine) / "bin/python",
            "-m",
            "pytest",
            "test_checks.py",
            "--memeval-sut=mine",
        ],
        cwd=tmp_path,
        env={"PATH": os.defpath, "HOME": str(tmp_path), **variables},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr[-2000:]
    assert "skipped" not in run.stdout.splitlines()[-1]
    assert proxy.requests == []


@pytest.fixture(scope="module")
def opened_prme(bench):
    variables = servers.prme_variables(bench.environment("prme"))
    # It must not be followed.
    variables["PRME_DATABASE_URL"] = "postgresql:///theirs?host=/nonexistent"
    with bench.open("prme", variables=variables) as adapter:
        yield adapter


@pytest.fixture
def prme(opened_prme):
    opened_prme.reset()
    return opened_prme


@pytest.mark.heavy
def test_prme_conforms(prme, proxy):
    report = evaluate(prme, "conformance")
    assert [(p.id, p.reason) for p in report.probes if p.outcome in ("failed", "errored")] == []
    assert sum(probe.outcome == "passed" for probe in report.probes) >= 15
    assert proxy.requests == []


@pytest.mark.heavy
def test_prme_keeps_speakers_scopes_and_history(prme):
    told, _ = tell(prme, event("I keep bees.", speaker="Zoë"), event("Bees!", Scope(user="ann")))
    prme.write(old := fact("I work at Brindle."))
    prme.write(new := fact("I work at Oxmere.", JUNE, supersedes=old.id))
    prme.consolidate(request())
    prme.restart()
    assert {(item.text, item.source_ids, item.current) for item in prme.export(request())} == {
        ("Zoë: I keep bees.", (told.id,), None),
        (old.text, (old.id,), False),
        (new.text, (new.id,), None),
    }
    found = ask(prme, "Where do I work?")
    assert (found[0].text, found[0].time) == (new.text, JUNE)
    assert "Brindle" not in texts(found)


@pytest.mark.heavy
def test_prme_errors_when_its_embedder_fails(prme, model, monkeypatch):
    monkeypatch.setattr(model, "script", lambda _: Reply("Overloaded.", status=400))
    with pytest.raises(EngineError, match="Overloaded"):
        tell(prme, event("Never embedded."))
