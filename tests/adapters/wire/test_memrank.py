"""The memrank bridge, without memrank. test_real_engines.py has it with the real package."""

import sys
from types import SimpleNamespace

import pytest

from pytest_memeval import InputError
from pytest_memeval.adapters.bridges import bridged
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import EngineError
from tests.adapters.wire.support import (
    closed_port,
    conformance,
    day,
    event,
    query,
    stub,
    with_outcome,
)


class Paired:
    def __init__(self):
        self.calls = []

    def prepare(self, unit):
        self.calls.append(("prepare", unit))
        self.documents = []

    def ingest(self, documents):
        self.calls.append(("ingest", *(document.user_id for document in documents)))
        self.documents += documents

    def retrieve(self, text, k, user, when):
        self.calls.append(("retrieve", user, when))
        ranked = sorted(self.documents, key=lambda d: -sum(w in d.content for w in text.split()))
        return ranked[:k], {}

    def cleanup(self):
        self.calls.append(("cleanup",))


class Recalling(Paired):
    async def retrieve(self, *arguments):
        return SimpleNamespace(documents=super().retrieve(*arguments)[0], declared={})


def returning(reply):
    engine = Paired()
    engine.retrieve = lambda *_: reply
    adapter = bridged(engine)
    adapter.ingest([event("one")])
    return adapter


@pytest.mark.parametrize("era", [Paired, Recalling])
def test_both_eras_conform(era):
    results = conformance(era())
    assert not with_outcome(results, "failed", "errored")
    assert len(with_outcome(results, "passed")) == 9


def test_the_calling_order_and_one_name_for_the_unit():
    adapter = bridged(engine := Paired())
    adapter.reset()
    adapter.ingest([event("Hello.", speaker="Mel")])
    adapter.query(query("one"))
    adapter.reset()
    unit = engine.calls[0][1]
    when = day(20).isoformat()
    assert engine.calls[1:] == [("ingest", unit), ("retrieve", unit, when), ("cleanup",)]
    message = {"role": "user", "content": "Mel: Hello.", "speaker": "Mel"}
    assert engine.documents[0].messages == [message]


def test_only_ids_that_were_given_are_cited():
    own = SimpleNamespace(id="m1", content="Rewritten.", metadata=None)
    traced = SimpleNamespace(id="m2", content="Too.", metadata={"doc_id": "e1", "score": 0.5})
    first, second = returning(([own, traced], {})).query(query("one"))
    assert (first.source_ids, second.source_ids, second.score) == ((), ("e1",), 0.5)


@pytest.mark.parametrize(
    ("reply", "message"),
    [(None, "Return a memrank Recall"), ((["text"], {}), "must be a memrank Document")],
)
def test_a_wrong_reply(reply, message):
    with pytest.raises(EngineError, match=message):
        returning(reply).query(query("one"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "set `engine` to a class"),
        ({"engine": "tfidf"}, "pip install memrank"),
        ({"engine": "tests.adapters.wire.adapters:Notebook"}, "lacks prepare, retrieve, cleanup"),
        ({"engine": f"{__name__}:Paired", "arguments": {"size": 1}}, "unexpected keyword"),
    ],
)
def test_bad_settings(monkeypatch, options, message):
    monkeypatch.setitem(sys.modules, "memrank", None)
    with pytest.raises(InputError, match=message):
        conformance("memrank", engines={"memrank": options})


def test_source_ids_can_be_switched_off():
    options = {"engine": f"{__name__}:Paired", "without": ["source_ids"]}
    results = conformance("memrank", engines={"memrank": options})
    assert results["round_trip::ids_come_back"].outcome == "unsupported"


def translator(elsewhere=(404, b""), **replies):
    routes = dict.fromkeys(("prepare", "ingest", "cleanup"), (200, {}))
    routes |= {"describe": (200, {"contract_version": "v1", "engine": {}}), **replies}
    return stub(lambda handler, _: routes.get(handler.path.removeprefix("/memrank/v1/"), elsewhere))


@pytest.mark.parametrize("elsewhere", [(404, b""), (500, {"error": "KeyError"}), (200, {})])
@pytest.mark.parametrize("path", ["", "/memrank/v1/"])
def test_a_translator_is_recognised_by_its_url(elsewhere, path):
    found = {"documents": [{"id": "e1", "content": "one"}, {}], "usage": {"total_tokens": 7}}
    with translator(elsewhere, retrieve=(200, found)) as url, open_engine(url + path) as adapter:
        adapter.ingest([event("one")])
        evidence = adapter.query(query("one"))
        assert adapter.usage() == {"total_tokens": 7}
    assert [(item.text, item.source_ids) for item in evidence] == [("one", ("e1",)), ("", ())]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((500, {"error": "index is locked"}), "`retrieve` with HTTP 500: index is locked"),
        ((200, []), "not an object"),
        ((200, {"documents": "none"}), "`documents` is a string"),
        ((200, {"documents": ["text"]}), r"`documents\[0\]` is a string"),
    ],
)
def test_a_translators_faults(reply, message):
    with (
        translator(retrieve=reply) as url,
        open_engine(url) as adapter,
        pytest.raises(EngineError, match=message),
    ):
        adapter.query(query("one"))


def test_two_runs_cannot_share_a_translator():
    with translator() as url:
        with open_engine(url), pytest.raises(InputError, match="another run"), open_engine(url):
            pass
        with open_engine(url) as adapter:
            adapter.reset()


def test_a_translator_that_cannot_be_used(monkeypatch):
    with closed_port() as url, pytest.raises(InputError, match="cannot be reached"):
        conformance("memrank", engines={"memrank": {"engine": url}})
    newer = 200, {"contract_version": "v2"}
    with translator(describe=newer) as url, pytest.raises(InputError, match="where v1 is needed"):
        conformance(url)
    monkeypatch.setenv("PYTEST_XDIST_WORKER_COUNT", "2")
    with translator() as url, pytest.raises(InputError, match="one unit at a time"):
        conformance(url)
