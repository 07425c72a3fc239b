"""The schema, the Node example, and a recorded session that later releases must still speak."""

import json
import subprocess
from contextlib import closing

import pytest
from jsonschema import Draft202012Validator

from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.adapters.wire.schema import wire_schema
from pytest_memeval.adapters.wire.service import Service
from tests.adapters.wire.adapters import Notebook
from tests.adapters.wire.support import (
    conformance,
    day,
    event,
    fact,
    listening,
    node_example,
    query,
    read_lines,
    request,
    stdio,
    stub,
    with_outcome,
)
from tests.paths import FORMATS, ROOT

SESSION = FORMATS / "wire-v1.jsonl"


def validator(part):
    return Draft202012Validator({"$defs": wire_schema()["$defs"], "$ref": f"#/$defs/{part}"})


def use_every_method(adapter):
    adapter.reset()
    adapter.ingest([event("My dog is Zoë.", session="s1", speaker="Ada")])
    adapter.write(fact("Acme", kind="ephemeral", expires=day(30)))
    found = adapter.query(query("dog", as_of=day(2), top_k=1, budget=400))
    adapter.forget(request(source_ids=["e1"]))
    adapter.restart()
    left = adapter.export(request())
    adapter.reset()
    return found, left


def test_the_published_schema_is_current():
    Draft202012Validator.check_schema(wire_schema())
    assert json.loads((ROOT / "docs/schemas/wire.schema.json").read_text()) == wire_schema()


def test_all_that_either_end_sends_fits_the_schema():
    exchanges = []

    def respond(_, message):
        exchanges.append((message, service.reply(message)))
        return 200, exchanges[-1][1]

    with closing(Service(Notebook())) as service, stub(respond) as url:
        conformance(url)
    requests, replies = validator("request"), validator("reply")
    for message, reply in {sent["op"]: (sent, got) for sent, got in exchanges}.values():
        requests.validate(message)
        replies.validate(reply)
    assert len({message["op"] for message, _ in exchanges}) == 11


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("request", {"op": "memeval.query", "id": 1, "query": {"text": "no scope"}}),
        ("reply", {"id": 1, "ok": True, "result": [{"source_ids": []}]}),
        ("reply", {"op": "hello_ack", "ok": True, "memeval": {"version": 2}}),
        ("reply", {"ok": False}),
    ],
)
def test_the_schema_refuses_mistakes(part, message):
    assert not validator(part).is_valid(message)


def test_the_server_still_speaks_version_1():
    class Unshared(Notebook):
        features = Notebook.features - {"projects"}
        share = revoke = None

    with closing(Service(Unshared())) as service:
        for exchange in read_lines(SESSION):
            assert service.reply(exchange["request"]) == exchange["reply"]


def test_the_client_still_speaks_version_1():
    recorded, sent = read_lines(SESSION), []

    def respond(_, message):
        sent.append({**message, "client": "c1"})
        return 200, recorded[len(sent) - 1]["reply"]

    with stub(respond) as url, open_engine(url) as adapter:
        (found,), (left,) = use_every_method(adapter)
    assert sent == [exchange["request"] for exchange in recorded]
    assert (found.text, found.time, left.source_ids) == ("My dog is Zoë.", day(1), ("f1",))


def test_the_node_example_conforms_on_both_transports():
    on_stdio = conformance(stdio(*node_example()))
    with listening([*node_example(), "--http", "0"]) as (url, _):
        over_http = conformance(url)
    assert not with_outcome(on_stdio, "failed", "errored")
    assert with_outcome(over_http, "passed") == with_outcome(on_stdio, "passed")
    assert len(with_outcome(on_stdio, "passed")) == 17


def test_the_node_examples_replies_fit_the_schema():
    lines = [json.dumps(exchange["request"]) for exchange in read_lines(SESSION)]
    done = subprocess.run(node_example(), input="\n".join(lines).encode(), capture_output=True)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(replies) == len(lines)
    for reply in replies:
        validator("reply").validate(reply)
