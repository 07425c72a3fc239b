"""What `memeval list` says of engines."""

import re
import sys
from importlib import import_module, metadata

import pytest

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.cli.main import main


@pytest.fixture
def needs(tmp_path, monkeypatch, capsys):
    """Each engine's needs, given these settings and none of the engines' packages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    for engine in BUILTIN_ENGINES.values():
        if engine.module:
            monkeypatch.setitem(sys.modules, engine.module, None)

    def listed(settings=""):
        (tmp_path / "memeval.toml").write_text(settings)
        assert main(["list", "engines"]) == 0
        _, *entries = re.split(r"\n(?=\S)", capsys.readouterr().out)
        return {entry.split()[0]: re.findall(r"  needs (.*)", entry) for entry in entries}

    return listed


def test_names_what_each_engine_lacks(needs):
    found = needs()
    assert list(found) == list(BUILTIN_ENGINES)
    assert found["bm25"] == []
    assert found["hindsight"] == ["`url` under [engines.hindsight]"]
    assert found["mem0"] == [
        "pip install mem0ai (or the extra pytest-memeval[mem0])",
        "`embedder` under [engines.mem0]",
        "`llm`, or `infer = false`, under [engines.mem0]",
    ]
    assert "or `embedder` under [engines.rag_raw]" in found["rag_raw"][0]
    assert "the program shisad" in found["shisad"][0]


def test_a_need_that_is_met_is_not_named(needs, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "mem0")
    (tmp_path / "mem0.py").write_text("raise SystemExit('listing must not import an engine')")
    monkeypatch.syspath_prepend(tmp_path)
    found = needs(
        f"""
        [engines]
        hindsight.url = "http://127.0.0.1:1"
        mem0 = {{ infer = false, embedder.model = "m" }}
        rag_raw.embedder.model = "m"
        shisad.program = '{sys.executable}'
        """
    )
    assert [found[name] for name in ("hindsight", "mem0", "rag_raw", "shisad")] == [[]] * 4


def test_counts_a_suite(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["list", "LoCoMo:smoke"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[:4] == ["locomo:smoke", "2", "11", "48"]


def test_the_catalog_leads_to_openers_and_extras():
    extras = metadata.metadata("pytest-memeval").get_all("Provides-Extra")
    for engine in BUILTIN_ENGINES.values():
        module, function = engine.opener.split(":")
        assert callable(getattr(import_module(f"pytest_memeval.adapters.{module}"), function))
        assert engine.extra in (None, *extras)
