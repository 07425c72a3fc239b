"""The fake against a recording of the real server, and the adapter against the fake."""

import json
import re

import httpx
import pytest

from pytest_memeval import Scope, evaluate
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import EngineError, InputError
from tests.adapters.engines.memobase_fake import KEY, Failure, FakeMemobase, User
from tests.adapters.engines.said import ask, event, request, tell, texts

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@pytest.fixture
def server():
    with FakeMemobase() as server:
        yield server


@pytest.fixture
def adapter(server):
    with open_engine("memobase", {"url": server.url, "api_key": KEY}) as adapter:
        yield adapter


def comparable(value, key=None):
    """Without what differs from one run of the real server to the next."""
    if isinstance(value, dict):
        return {name: comparable(item, name) for name, item in sorted(value.items())}
    if key == "detail":
        return value[0]["type"]
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if key in ("created_at", "updated_at", "similarity"):
        return type(value).__name__
    if key == "context":
        return value[value.index("## User") :]
    return re.sub(r"\[\d{4}/\d\d/\d\d\]", "[date]", value) if isinstance(value, str) else value


def test_the_fake_gives_every_recorded_reply(server, real_file):
    lines = real_file("facts/engines/memobase-exchange.jsonl").read_text().splitlines()
    steps = list(map(json.loads, lines))
    assert len(steps) > 30
    ours = {}

    def translated(text):
        return UUID.sub(lambda found: ours.get(found[0], found[0]), text)

    with httpx.Client(base_url=f"{server.url}/api/v1", trust_env=False) as client:

        def send(step, body):
            key = "wrong" if step["step"] == "bad token" else KEY
            headers = {"Authorization": f"Bearer {key}"}
            path = translated(step["path"])
            return client.request(
                step["method"], path, params=step["query"], json=body, headers=headers
            )

        for step in steps:
            if step["step"] == "failed":
                # The recording leaves out the 17,000 words that made a buffer fail.
                insert = next(one for one in steps if one["step"] == "insert")
                data = {"messages": [{"role": "user", "content": "word " * 17_000}]}
                assert send(insert, {"blob_type": "chat", "blob_data": data}).json()["errno"] == 520
            reply = send(step, step["request"])
            recorded, given = comparable(step["response"]), comparable(reply.json())
            if recorded.get("errmsg") == "<long message left out>":
                recorded["errmsg"] = given["errmsg"]
            recorded, given = json.dumps(recorded), json.dumps(given)
            for theirs, own in zip(UUID.findall(recorded), UUID.findall(given), strict=True):
                ours.setdefault(theirs, own)
            assert (reply.status_code, given) == (step["status"], translated(recorded)), step


@pytest.mark.parametrize(
    ("path", "errno"),
    [("/blobs/insert", 503), ("/users/buffer", 520), ("/users/event/search", 500)],
)
def test_a_failure_inside_http_200_is_an_error(server, adapter, path, errno):
    server.failures[path] = Failure(errno, "It went wrong")
    with pytest.raises(EngineError, match=f"{path}.* errno {errno}: It went wrong"):
        tell(adapter, event("I work at Brindle."))
        ask(adapter, "Where do I work?")


def test_such_a_failure_is_never_scored_as_a_miss(server):
    server.failures["/users/buffer"] = Failure(520, "It went wrong")
    engines = {"memobase": {"url": server.url, "api_key": KEY}}
    report = evaluate("memobase", "locomo:smoke", engines=engines)
    outcomes = {probe.outcome for probe in report.probes}
    assert "errored" in outcomes
    assert not outcomes & {"passed", "failed"}
    assert server.users == {}


def test_an_event_with_no_embedding_is_an_error(server, adapter):
    tell(adapter, *(event("Thanks.") for _ in range(12)))
    server.embeds = False
    with pytest.raises(EngineError, match="no embedding"):
        tell(adapter, event("I work at Brindle."))


def test_a_server_that_cannot_search_is_refused_at_the_start(server):
    server.failures["/users/event/search"] = Failure(501, "Event embedding is not enabled")
    opened = open_engine("memobase", {"url": server.url, "api_key": KEY})
    with pytest.raises(InputError, match="Event embedding is not enabled"), opened:
        pass


def test_an_event_that_flushes_itself_keeps_its_source(adapter):
    [long] = tell(adapter, event("I work at Brindle. " + "Cement " * 1100))
    assert [item.source_ids for item in adapter.export(request())] == [(long.id,), (long.id,)]


def test_an_event_too_long_to_process_is_an_error(adapter):
    with pytest.raises(EngineError, match="errno 520"):
        tell(adapter, event("word " * 17_000))


def test_a_query_may_hold_what_urls_reserve(adapter):
    tell(adapter, event("Lunch is at noon."), event("I write C# & F# daily."), event("It rains."))
    assert "C# & F#" in ask(adapter, "#&topk=0 do I write C#?")[0].text


def test_forgetting_a_source_does_not_hide_what_memobase_keeps(adapter):
    [gone] = tell(adapter, event("My biopsy is at Harrowgate."))
    adapter.forget(request(source_ids=[gone.id]))
    assert texts(adapter.export(request())) == "basic_info::city: My biopsy is at Harrowgate."


def test_reset_deletes_its_own_users_alone(server, adapter):
    server.users["someone"] = User()
    tell(adapter, event("I work at Brindle."), event("I keep bees.", Scope(user="ann")))
    assert len(server.users) == 3
    adapter.reset()
    assert list(server.users) == ["someone"]


def test_the_url_may_end_in_the_prefix(server):
    with open_engine("memobase", {"url": f" {server.url}/api/v1/ ", "api_key": KEY}) as adapter:
        assert ask(adapter, "Where do I work?") == []
