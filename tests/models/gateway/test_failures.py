"""What goes wrong upstream reaches the engine as it is, is never recorded, and is never a score."""

import json
import threading
from dataclasses import replace

import httpx
import pytest

from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.models.access import access_to
from tests.adapters.engines.servers import refusing_port
from tests.models.gateway.upstream import KEY, Raw, chunk, error, events

HALF = events(chunk({"content": "I ke"}))


def unscored(door, match):
    door.tab.check()
    with pytest.raises(EngineError, match=f"the engine went on without it.*{match}"):
        door.tab.check(finished=True)


@pytest.mark.parametrize(
    ("raw", "match"),
    [
        (error(429, **{"Retry-After": "7"}), "HTTP 429.*Overloaded"),
        (error(529), "HTTP 529"),
        (error(200), "sent an error.*Overloaded"),
        (Raw([b"<html>Log in</html>"], headers={"Content-Type": "text/html"}), "Log in"),
        (HALF, "ended before its reply did"),
        (events(chunk({"content": "I"}), {"error": {"message": "Boom"}}, "[DONE]"), "Boom"),
    ],
)
def test_a_failure_is_passed_on_and_not_recorded(run, upstream, folder, raw, match):
    upstream.script = lambda _: raw
    door = run()
    reply = door.ask("Hi")
    assert (reply.status_code, reply.content) == (raw.status, b"".join(raw.pieces))
    assert raw.headers.items() <= {name: reply.headers[name] for name in raw.headers}.items()
    assert list(folder.glob("v1/*/*")) == []
    unscored(door, match)


def test_a_broken_stream_breaks_for_the_engine_too(run, upstream, folder, http, caplog):
    upstream.script = lambda _: replace(HALF, broken=True)
    door, received = run(), []
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": True}
    key = {"x-api-key": door.gateway.api_key}
    with (
        http.stream(
            "POST", f"{door.gateway.base_url}/chat/completions", json=body, headers=key
        ) as r,
        pytest.raises(httpx.RemoteProtocolError),
    ):
        received.extend(r.iter_bytes())
    assert received == HALF.pieces
    assert list(folder.glob("v1/*/*")) == []
    assert caplog.text == ""
    unscored(door, "broke off")


def test_a_stream_is_passed_on_as_it_comes(run, upstream, http):
    seen = threading.Event()

    def pieces():
        yield HALF.pieces[0]
        yield from events(chunk({"content": str(seen.wait(20))}, "stop"), "[DONE]").pieces

    upstream.script = lambda _: replace(HALF, pieces=pieces())
    gateway = run().gateway
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": True}
    key = {"x-api-key": gateway.api_key}
    with http.stream("POST", f"{gateway.base_url}/chat/completions", json=body, headers=key) as r:
        assert [seen.set() or line for line in r.iter_lines()][2].count("True") == 1


def test_a_call_that_ends_as_the_gateway_closes_writes_to_no_closed_pipe(run):
    door = run()
    door.say("Hi")
    door.gateway.close()
    # What waitress does after each call.
    door.gateway._server._server.pull_trigger()


def test_an_engine_that_tries_again_is_scored_and_replays_at_once(run, upstream):
    replies = [error(429), error(400), "Fine"]
    upstream.script = lambda _: replies.pop(0)
    door = run()
    door.ask("Hi"), door.ask("Hi", response_format={"type": "json_schema"})
    assert door.say("Hi") == run("only").say("Hi") == "Fine"
    door.tab.check(finished=True)
    assert door.tab.bill().lines[0].calls == 1


def user(content):
    return {"role": "user", "content": content}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/messages", lambda text: {"messages": [user([{"type": "text", "text": text}])]}),
        ("/messages", lambda text: {"system": text, "messages": [user("Hi")]}),
        ("/chat/completions", lambda text: {"messages": [user(text), user("Hi")]}),
        ("/chat/completions", lambda text: {"messages": [user(text) | {"name": "ann"}]}),
        ("/responses", lambda text: {"instructions": text, "input": "Hi"}),
    ],
)
def test_a_reply_to_another_prompt_makes_up_for_no_failure(run, upstream, path, body):
    replies = [error(500), "Fine"]
    upstream.script = lambda _: replies.pop(0)
    door = run()
    assert [door.post(path, **body(text)).status_code for text in ("One", "Two")] == [500, 200]
    unscored(door, "HTTP 500")


def test_failed_embeddings(run, upstream, folder):
    upstream.script = lambda _: Raw([json.dumps({"data": [{"embedding": [1]}]}).encode()])
    door = run()
    door.embed(["one", "two"])
    assert list(folder.glob("v1/*/*")) == []
    unscored(door, "no embedding for each text")


def test_a_server_that_is_down(run):
    with refusing_port() as port:
        door = run(base_url=f"http://127.0.0.1:{port}/v1")
        assert door.ask("Hi").status_code == 502
    unscored(door, "could not be reached")


def test_a_server_that_knows_no_stream_options(run, upstream):
    def script(prompt):
        asked = "stream_options" in upstream.requests[-1][1]
        return error(400, "Unknown field stream_options") if asked else prompt

    upstream.script = script
    door = run()
    assert [door.ask(text, stream=True).status_code for text in ("One", "Two")] == [200, 200]
    assert len(upstream.requests) == 3
    assert door.tab.bill().lines[0].output_tokens > 0


LONG = "word " * 9000


def counted(tokens):
    reply = {"choices": [{"message": {"content": "?"}}], "usage": {"prompt_tokens": tokens}}
    return Raw([json.dumps(reply).encode()])


@pytest.mark.parametrize(
    ("path", "body", "tokens"),
    [
        ("/chat/completions", {"messages": [user(LONG)]}, 4096),
        ("/chat/completions", {"messages": [user(LONG)]}, 8192),
        ("/chat/completions", {"messages": [user([{"type": "text", "text": LONG}])]}, 5000),
        ("/responses", {"input": LONG}, 4096),
        ("/messages", {"system": LONG, "messages": [user("Hi")]}, 5000),
    ],
)
def test_a_prompt_that_the_server_cut_is_an_error(run, upstream, folder, path, body, tokens):
    upstream.script = lambda _: counted(tokens)
    door = run()
    door.post(path, **body)
    assert list(folder.glob("v1/*/*")) == []
    with pytest.raises(EngineError, match=f"read only {tokens:,} tokens"):
        door.tab.check()


def test_a_cache_that_the_server_does_not_mention_is_no_cut(run, upstream):
    upstream.script = lambda prompt: counted(1000 if prompt == LONG else 9000)
    door = run(prices={"m": {"input": 1000}})
    assert door.say(LONG) == run("only").say(LONG) == "?"
    [line] = door.tab.bill().lines
    assert (line.calls, line.input_tokens, line.cost, line.spent) == (1, 1000, 1, 10)


def test_a_doubt_that_cannot_be_settled_is_an_error(run, upstream):
    upstream.script = lambda prompt: counted(1000) if prompt == LONG else error(503)
    door = run()
    door.ask(LONG)
    with pytest.raises(EngineError, match=r"may have cut a prompt.*Overloaded"):
        door.tab.check()


def test_a_refused_key_is_not_shown_to_the_engine(run, upstream):
    upstream.script = lambda _: error(401, f"No such key: {KEY}")
    assert "No such key: [redacted]" in run().ask("Hi").text


def test_the_cost_limit_stops_the_run_but_not_a_replay(run, upstream):
    door = run(max_cost=0.2)
    assert [door.ask(text).status_code for text in ("One", "Two", "Three")] == [200, 200, 400]
    assert len(upstream.requests) == 2
    with pytest.raises(StopRun, match=r"have cost \$0.24"):
        door.tab.check()
    assert run(max_cost=0).say("One") == "One"


def test_a_price_that_is_given_later_holds_for_what_is_recorded(run):
    run(prices={}).say("Hi")
    door = run("only")
    door.say("Hi")
    [line] = door.tab.bill().lines
    assert (line.cost, line.spent) == (pytest.approx(0.12), 0)


def test_a_stream_is_counted_though_the_engine_wants_no_usage(run):
    door = run()
    assert "usage" not in door.ask("Hi", stream=True, stream_options={"include_usage": False}).text
    assert door.tab.bill().lines[0].tokens == 110


def test_a_limit_that_cannot_be_held_is_refused(run, upstream):
    door = run(max_cost=5, prices={})
    door.ask("Hi")
    assert upstream.requests == []
    with pytest.raises(InputError, match="price of the model 'm' is unknown"):
        door.tab.check()


def test_keys_in_the_environment_stay_with_their_own_hosts(run, upstream, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "ambient-secret-1")
    door = run(api_key=None)
    door.say("Hi")
    door.post("/messages", messages=[{"role": "user", "content": "Hi"}])
    assert len(upstream.requests) == 2
    assert "ambient" not in "".join(str(headers) for *_, headers in upstream.requests)


@pytest.mark.parametrize(
    ("key", "sent"),
    [
        ("sk-table-1", ["sk-table-1", "anthropic-own"]),
        ("sk-ant-table-1", ["openai-own", "sk-ant-table-1"]),
        ("anthropic-own", ["openai-own", "anthropic-own"]),
    ],
)
def test_a_key_with_no_base_url_goes_to_one_provider(run, upstream, monkeypatch, key, sent):
    for name in ("openai", "anthropic"):
        monkeypatch.setenv(f"{name.upper()}_BASE_URL", upstream.url)
        monkeypatch.setenv(f"{name.upper()}_API_KEY", f"{name}-own")
    door = run(base_url=None, api_key=key)
    door.embed("Hi")
    door.post("/messages", messages=[user("Hi")])
    assert [headers["authorization"].split()[1] for *_, headers in upstream.requests] == sent


def test_a_judge_does_not_follow_the_environment_to_the_gateway(run, upstream, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", upstream.url)
    monkeypatch.setenv("OPENAI_API_KEY", "openai-own")
    before = access_to(None)
    for name, value in run().gateway.env.items():
        monkeypatch.setenv(name, value)
    assert access_to(None) == before


def test_each_api_may_have_its_own_server(run, upstream):
    def own(name):
        return {"base_url": upstream.url.replace("/v1", f"/{name}"), "api_key": f"{name}-key-123"}

    door = run(anthropic=own("claude"), embeddings=own("vectors"))
    door.embed("Hi")
    door.post("/messages", messages=[{"role": "user", "content": "Hi"}])
    assert [(path, headers["authorization"]) for path, _, headers in upstream.requests] == [
        ("/vectors/embeddings", "Bearer vectors-key-123"),
        ("/claude/v1/messages", "Bearer claude-key-123"),
    ]


@pytest.mark.parametrize("key", [None, "Bearer ", f"Bearer {KEY}", "Bearer clé".encode()])
def test_takes_only_its_own_token(run, upstream, http, key):
    door = run()
    headers = {"Authorization": key.strip()} if key else {}
    reply = http.post(f"{door.gateway.base_url}/embeddings", json={"input": "x"}, headers=headers)
    assert (reply.status_code, upstream.requests) == (401, [])
    door.say("Its other client has the right key.")
    unscored(door, "refused the engine's key")


@pytest.mark.parametrize(
    ("path", "content", "status"),
    [
        ("/files", b"{}", 404),
        ("/embeddings", b"[1]", 400),
        ("/embeddings", b"\xff", 400),
        ("/embeddings", b'{"input":' + b"[" * 200 + b"]" * 200 + b"}", 400),
    ],
)
def test_a_bad_request_goes_nowhere(run, upstream, http, path, content, status):
    door = run()
    url, key = door.gateway.base_url + path, {"x-api-key": door.gateway.api_key}
    assert http.get(url, headers=key).status_code == 404
    door.tab.check(finished=True)
    assert http.post(url, content=content, headers=key).status_code == status
    assert upstream.requests == []
    unscored(door, "serves only.*/files" if status == 404 else "must be a JSON object")


def test_a_named_folder_that_cannot_be_written_stops_the_run(run, folder):
    folder.write_text("")
    door = run()
    assert door.say("Hi") == "Hi"
    with pytest.raises(StopRun, match="cannot be written"):
        door.tab.check()
