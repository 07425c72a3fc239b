"""The cost limit, for engines whose calls are made in another process."""

import shlex
import sys

import pytest

from pytest_memeval import InputError, evaluate
from pytest_memeval.errors import StopRun
from tests.models.server import ModelServer, Reply
from tests.suites.shared.support import Scripted

SERVED = f"stdio:{shlex.quote(sys.executable)} -m pytest_memeval serve rag_extracted"
# With the scripted server's usage, an extraction costs one dollar.
PRICES = {"prices": {"facts": {"input": 0, "output": 100_000}, "vectors": {"input": 0}}}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ModelServer(lambda _: Reply('{"facts": [{"text": "Fine.", "lines": [1]}]}')) as server:
        tables = {"extractor": "facts", "embedder": "vectors"}
        (tmp_path / "memeval.toml").write_text(
            "".join(
                f'[engines.rag_extracted.{role}]\nmodel = "{name}"\nbase_url = "{server.url}"\n'
                for role, name in tables.items()
            )
        )
        yield server


def extractions(server):
    return sum(request.model == "facts" for request in server.requests)


def test_a_served_engine_stops_at_the_runs_limit(server):
    with pytest.raises(StopRun, match=r"have cost \$2\.00.*limit of \$2\.00"):
        evaluate(SERVED, "longmemeval:smoke", max_cost=2, models=PRICES)
    assert extractions(server) == 2


def test_a_served_engine_shares_the_limit_with_the_reader(server):
    prices = {"prices": PRICES["prices"] | {"reader": {"input": 0, "output": 1}}}
    facts = server.script
    server.script = lambda r: Reply("No.", usage=(1, 10**8)) if r.model == "reader" else facts(r)
    answer = {"mode": "harness", "model": server.table("reader")}
    with pytest.raises(StopRun):
        evaluate(SERVED, "longmemeval:smoke", max_cost=99, models=prices, answer=answer)
    assert server.requests[-1].model == "reader"


def test_a_served_model_with_no_price_is_refused_at_the_start(server):
    with pytest.raises(InputError, match=r"'(facts|vectors)' is unknown"):
        evaluate(SERVED, "longmemeval:smoke", max_cost=2)
    assert server.requests == []


def test_so_is_a_readers(server):
    answer = {"mode": "harness", "model": server.table("prod-chat")}
    with pytest.raises(InputError, match="'prod-chat' is unknown"):
        evaluate(Scripted(lambda *_: 1 / 0), "longmemeval:smoke", max_cost=2, answer=answer)


def test_what_an_engine_says_that_it_spent_counts():
    asked = []
    engine = Scripted(lambda _, query: asked.append(query) or [])
    engine.usage = lambda: {"cost": len(asked)}
    with pytest.raises(StopRun, match=r"have cost \$3\.00"):
        evaluate(engine, "longmemeval:smoke", max_cost=2.5)
    assert len(asked) == 3
