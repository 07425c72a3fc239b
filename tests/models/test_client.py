"""The model client against a scripted server on loopback."""

import json
import socket
import threading
import time

import pytest

from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.files import cache_folder
from pytest_memeval.models.access import access_of
from pytest_memeval.models.client import Meter, ModelError, Models
from pytest_memeval.models.endpoint import OUTAGE_AFTER
from pytest_memeval.models.prices import cost_of
from pytest_memeval.scoring.answers.verdicts import yes_or_no
from pytest_memeval.settings.models import ModelSettings, ModelsSettings
from tests.models.server import Reply, embedding, in_turn

KEY = "plum-9f27c1d04b6e"
# With the scripted server's usage, a call costs one dollar.
DOLLAR_A_CALL = {"scripted": {"input": 0, "output": 100_000}}
SOON = {"Retry-After-Ms": "1"}


@pytest.fixture
def meter():
    return Meter()


@pytest.fixture
def connect(server, meter, tmp_path):
    """Each call stands for another worker of one run."""

    def connect(shared=None, max_cost=50, run=1, **table):
        models = Models(ModelsSettings(**shared or {}), tmp_path, max_cost)
        settings = ModelSettings(**server.table(**table))
        return models, models.open(settings, role="judge", meter=meter, run=run)

    return connect


def test_a_429_is_retried_no_sooner_than_retry_after(server, connect):
    server.script = in_turn(Reply(status=429, headers={"Retry-After": "1"}), "fine")
    assert connect(retries=1)[1].chat("hello") == "fine"
    first, second = server.requests
    # Left to itself, the client would wait half a second at most.
    assert second.time - first.time >= 1


def test_a_500_is_retried_and_then_an_error(server, connect):
    down = Reply("overloaded", status=500, headers=SOON)
    server.script = in_turn(down, down, "fine", down)
    _, model = connect(retries=2)
    assert model.chat("one") == "fine"
    with pytest.raises(ModelError, match=r"judge model 'scripted' answered HTTP 500.*overloaded"):
        model.chat("two")
    assert len(server.requests) == 6


def test_a_hang_ends_at_the_timeout(server, connect):
    server.script = in_turn(Reply("late", delay=60))
    with pytest.raises(ModelError, match=r"no reply within 0\.1 s"):
        connect(timeout=0.1)[1].chat("hello")


def test_a_server_that_is_down_is_an_error(connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        _, model = connect(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(ModelError, match="could not be reached"):
            model.chat("hello")


def test_a_client_that_cannot_be_set_up_is_an_error(connect, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "gopher://127.0.0.1")
    monkeypatch.delenv("all_proxy", raising=False)
    with pytest.raises(ModelError, match=r"could not be called.*proxy"):
        connect()[1].chat("hello")


def test_an_outage_stops_being_waited_on(server, connect):
    server.script = in_turn(Reply(status=503))
    _, model = connect()
    for number in range(OUTAGE_AFTER + 5):
        with pytest.raises(ModelError, match="HTTP 503"):
            model.chat(str(number))
    assert len(server.requests) == OUTAGE_AFTER


def test_prompts_that_are_too_long_are_no_outage(server, connect):
    server.script = lambda request: "fine" if request.prompt == "short" else Reply(status=400)
    _, model = connect()
    for number in range(OUTAGE_AFTER):
        with pytest.raises(ModelError, match="HTTP 400"):
            model.chat(str(number))
    assert model.chat("short") == "fine"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(raw=b'{"choices": [{"mess'), "not a JSON object"),
        (Reply(raw=b"<html>\xff", headers={"Content-Type": "text/html"}), "not a JSON object"),
        (Reply(raw=b'{"choices": []}'), "holds no message"),
        (Reply(raw=b'{"choices": [7], "usage": 3}'), "holds no message"),
        (Reply(raw=b'{"error": {"message": "upstream died"}}'), "upstream died"),
        (Reply("CORRECT", finish="length"), "cut off"),
        (Reply("CORRECT", finish="content_filter"), "refused"),
        (Reply(None, refusal="I can't help"), "refused"),
        (Reply(" \n"), "empty"),
        (Reply("<think>CORRECT"), "empty"),
        (Reply("NOT CORRECT"), "cannot be read"),
    ],
)
def test_an_unusable_reply_is_an_error_and_is_not_cached(server, connect, reply, message):
    server.script = in_turn(reply, "<think>Is it CORRECT?</think> INCORRECT")
    _, model = connect()
    with pytest.raises(ModelError, match=message):
        model.ask("Is it right?", yes_or_no)
    assert model.ask("Is it right?", yes_or_no) is False


def test_a_server_that_wants_the_newer_token_limit_gets_it(server, connect):
    refusal = Reply("Use 'max_completion_tokens' instead.", status=400)
    server.script = lambda request: refusal if "max_tokens" in request.body else "fine"
    _, model = connect(max_output_tokens=7, temperature="default", extra_body={"seed": 3})
    assert model.chat("hello") == "fine"
    body = server.requests[-1].body
    assert (body["max_completion_tokens"], body["seed"], "temperature" in body) == (7, 3, False)


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (Reply("'temperature' does not support 0", status=400), '"default" in its table.'),
        (Reply("Slow down", status=429), "Lower concurrency under [models]."),
        (Reply("You exceeded your quota", status=429), 'your quota".'),
    ],
)
def test_an_error_gives_the_advice_that_fits(server, connect, reply, ending):
    server.script = in_turn(reply)
    with pytest.raises(ModelError) as raised:
        connect()[1].chat("hello")
    assert str(raised.value).endswith(ending)


def test_the_cache_serves_other_workers_but_not_other_repeats(server, connect, meter):
    server.script = in_turn("first", "second", "third", "fourth")
    assert [connect()[1].chat("hello") for _ in range(2)] == ["first", "first"]
    assert connect(run=2)[1].chat("hello") == "second"
    assert connect(temperature=1)[1].chat("hello") == "third"
    assert connect({"cache": False})[1].chat("hello") == "fourth"
    (use,) = meter.rows()
    assert (use["calls"], use["cache_hits"], use["input_tokens"]) == (4, 1, 400)
    assert use["cost"] is None


def test_a_damaged_cache_entry_is_a_miss(server, connect):
    server.script = in_turn("first", "second")
    connect()[1].chat("hello")
    (entry,) = cache_folder().rglob("*.json")
    entry.write_bytes(b'"fir')
    assert connect()[1].chat("hello") == "second"


def test_equal_calls_in_flight_are_paid_for_once(server, connect):
    server.delay = 0.05
    models, model = connect()
    assert models.map(model.chat, ["same"] * 6) == ["OK"] * 6
    assert len(server.requests) == 1


def test_workers_share_one_concurrency_limit(server, connect):
    server.delay = 0.1
    workers = [connect({"concurrency": 3}) for _ in range(2)]
    threads = [
        threading.Thread(target=models.map, args=(model.chat, [f"{n} {i}" for i in range(6)]))
        for n, (models, model) in enumerate(workers)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(server.requests), server.most_at_once) == (12, 3)


def test_workers_share_one_cost_limit_and_the_cache_stays_free(server, connect):
    first, second = (connect({"prices": DOLLAR_A_CALL}, max_cost=2)[1] for _ in range(2))
    first.chat("one")
    second.chat("two")
    with pytest.raises(StopRun, match=r"have cost \$2\.00.*--memeval-resume"):
        first.chat("three")
    assert second.chat("one") == "OK"
    assert len(server.requests) == 2


def test_a_reply_that_was_cut_off_is_still_billed(server, connect, meter):
    server.script = in_turn(Reply("CORR", finish="length"))
    models, model = connect({"prices": DOLLAR_A_CALL})
    with pytest.raises(ModelError):
        model.chat("hello")
    assert models.bill.spent() == meter.rows()[0]["cost"] == 1


def test_tokens_are_counted_here_if_the_server_does_not(server, connect, meter):
    server.script = in_turn(Reply("fine", usage=None))
    connect()[1].chat("x" * 400)
    assert meter.rows()[0]["input_tokens"] == 100
    assert meter.rows()[0]["output_tokens"] > 0


def test_after_an_exception_no_more_work_is_begun(connect):
    begun = []

    def work(number):
        begun.append(number)
        if number == 0:
            raise StopRun("enough")
        time.sleep(0.02)

    with pytest.raises(StopRun):
        connect({"concurrency": 2})[0].map(work, range(100))
    assert len(begun) < 10


def test_prices_come_from_the_list_unless_overridden():
    model = ModelSettings(model="gpt-4o-2024-08-06")
    assert cost_of(model, {}, 1000, 100) == pytest.approx(0.0035)
    overrides = ModelsSettings(prices={model.model: {"input": 1, "output": 2}}).prices
    assert cost_of(model, overrides, 1000, 100) == pytest.approx(0.0012)
    unknown = ModelSettings(model="mine", provider="llama.cpp", base_url="http://127.0.0.1:1/v1")
    assert cost_of(unknown, {}, 1000, 100) is None


def test_a_key_that_the_server_echoes_reaches_no_error_or_cache(server, connect):
    server.script = in_turn(Reply(f"bad key {KEY}", status=401), f"your key is {KEY}")
    _, model = connect(api_key=KEY)
    with pytest.raises(ModelError, match="Check api_key") as raised:
        model.chat("hello")
    assert KEY not in str(raised.value) + model.chat("hello") + repr(model)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    (entry,) = cache_folder().rglob("*.json")
    assert KEY not in entry.read_text()


def test_the_openai_key_goes_to_no_other_endpoint(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    monkeypatch.setenv("OPENAI_PROJECT_ID", KEY)
    connect()[1].chat("hello")
    assert KEY not in json.dumps(server.requests[0].headers)
    assert access_of(ModelSettings(model="gpt-4o")).key == KEY
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match="has no key"):
        access_of(ModelSettings(model="gpt-4o"))


def test_embeddings_are_batched_and_cached_text_by_text(server, connect):
    texts = [f"text {number}" for number in range(70)]
    _, model = connect()
    assert model.embed(texts) == [embedding(text) for text in texts]
    assert model.embed(["new", "text 3", "new"])[1] == embedding("text 3")
    assert sorted(len(request.body["input"]) for request in server.requests) == [1, 6, 64]
    server.script = in_turn(Reply(raw=b'{"data": [{"embedding": [1]}]}'))
    with pytest.raises(ModelError, match="1 embeddings for 2 texts"):
        model.embed(["a", "b"])


def test_a_query_in_base_url_goes_with_each_call(server, connect):
    url = server.table()["base_url"]
    connect(base_url=f"{url}?api-version=2024")[1].chat("hello")
    assert server.requests[0].path == "/v1/chat/completions?api-version=2024"


def test_a_placeholder_key_does_not_change_replies(server, connect):
    server.script = lambda request: "Her song is xylophones forever."
    assert "xylophones" in connect(api_key="xylophones")[1].chat("Which song?")
