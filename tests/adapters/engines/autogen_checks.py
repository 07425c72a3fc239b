"""Run by test_frameworks.py, in AutoGen's environment."""

import asyncio
import json
import os

import chromadb
import pytest
from autogen_core.memory import ListMemory, MemoryContent, MemoryMimeType, MemoryQueryResult
from autogen_ext.memory import chromadb as extension

from pytest_memeval import InputError, evaluate
from pytest_memeval.adapters.bridges import bridged
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.play.capabilities import capabilities_of
from tests.adapters.engines.said import JUNE, ask, event

SETTINGS = json.loads(os.environ["ENGINE_SETTINGS"])


class Lengths(chromadb.EmbeddingFunction):
    def __init__(self):
        pass

    def __call__(self, input):
        return [[len(text), 1.0] for text in input]


class Rewriting(ListMemory):
    async def query(self, query):
        return MemoryQueryResult(
            results=[
                MemoryContent(content={"said": item.content}, mime_type="application/json")
                for item in self.content
            ]
        )


def test_the_built_in_engine_conforms():
    report = evaluate("autogen", "conformance", engines={"autogen": SETTINGS})
    assert [(p.id, p.reason) for p in report.probes if p.outcome in ("failed", "errored")] == []
    assert sum(probe.outcome == "passed" for probe in report.probes) >= 12


def test_the_built_in_engine_follows_top_k():
    with open_engine("autogen", SETTINGS) as adapter:
        told = event("I keep bees.", time=JUNE, speaker="Zoë")
        asyncio.run(adapter.ingest([told, *(event(f"Invoice {n}.") for n in range(12))]))
        found = asyncio.run(ask(adapter, "Zoë: I keep bees.", top_k=10))
    assert len(found) == 10
    assert (found[0].text, found[0].time) == ("Zoë: I keep bees.", JUNE)
    assert found[0].source_ids == (told.id,)


def test_a_memory_of_the_users_own_claims_no_more_than_the_interface_gives():
    adapter = bridged(Rewriting())
    assert capabilities_of(adapter) == {"metadata"}
    asyncio.run(adapter.ingest([event("Zoë.")]))
    assert [item.text for item in asyncio.run(ask(adapter, "who?"))] == ['{"said": "Zoë."}']


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_memory_that_holds_data_is_refused_and_not_cleared(tmp_path):
    config = extension.PersistentChromaDBVectorMemoryConfig(
        persistence_path=str(tmp_path),
        score_threshold=0.9,
        embedding_function_config=extension.CustomEmbeddingFunctionConfig(function=Lengths),
    )
    theirs = MemoryContent(content="Their own long note.", mime_type=MemoryMimeType.TEXT)
    for memory in (ListMemory(), extension.ChromaDBVectorMemory(config)):
        asyncio.run(memory.add(theirs))
        with pytest.raises(InputError, match="is not empty"):
            evaluate(memory, "conformance")
        assert len(asyncio.run(memory.query(theirs.content)).results) == 1
