"""What every adapter must do, against the real engine. Memobase alone is a fake."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import timedelta, timezone
from pathlib import Path

import pytest

from pytest_memeval import Scope
from pytest_memeval.errors import EngineError
from pytest_memeval.play.capabilities import capabilities_of
from tests.adapters.engines.said import (
    JANUARY,
    JUNE,
    MARCH,
    ask,
    event,
    fact,
    request,
    settle,
    tell,
    texts,
)
from tests.adapters.engines.scripted import CHATTER, chat, script
from tests.models.server import Reply

LIGHT = ["mem0", "hotmemory", "langgraph"]
STORE = "scopes source_ids write forget export usage"
# Spelled out, so that a capability that goes missing fails a test and does not just skip one.
CAN = {
    "mem0": f"{STORE} as_of restart",
    "mem0-verbatim": f"{STORE} as_of restart",
    "hotmemory": f"{STORE} as_of expiry consolidate",
    "langgraph": f"{STORE} as_of",
    "memos": f"{STORE} restart",
    "memos-verbatim": f"{STORE} restart",
    "hindsight": f"{STORE} concurrent settle answer consolidate",
    "hindsight-verbatim": f"{STORE} concurrent settle answer",
    "everos": "scopes source_ids as_of export settle",
    "a_mem": "source_ids write forget export usage",
    "memoryos": "scopes export consolidate restart usage",
    "memobase": "scopes source_ids write forget export",
}


@dataclass
class Subject:
    label: str
    engine: str
    more: dict
    home: Path
    adapter: object


def marked(label):
    if label == "memobase":
        return label
    light = label.partition("-")[0] in LIGHT
    return pytest.param(label, marks=pytest.mark.engine if light else pytest.mark.heavy)


@pytest.fixture(scope="module", params=list(map(marked, CAN)))
def subject(request, bench, tmp_path_factory):
    engine, _, verbatim = request.param.partition("-")
    more, home = {"infer": False} if verbatim else {}, tmp_path_factory.mktemp("home")
    with bench.open(engine, home, **more) as adapter:
        yield Subject(request.param, engine, more, home, adapter)


@pytest.fixture
def adapter(subject):
    subject.adapter.reset()
    yield subject.adapter
    subject.adapter.reset()


def need(adapter, *names):
    if not set(names) <= capabilities_of(adapter):
        pytest.skip(f"this engine has no {' and '.join(names)}")


def test_describes_itself(subject, adapter):
    assert capabilities_of(adapter) == {"metadata", *CAN[subject.label].split()}
    metadata = adapter.metadata()
    assert metadata["name"] == subject.engine
    assert subject.engine == "memobase" or metadata["version"].split()[-1][0].isdigit()
    assert ("without" in metadata["mode"]) == bool(subject.more)
    assert all(note.endswith(".") for note in metadata["emulated"] + metadata["left_out"])


def test_finds_an_early_event_among_many(adapter):
    target = event("My greyhound is called Pemberly.")
    tell(adapter, target)
    adapter.ingest([event(f"Invoice {n} for cement was paid on time.") for n in range(24)])
    settle(adapter)
    found = ask(adapter, "What is my greyhound called?", top_k=3)
    assert "Pemberly" in found[0].text
    assert len(found) <= 3
    if "source_ids" in adapter.features:
        assert list(found[0].source_ids) == [target.id]
    everything = texts(adapter.export(request()))
    assert all(f"Invoice {n} " in everything for n in range(24))


def test_exports_more_than_a_page(subject, adapter):
    if subject.engine in ("a_mem", "memoryos") or subject.label == "hindsight":
        pytest.skip("this would take minutes, and try no other paging")
    # EverOS makes one item of each session.
    tell(adapter, *(event(f"Invoice {n} was paid.") for n in range(105)))
    everything = texts(adapter.export(request()))
    assert [n for n in range(105) if f"Invoice {n} " not in everything] == []


def test_blank_and_odd_text_is_harmless(adapter):
    adapter.ingest([event(" \n")])
    odd = ["", "42", "?!", '{"a": [1]}', "100% of 'it' is \\ $x {y} 🙂", "I work at Brindle."]
    adapter.ingest([event(text) for text in odd])
    settle(adapter)
    assert ask(adapter, " ") == []
    ask(adapter, "?")
    assert "Brindle" in texts(ask(adapter, "Where do I work?", top_k=1000))


def test_evidence_has_the_time_of_its_event(subject, adapter):
    tell(adapter, event("I work at Brindle.", time=JUNE.astimezone(timezone(timedelta(hours=9)))))
    time = ask(adapter, "Where do I work?")[0].time
    # Memobase knows only the wall clock, and Hindsight adds a few milliseconds.
    assert time is None if subject.engine == "memobase" else abs(time - JUNE) < timedelta(seconds=1)


def test_keeps_speakers_and_every_role(adapter):
    adapter.ingest(
        [
            event("I keep bees.", speaker="Zoë"),
            event("A Tarrow hive would suit.", role="assistant"),
            event("Forecast: 晴れ in Eskby.", role="tool"),
            event("Your parcel left Oxmere.", role="external", source="email"),
        ]
    )
    settle(adapter)
    everything = texts(adapter.export(request()))
    assert all(word in everything for word in ("Zoë", "bees", "Tarrow", "Eskby", "Oxmere"))


def test_reset_leaves_nothing(adapter):
    tell(adapter, event("I work at Brindle."))
    assert "Brindle" in texts(ask(adapter, "Where do I work?"))
    adapter.reset()
    assert ask(adapter, "Where do I work?") == []
    assert list(adapter.export(request())) == []


def test_keeps_odd_scopes_apart(adapter):
    need(adapter, "scopes")
    names = ["k t", "k+20+t", "K t", "../k.t", "kït%?#"]
    scopes = [*(Scope(user=name) for name in names), Scope(user="k t", workspace="other")]
    tell(adapter, *(event(f"My safe word is word{n}.", scope) for n, scope in enumerate(scopes)))
    for own, scope in enumerate(scopes):
        found = texts(ask(adapter, "What is my safe word?", scope, top_k=10))
        assert [n for n in range(len(scopes)) if f"word{n}" in found] == [own]


def test_as_of_hides_later_events(adapter):
    need(adapter, "as_of")
    tell(adapter, event("I work at Brindle."), event("I work at Oxmere.", time=JUNE))
    assert "Oxmere" in texts(ask(adapter, "Where do I work?"))
    [then] = ask(adapter, "Where do I work?", as_of=MARCH)
    assert "Brindle" in then.text
    assert then.time == JANUARY


def test_a_fact_replaces_the_one_that_it_supersedes(adapter):
    need(adapter, "write")
    adapter.write(old := fact("I work at Brindle."))
    adapter.write(new := fact("I work at Oxmere.", JUNE, supersedes=old.id))
    settle(adapter)
    found = ask(adapter, "Where do I work?")
    assert "Brindle" not in texts(found)
    # Hindsight also gives the observation that it drew from the fact.
    assert {tuple(item.source_ids) for item in found if item.text.endswith(new.text)} == {(new.id,)}
    assert "Brindle" not in texts(adapter.export(request()))


def test_forgets_one_source_and_then_the_scope(adapter):
    need(adapter, "forget")
    other = Scope(user="ann")
    gone, _, _ = tell(
        adapter,
        event("My biopsy is at Harrowgate."),
        event("My dentist is at Varnholt."),
        event("My optician is at Drumlow.", other),
    )
    adapter.forget(request(source_ids=[gone.id, event("never told").id]))
    settle(adapter)
    left = texts([*adapter.export(request()), *ask(adapter, "Where is my biopsy?")])
    assert "Varnholt" in left
    assert "Harrowgate" not in left
    adapter.forget(request())
    assert list(adapter.export(request())) == []
    assert "Drumlow" in texts(adapter.export(request(other)))


def test_survives_a_restart(adapter):
    need(adapter, "restart")
    tell(adapter, event("I work at Brindle."))
    adapter.restart()
    assert "Brindle" in texts(ask(adapter, "Where do I work?"))


def test_the_model_decides_only_with_inference(subject, adapter):
    if subject.engine not in ("mem0", "memos", "hindsight"):
        pytest.skip("this engine has one mode")
    before = adapter.usage()["output_tokens"]
    tell(adapter, event(f"Just some {CHATTER}."))
    assert len(adapter.export(request())) == (1 if subject.more else 0)
    assert subject.more or adapter.usage()["output_tokens"] > before


def test_a_failed_model_call_is_an_error(subject, adapter, model):
    if subject.engine in ("hindsight", "everos", "memobase"):
        pytest.skip("a server calls its own models")
    model.script = lambda _: Reply("Overloaded.", status=503)
    try:
        with pytest.raises(EngineError, match=r"HTTP 503.*Overloaded"):
            adapter.ingest([event(f"Unheard of, part {n}.") for n in range(12)])
            ask(adapter, "What is unheard of?")
    finally:
        model.script = script


def test_a_reply_that_the_engine_cannot_parse_is_an_error(subject, adapter, model, monkeypatch):
    if subject.label not in ("mem0", "a_mem", "memoryos"):
        pytest.skip("this engine has no chat model in the process, or raises by itself")
    prose = chat("Sorry, {no JSON} today.")
    monkeypatch.setattr(model, "script", lambda r: script(r) if "embed" in r.path else prose)
    with pytest.raises(EngineError, match="failed, and went on"):
        adapter.ingest([event(f"Never parsed, part {n}.") for n in range(12)])


def test_stays_off_the_network_and_out_of_home(subject, adapter, proxy):
    tell(adapter, event("I work at Brindle."))
    assert ask(adapter, "Where do I work?")
    assert proxy.requests == []
    assert [path for path in subject.home.rglob("*") if path.is_file()] == []


def test_plays_suites_under_pytest(subject, bench, tmp_path):
    options = bench.options(subject.engine, **subject.more)
    python = (
        sys.executable if "url" in options else bench.environment(subject.engine) / "bin/python"
    )
    lines = [f"[engines.{subject.engine}]"]
    for key, value in options.items():
        pairs = value.items() if isinstance(value, dict) else [(None, value)]
        lines += [f"{key}{f'.{k}' if k else ''} = {json.dumps(v)}" for k, v in pairs]
    (tmp_path / "memeval.toml").write_text("\n".join(lines))
    run = subprocess.run(
        [
            python,
            *("-m", "pytest", "memeval", "-q", f"--memeval-sut={subject.engine}"),
            *("--memeval-suite=conformance,locomo:smoke", "--memeval-report=report.json"),
        ],
        cwd=tmp_path,
        env={"PATH": os.defpath, "HOME": str(tmp_path), **bench.variables(subject.engine)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr[-2000:]
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["engines"][0]["metadata"]["emulated"]
    assert any(p["suite"] == "conformance" and p["outcome"] == "passed" for p in report["probes"])
