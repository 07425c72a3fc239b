"""What a plain `b2` engine is sent, and what is made of its replies."""

import pytest

from pytest_memeval import InputError, Refused, Unsupported
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.adapters.wire.b2_evidence import read_evidence
from pytest_memeval.play.capabilities import capabilities_of
from tests.adapters.wire.support import (
    BEN,
    b2_engine,
    conformance,
    day,
    event,
    fact,
    query,
    read_lines,
    with_outcome,
)


@pytest.fixture
def engine(tmp_path):
    with open_engine(b2_engine(tmp_path)) as adapter:
        adapter.reset()
        yield adapter


@pytest.fixture
def sent(tmp_path):
    return lambda op: [message for message in read_lines(tmp_path / "log") if message["op"] == op]


def test_it_conforms_and_never_sees_the_extension(tmp_path):
    results = conformance(b2_engine(tmp_path))
    assert len(with_outcome(results, "passed")) == 16
    assert not with_outcome(results, "failed", "errored")
    log = read_lines(tmp_path / "log")
    assert {m["op"] for m in log} == {
        "hello",
        "reset",
        "ingest",
        "memory_write",
        "query",
        "shutdown",
    }
    assert not any("memeval" in message or "id" in message for message in log)


def test_an_as_of_query_does_not_carry_the_present_time(engine, sent):
    engine.query(query("now"))
    engine.query(query("then", as_of=day(5)))
    now, then = sent("query")
    assert (now["timestamp"], "as_of" in now) == (day(20).isoformat(), False)
    assert then["timestamp"] == then["as_of"] == day(5).isoformat()


def test_supersedes_takes_the_engines_entry_id_and_type(engine, sent):
    engine.write(fact("Acme", kind="core"))
    engine.write(fact("Globex", id="f2", supersedes="f1"))
    first, second = sent("memory_write")
    assert "supersedes" not in first
    assert (second["supersedes"], second["entry_type"]) == ("entry:f1", "persona_fact")


def test_a_change_of_scope_is_a_hello_on_the_same_folders(engine, sent):
    engine.ingest([event("one"), event("two", id="e2")])
    assert engine.query(query("one", scope=BEN)) == []
    hellos = sent("hello")
    assert [hello["owner"]["user_id"] for hello in hellos] == ["memeval", "ada", "ben"]
    assert hellos[0]["paths"] == hellos[2]["paths"]


def test_text_arrives_whole_and_ids_come_back(engine):
    text = 'Zoë\u2028said "こんにちは"\n\x00\\'
    engine.ingest([event(" ", id="blank"), event(text, speaker="Mel")])
    (item,) = engine.query(query("said"))
    assert (item.text, item.source_ids, item.time) == (f"Mel: {text}", ("e1",), day(1))


def test_only_what_the_engine_offers_is_used(tmp_path):
    command = b2_engine(tmp_path, "offers_little", "hello")
    with open_engine(command, {"without": ["conflicts", "restart", "scopes"]}) as adapter:
        assert capabilities_of(adapter) == {"metadata", "source_ids"}
        adapter.ingest([event("one")])
    assert [message["op"] for message in read_lines(tmp_path / "log")].count("hello") == 1


def test_a_refused_event_does_not_cost_the_rest_of_its_batch(tmp_path, sent):
    with (
        open_engine(b2_engine(tmp_path, "rejects", "ingest")) as adapter,
        pytest.raises(Refused, match="blocked"),
    ):
        adapter.ingest([event("one"), event("two", id="e2")])
    assert len(sent("ingest")) == 2


def test_an_unsupported_capability_is_no_error(tmp_path):
    with open_engine(b2_engine(tmp_path, "cannot", "query")) as adapter:
        with pytest.raises(Unsupported, match="not here"):
            adapter.query(query("one"))
        assert adapter.query(query("one")) == []


def test_config_goes_with_each_hello_and_is_reported_without_its_key(tmp_path, sent):
    config = {"embedding_mode": "provider", "embedding_api_key": "b2-test-0123456789"}
    with open_engine(b2_engine(tmp_path), {"config": config}) as adapter:
        adapter.query(query("one"))
        metadata = adapter.metadata()
    assert [hello["config_overrides"] for hello in sent("hello")] == [config, config]
    assert (metadata["name"], metadata["version"]) == ("plain", "3")
    assert metadata["settings"] == {**config, "embedding_api_key": "[redacted]"}


def test_rejected_config_stops_the_run(tmp_path):
    with pytest.raises(InputError, match=r"rejected its `config`.*embedding_mode"):
        conformance(b2_engine(tmp_path, "bad_config", "hello"))


def test_both_shapes_of_evidence():
    links = {"supersedes_source_id": "s0", "conflict_source_ids": ["s1"]}
    rows = [
        {"rank": 2, "key": "age", "value": 41, "source_id": "s2", "metadata": links},
        {"rank": 1, "content": "Hello.", "source_id": "s1", "scores": {"effective": 1}},
        {"rank": 3, "key": "age", "value": "40", "metadata": {"superseded_by_source_id": "s2"}},
    ]
    sources = {"s0": "f0", "s1": "e1", "s2": "f2"}
    said, new, old = read_evidence({"evidence": rows}, sources, query("age"))
    assert (said.text, said.source_ids, said.score) == ("Hello.", ("e1",), 1)
    assert (new.text, new.supersedes, new.conflicts_with) == ("age: 41", ("f0",), ("e1",))
    assert (new.current, old.current) == (None, False)
    then = read_evidence({"evidence": rows}, sources, query("age", as_of=day(2)))
    assert then[2].current is None
