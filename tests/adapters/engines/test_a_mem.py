"""A-Mem's authors publish no package, so the fork is made to start as their code does."""

import json
import os
import subprocess

import pytest

PROGRAM = """
import json, sys
import chromadb
from agentic_memory import memory_system
from pytest_memeval.adapters.opening import open_engine
from tests.adapters.engines.said import ask, event, tell

def in_memory():
    return chromadb.Client(chromadb.Settings(allow_reset=True))

class Erasing(memory_system.AgenticMemorySystem):
    def __init__(self, **options):
        in_memory().reset()
        super().__init__(**options)
        collection = in_memory().get_or_create_collection(
            "memories", embedding_function=self.retriever.embedding_function
        )
        self.retriever.collection = collection

memory_system.AgenticMemorySystem = Erasing
in_memory().create_collection("memories").add(ids=["mine"], embeddings=[[1.0, 0.0]])
with open_engine("a_mem", json.loads(sys.argv[1])) as adapter:
    tell(adapter, event("I work at Brindle."))
    adapter.reset()
    tell(adapter, event("I work at Oxmere."))
    assert [item.text for item in ask(adapter, "Where do I work?")] == ["I work at Oxmere."]
assert in_memory().get_collection("memories").get()["ids"] == ["mine"]
"""


@pytest.mark.heavy
def test_the_users_own_chroma_is_left_alone(bench, tmp_path):
    python = bench.environment("a_mem") / "bin/python"
    quiet = {
        "ORT_DISABLE_TELEMETRY": "1",
        "ANONYMIZED_TELEMETRY": "False",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    done = subprocess.run(
        [python, "-c", PROGRAM, json.dumps(bench.options("a_mem"))],
        cwd=tmp_path,
        env={"PATH": os.defpath, "HOME": str(tmp_path), **quiet, **bench.variables("a_mem")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
