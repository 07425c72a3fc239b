"""The AtomicMemory adapter, against a fake."""

import pytest

from pytest_memeval import Refused, Scope, evaluate
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import EngineError, InputError
from tests.adapters.engines.atomicmemory_fake import KEY, FakeAtomicMemory
from tests.adapters.engines.said import ask, event, fact, request, tell, texts

THEIRS = {"id": "1", "user_id": "kit__default", "content": "Theirs.", "source_site": "memeval"}


@pytest.fixture
def server():
    with FakeAtomicMemory() as server:
        server.memories["1"] = THEIRS
        yield server


@pytest.fixture
def adapter(server):
    with open_engine("atomicmemory", {"url": server.url, "api_key": KEY}) as adapter:
        yield adapter


@pytest.mark.parametrize("infer", [True, False])
def test_conforms_and_leaves_other_data_alone(server, infer):
    settings = {"url": f"{server.url}/v1/memories", "api_key": KEY, "infer": False}
    report = evaluate(
        "atomicmemory", "conformance", engines={"atomicmemory": settings | {"infer": infer}}
    )
    assert {probe.outcome for probe in report.probes} == {"passed", "unsupported"}
    assert server.memories == {"1": THEIRS}
    metadata = report.engines[0].metadata
    assert ("without extraction" in metadata["mode"]) != infer
    assert "only met a fake" in str(metadata["left_out"])


def test_an_updated_memory_cites_both_sources_and_goes_with_either(server, adapter):
    old, new, _ = tell(
        adapter,
        event("I work at Brindle."),
        event("I work at Oxmere."),
        event("I keep bees.", speaker="Zoë", role="tool"),
    )
    assert server.conversations[-1].endswith("2024-01-10T09:00:00+00:00]\nuser: Zoë: I keep bees.")
    [found] = ask(adapter, "Where do I work?", top_k=1)
    assert (found.text, found.source_ids) == (new.text, (old.id, new.id))
    adapter.forget(request(source_ids=[new.id]))
    assert texts(adapter.export(request())) == "Zoë: I keep bees."


def test_pages_supersedes_and_erases_what_consolidation_made(server, adapter):
    ann = Scope(user="ann")
    tell(adapter, event("I keep bees.", ann))
    for n in range(201):
        adapter.write(last := fact(f"Invoice {n}."))
    adapter.write(fact("Paid.", supersedes=last.id))
    everything = [item.text for item in adapter.export(request())]
    assert everything == [*(f"Invoice {n}." for n in range(200)), "Paid."]
    adapter.consolidate(request())
    adapter.forget(request())
    assert adapter.export(request()) == []
    assert texts(adapter.export(request(ann))) == "I keep bees."


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((202, {"status": "queued"}), "has not finished"),
        ((422, {"error": "raw content is rejected"}), "HTTP 422.*raw content"),
    ],
)
def test_a_write_that_was_not_made_is_an_error(server, adapter, reply, message):
    server.turns_writes_away = reply
    with pytest.raises(EngineError, match=message):
        tell(adapter, event("I work at Brindle."))


def test_the_servers_limits(adapter):
    with pytest.raises(Refused, match="100,000"):
        adapter.ingest([event("x" * 100_001), event("I work at Brindle.")])
    assert texts(ask(adapter, "work")) == "I work at Brindle."
    with pytest.raises(InputError, match="at most 100"):
        ask(adapter, "work", top_k=101)


def test_a_wrong_key(server):
    with (
        pytest.raises(InputError, match="refused the key"),
        open_engine("atomicmemory", {"url": server.url, "api_key": "wrong"}),
    ):
        pass
