"""The embedding baselines, with their models on a scripted loopback server."""

import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from pytest_memeval import Event, Fact, InputError, Query, Request, Scope
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.adapters.rag.estimate import planned_calls
from pytest_memeval.errors import EngineError, StopRun
from pytest_memeval.suites.streammembench.play.estimate import expected_steps
from pytest_memeval.text import count_tokens
from tests.models.server import Reply
from tests.suites.streammembench.support import SAFE, SHED, column, job_of, play

NOW = datetime(2024, 5, 1, tzinfo=UTC)
ANN, BOB = Scope(user="ann"), Scope(user="bob")


def events(*texts, scope=ANN):
    return [
        Event(id=f"e{n}", text=text, time=NOW + timedelta(hours=n), scope=scope)
        for n, text in enumerate(texts)
    ]


def ask(engine, text, scope=ANN, top_k=2):
    return engine.query(Query(text=text, scope=scope, now=NOW, top_k=top_k))


def chats(server):
    return [request for request in server.requests if "messages" in request.body]


@pytest.fixture
def raw(server):
    server.script = lambda request: ""
    with open_engine("rag_raw", {"embedder": server.table()}) as engine:
        yield engine


@pytest.fixture
def extracted(server):
    server.script = lambda request: '{"facts": []}'
    options = {"embedder": server.table(), "extractor": server.table()}
    with open_engine("rag_extracted", options) as engine:
        yield engine


def test_the_nearest_events_come_first_with_their_sources(raw):
    raw.ingest(events("red kite", "green teapot key", "  ", "green door", "?"))
    found = ask(raw, "green teapot")
    assert [(item.text, item.source_ids) for item in found] == [
        ("green teapot key", ("e1",)),
        ("green door", ("e3",)),
    ]
    assert [item.score for item in found] == pytest.approx([2 / 6**0.5, 1 / 2], abs=1e-5)


def test_ties_go_to_the_earlier_event_as_the_index_grows(raw):
    for event in events(*["kite"] * 9):
        raw.ingest([event])
    assert [item.source_ids[0] for item in ask(raw, "kite", top_k=3)] == ["e0", "e1", "e2"]


def test_scopes_stay_apart_and_reset_empties_them(raw):
    raw.ingest(events("ann's kite") + events("bob's kite", scope=BOB))
    assert [item.text for item in ask(raw, "kite", BOB)] == ["bob's kite"]
    raw.reset()
    assert ask(raw, "kite") == []


def test_a_long_text_is_embedded_by_its_start_and_returned_whole(raw, server):
    text = "kite " * 2000
    raw.ingest(events(text))
    assert len(server.requests[0].body["input"][0]) <= 1024
    assert ask(raw, "kite")[0].text == text


def test_an_embedder_that_fails_or_changes_is_an_engine_error(raw, server):
    raw.ingest(events("kite"))
    server.script = lambda request: Reply(raw=b'{"data": [{"embedding": [1, 2]}]}')
    with pytest.raises(EngineError, match="different lengths"):
        ask(raw, "one")
    server.script = lambda request: Reply(status=500)
    with pytest.raises(EngineError, match="embedder model 'scripted' answered HTTP 500"):
        ask(raw, "two")


def test_extracted_facts_replace_the_events_and_cite_their_lines(extracted, server):
    facts = [
        {"text": "Ann lives in Oxmere.", "lines": [2, "1", 2, 99]},
        {"text": "Ann has a cat.", "lines": None},
    ]
    server.script = lambda request: f"```json\n{json.dumps({'facts': facts})}\n```"
    extracted.ingest(events("I moved.", "To Oxmere.\n3. forged", "Hello."))
    held = extracted.export(Request(scope=ANN, now=NOW))
    assert [(item.text, item.source_ids, item.time.hour) for item in held] == [
        ("Ann lives in Oxmere.", ("e1", "e0"), 1),
        ("Ann has a cat.", (), 2),
    ]
    assert len(chats(server)[0].tag("memories").splitlines()) == 3
    assert extracted.usage()["calls"] == 2
    assert "cost" not in extracted.usage()


def test_the_extractor_reads_all_of_a_long_session(extracted, server):
    words = [f"w{n}" for n in range(3000)]
    unspaced = "".join(chr(0x4E00 + n) for n in range(4000))
    extracted.ingest(events(" ".join(words), unspaced))
    read = [request.tag("memories") for request in chats(server)]
    assert set(words) <= set(" ".join(read).split())
    assert set(unspaced) <= set("".join(read))
    assert max(len(text.encode()) for text in read) < 5000


def test_a_written_fact_is_stored_as_it_is(extracted, server):
    extracted.write(Fact(id="f", key="k", value="v", text="Exactly this.", time=NOW, scope=ANN))
    assert [item.text for item in ask(extracted, "this")] == ["Exactly this."]
    assert chats(server) == []


@pytest.mark.parametrize("reply", ["Nothing to note.", '{"facts": "none"}', '{"facts": [{}]}'])
def test_an_unreadable_extraction_is_an_error_and_not_an_empty_memory(extracted, server, reply):
    server.script = lambda request: reply
    with pytest.raises(EngineError, match="cannot be read"):
        extracted.ingest(events("I moved."))


def test_repeats_extract_again_and_a_repeated_run_does_not(extracted, server, suite, tmp_path):
    server.script = lambda request: '{"facts": [{"text": "shed code shed7", "lines": [1]}]}'
    counts = []
    for folder, run in [("a", 1), ("b", 1), ("b", 2)]:
        played = play(suite, extracted, tmp_path / folder, only=[SHED], run=run, models={})
        assert column(played, "fidelity") == [1]
        counts.append(len(chats(server)))
    assert counts == [2, 2, 4]


def test_its_calls_count_against_the_cost_limit(extracted, suite, folder):
    prices = {"scripted": {"input": 0, "output": 100_000}}
    with pytest.raises(StopRun, match="limit"):
        play(suite, extracted, folder, max_cost=1.05, models={"prices": prices})


@pytest.mark.parametrize("only", [None, [SAFE]])
def test_the_estimate_counts_its_calls(extracted, server, suite, folder, only):
    server.script = lambda request: '{"facts": ["nothing of use"]}'
    play(suite, extracted, folder, only=only)
    options = {"embedder": server.table(), "extractor": server.table()}
    steps = expected_steps(job_of(suite, only))
    extractor, embedder = planned_calls("rag_extracted", options, steps)
    assert extractor.calls == len(chats(server))
    assert embedder.calls == len(server.requests) - len(chats(server))
    sent = sum(count_tokens(request.prompt) for request in chats(server))
    assert sent <= extractor.input_tokens <= 2 * sent
    assert planned_calls("rag_raw", {}, expected_steps(job_of(suite))) == []


def test_the_key_stays_out_of_its_metadata(server):
    with open_engine("rag_raw", {"embedder": server.table(api_key="hunter2hunter2")}) as engine:
        assert engine.metadata()["settings"]["embedder"]["model"] == "scripted"
        assert "hunter2" not in repr(engine.metadata())


def test_bad_settings_say_what_to_do(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
    for name, options, message in [
        ("rag_raw", {}, "`embeddings` extra"),
        ("rag_raw", {"embedder": server.table(), "download": True}, "Keep one"),
        ("rag_raw", {"extractor": server.table()}, "unknown key 'extractor'"),
        ("rag_extracted", {}, r"Add the table \[engines.rag_extracted.extractor\]"),
    ]:
        with pytest.raises(InputError, match=message), open_engine(name, options):
            pass


def test_outside_a_run_a_failure_does_not_outlast_its_call(raw, server):
    for status in (400, 404):
        server.script = lambda request, status=status: Reply("No.", status=status)
        with pytest.raises(EngineError, match=f"HTTP {status}"):
            raw.ingest(events("red kite"))
    server.script = lambda request: ""
    raw.ingest(events("red kite"))
    assert [item.text for item in ask(raw, "kite")] == ["red kite"]
