"""The docs' adapter for MemSkill, against stand-ins for the functions that it calls."""

import re
import sys
from types import SimpleNamespace
from unittest.mock import Mock

from pytest_memeval.play.capabilities import check_adapter
from tests.adapters.engines.said import ask, event, request
from tests.paths import ROOT


class Bank(list):
    def retrieve(self, vector, top_k):
        places = [place for place, text in enumerate(self) if vector in text][:top_k]
        return [self[place] for place in places], places

    def get_all_contents(self):
        return list(self)


def test_the_example_is_an_adapter(monkeypatch):
    trainer = Mock(_initialize_memory_bank=Bank)
    modules = {
        "main": {"_apply_memory_extraction_step": lambda _, bank, text: bank.append(text)},
        "rag_utils": {"get_embeddings": lambda retriever, texts, kind: texts},
        "src.config": {
            "AgenticMemoryConfig": Mock,
            "get_agentic_memory_args": lambda: Mock(load_checkpoint=sys.argv[2]),
        },
        "src.trainer": {"get_trainer": lambda arguments, config: trainer},
    }
    for name, members in modules.items():
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(**members))
    monkeypatch.setattr(sys, "argv", ["memeval", "serve"])
    monkeypatch.setenv("MEMSKILL_ARGS", "--load-checkpoint 'my final.pt'")
    page = (ROOT / "docs/engines.md").read_text("utf-8")
    exec(re.search(r"(?s)# memskill_adapter.py\n(.*?)```", page)[1], names := {})
    adapter = names["MemSkill"]()
    check_adapter(adapter, "The example")
    trainer.load_checkpoint.assert_called_once_with("my final.pt")
    adapter.reset()
    adapter.ingest([event("I keep bees.", speaker="Zoë"), event("Nice.", role="assistant")])
    session = "Date: 10 January 2024\nZoë: I keep bees.\nassistant: Nice."
    assert ask(adapter, "bees") == adapter.export(request()) == [session]
    adapter.reset()
    assert ask(adapter, "bees") == []
