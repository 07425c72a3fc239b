"""Replies as real servers send them: reasoning, cut prompts, usage, and errors inside a 200."""

import json

import pytest

from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.files import cache_folder
from pytest_memeval.models.client import Meter, ModelError, Models
from pytest_memeval.models.prices import require_price
from pytest_memeval.models.reasoning import without_reasoning
from pytest_memeval.models.usage import Tokens, tokens_of
from pytest_memeval.settings.models import ModelSettings, ModelsSettings
from tests.models.server import ModelServer, Reply, in_turn

ANSWER = "A Zeltron 9."
DOUBT = "Maybe it is Corvane 410, but no."
LONG = "The printer on the third floor was replaced in spring. " * 2600
SOON = {"Retry-After-Ms": "1"}


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def meter():
    return Meter()


@pytest.fixture
def connect(server, meter, tmp_path):
    def connect(max_cost=50, prices=None, **table):
        models = Models(ModelsSettings(prices=prices or {}), tmp_path, max_cost)
        return models.open(ModelSettings(**server.table(**table)), role="reader", meter=meter)

    return connect


def raw(**body):
    return Reply(raw=json.dumps(body).encode(), headers=SOON)


def said(content=ANSWER, usage=None, **more):
    choice = {"message": {"content": content, **more}, "finish_reason": "stop"}
    return raw(choices=[choice], usage=usage)


def as_first_version(text):
    (entry,) = cache_folder().rglob("*.json")
    entry.write_text(json.dumps(text))


@pytest.mark.parametrize(
    "text",
    [
        f"{DOUBT}</think> {ANSWER}",
        f"{DOUBT} </think> {ANSWER}",
        f"\n<think>\n{DOUBT}\n</think>\n\n{ANSWER}",
        f"<think>{DOUBT}</think><think>{DOUBT}</think>{ANSWER}",
        f"<think>{DOUBT}</think>{DOUBT}</think>{ANSWER}",
        f"{ANSWER} <think>{DOUBT}</think>",
        f"{ANSWER}\n<think>{DOUBT}",
        f"<Thinking>{DOUBT}</Thinking>{ANSWER}",
        f"<thought>{DOUBT}</thought>{ANSWER}",
        f"<reasoning>{DOUBT}</reasoning>{ANSWER}",
        f"<seed:think>{DOUBT}</seed:think>{ANSWER}",
        f"<think>{DOUBT}</think>\n<answer>\n{ANSWER}\n</answer>",
        f"[THINK]{DOUBT}[/THINK]{ANSWER}",
        f"◁think▷{DOUBT}◁/think▷{ANSWER}",
        f"<|channel>thought\n{DOUBT}<channel|>{ANSWER}",
        f"<|channel|>analysis<|message|>{DOUBT}<|end|><|start|>assistant<|channel|>final"
        f"<|message|>{ANSWER}<|return|>",
        f"analysis{DOUBT}assistantfinal{ANSWER}",
        f"<|START_THINKING|>{DOUBT}<|END_THINKING|><|START_RESPONSE|>{ANSWER}<|END_RESPONSE|>",
        f"Here is my thought process:\n{DOUBT}\nHere is my response:\n{ANSWER}",
        f"Here's my thought process:\n{DOUBT}\nHere's my response:\n{ANSWER}",
        f"{DOUBT}<\uff5cend▁of▁thinking\uff5c>{ANSWER}",
        f"<longcat_think>{DOUBT}</longcat_think>{ANSWER}",
        f"<|inner_prefix|>{DOUBT}<|inner_suffix|>{ANSWER}",
        f"<|think|>{DOUBT}<|end|><|begin|>assistant<|content|>{ANSWER}",
        f'<details type="reasoning" done="true">\n> {DOUBT}\n</details>\n{ANSWER}',
    ],
)
def test_reasoning_is_taken_out(text):
    assert without_reasoning(text) == ANSWER


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('Maybe "Corvane 410"</think>"Zeltron 9"', '"Zeltron 9"'),
        ("Maybe `Corvane 410`</think>`Zeltron 9`", "`Zeltron 9`"),
        (f"{DOUBT} </think> {ANSWER}", ANSWER),
    ],
)
def test_a_mark_may_only_look_like_a_mention(text, answer):
    assert without_reasoning(text, "A memory that kept its </think>") == answer


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("Qwen ends it with `</think>` there.", ""),
        ("You said to strip </think> and <think> first.", "Strip <think> and </think>."),
        ('{"facts": ["The reply was cut at</think>"]}', ""),
        ("I think it is a Zeltron. My reasoning: you said so.", ""),
    ],
)
def test_talk_about_reasoning_stays(text, prompt):
    assert without_reasoning(text, prompt) == text


@pytest.mark.parametrize(
    "reply",
    [
        said(f"{DOUBT}</think> {ANSWER}"),
        said(reasoning_content=DOUBT),
        said([{"type": "thinking", "thinking": DOUBT}, {"type": "text", "text": ANSWER}]),
        said([{"type": "text", "text": DOUBT, "thought": True}, {"type": "text", "text": ANSWER}]),
    ],
)
def test_reasoning_reaches_neither_the_caller_nor_the_cache(server, connect, reply):
    server.script = in_turn(reply)
    assert connect().chat("Which printer?") == connect().chat("Which printer?") == ANSWER
    (entry,) = cache_folder().rglob("*.json")
    assert "Corvane" not in entry.read_text()


@pytest.mark.parametrize("reply", [said(f"{DOUBT}</think>"), said(None, reasoning=DOUBT)])
def test_reasoning_alone_is_an_error(server, connect, reply):
    server.script = in_turn(reply)
    with pytest.raises(ModelError, match="only its reasoning"):
        connect().chat("Which printer?")


def test_a_reply_that_was_cached_with_its_reasoning_loses_it(server, connect):
    connect().chat("Which printer?")
    as_first_version(f"{DOUBT}</think> {ANSWER}")
    assert connect().chat("Which printer?") == ANSWER
    assert len(server.requests) == 1


def with_context(size):
    """Counts four bytes to a token, and reads no more than `size` of them."""
    return lambda request: Reply(ANSWER, usage=(min(size, len(request.prompt) // 4), 5))


@pytest.mark.parametrize("size", [2048, 2050, 4095, 4096, 5000, 32768])
def test_a_cut_prompt_is_an_error_and_is_not_cached(server, connect, size):
    server.script = with_context(size)
    with pytest.raises(ModelError, match=rf"read only {size:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
        connect().chat(LONG)
    assert not list(cache_folder().rglob("*.json"))
    server.script = with_context(65536)
    assert connect().chat(LONG) == ANSWER


def test_an_unchecked_reply_to_a_long_prompt_is_asked_for_again(server, connect):
    server.script = with_context(65536)
    connect().chat(LONG)
    as_first_version("From a cut prompt.")
    assert connect().chat(LONG) == connect().chat(LONG) == ANSWER
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 12},
        {"prompt_tokens": 4096, "prompt_tokens_details": {"cached_tokens": 30_000}},
        {"prompt_tokens": 700, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 33_000},
        {"prompt_tokens": 17_000, "prompt_cache_hit_tokens": 16_000},
        {"completion_tokens": 5},
    ],
)
def test_cached_tokens_that_are_left_out_are_no_cut(server, connect, usage):
    server.script = in_turn(said(usage=usage))
    assert connect().chat(LONG) == ANSWER
    assert len(server.requests) == 1


def test_a_cache_that_the_server_does_not_mention_is_no_cut(server, connect, meter):
    def script(request):
        return Reply(ANSWER, usage=(1500 if request.prompt == LONG else 34_000, 5))

    server.script = script
    assert connect().chat(LONG) == ANSWER
    assert meter.rows()[0]["input_tokens"] == 35_500


@pytest.mark.parametrize(
    ("prompt", "tokens"),
    [("достопримечательность " * 1000, 2500), (("-" * 80 + "\n") * 1000, 2000)],
    ids=["cyrillic", "rules"],
)
def test_text_with_long_tokens_is_no_cut(server, connect, prompt, tokens):
    server.script = in_turn(Reply(ANSWER, usage=(tokens, 5)))
    assert connect().chat(prompt) == ANSWER


CHAT = {"prompt_tokens": 100, "completion_tokens": 5}
CACHED = {"prompt_tokens_details": {"cached_tokens": 80}}
THOUGHT = {"completion_tokens_details": {"reasoning_tokens": 2000}}


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        (CHAT | {"total_tokens": 2105}, Tokens(100, 2005)),
        (CHAT | THOUGHT, Tokens(100, 2005)),
        (CHAT | THOUGHT | CACHED | {"total_tokens": 2105}, Tokens(100, 2005, 80)),
        (CHAT | THOUGHT | {"completion_tokens": 2005, "total_tokens": 2105}, Tokens(100, 2005)),
        (CHAT | CACHED | {"total_tokens": 105}, Tokens(100, 5, 80)),
        (CHAT | CACHED | {"total_tokens": 185}, Tokens(180, 5, 80)),
        (CHAT | CACHED | {"cache_read_input_tokens": 80}, Tokens(100, 5, 80)),
        (CHAT | {"prompt_cache_hit_tokens": 64}, Tokens(100, 5, 64)),
        ({"prompt_tokens": 100, "total_tokens": 2100}, Tokens(100, 2000)),
        ({"prompt_tokens": 100.0, "completion_tokens": 5, "total_tokens": None}, Tokens(100, 5)),
        (
            {"input_tokens": 100, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 8}},
            Tokens(100, 5, 8),
        ),
        (
            {
                "input_tokens": 100,
                "output_tokens": 5,
                "cache_read_input_tokens": 30,
                "cache_creation_input_tokens": 20,
            },
            Tokens(150, 5, 30, 20),
        ),
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, Tokens(7, 2)),
    ],
)
def test_usage_in_each_dialect(usage, tokens):
    assert tokens_of({"choices": ["said"], "usage": usage}, 7) == tokens


def test_embeddings_that_give_only_a_total():
    assert tokens_of({"data": [], "usage": {"total_tokens": 90}}, 7) == Tokens(90)


def test_thinking_counts_toward_the_limit(server, connect, meter):
    server.script = in_turn(said(usage=CHAT | {"total_tokens": 2105}))
    model = connect(0.1, {"scripted": {"input": 0, "output": 100}})
    model.chat("one")
    assert meter.rows()[0]["cost"] == pytest.approx(0.2005)
    with pytest.raises(StopRun):
        model.chat("two")


def test_cached_tokens_have_their_own_price(server, connect, meter):
    server.script = in_turn(said(usage=CHAT | CACHED))
    connect(model="gpt-4o-2024-08-06").chat("hello")
    assert meter.rows()[0]["cost"] == pytest.approx((20 * 2.5 + 80 * 1.25 + 5 * 10) / 1e6)
    connect(prices={"scripted": {"input": 10, "cached_input": 1}}).chat("hello")
    assert meter.rows()[1]["cost"] == pytest.approx((20 * 10 + 80) / 1e6)


@pytest.mark.parametrize(
    ("table", "limit", "refused"),
    [
        ({"base_url": "https://acme.example/openai/v1"}, 50, True),
        ({"base_url": "https://acme.example/openai/v1"}, float("inf"), False),
        ({"base_url": "http://127.0.0.1:1/v1"}, 0.1, True),
        ({"base_url": "http://127.0.0.1:1/v1", "provider": "azure"}, 50, True),
        ({"base_url": "http://127.0.0.1:1/v1", "provider": "ollama"}, 50, False),
        ({"base_url": "http://ollama:11434/v1"}, 50, False),
    ],
)
def test_a_limit_needs_a_price(table, limit, refused):
    model = ModelSettings(model="prod-chat", **table)
    if refused:
        with pytest.raises(InputError, match=r'\[models.prices\]\n"prod-chat" = \{input'):
            require_price(model, {}, limit)
    else:
        require_price(model, {}, limit)
    require_price(model, ModelsSettings(prices={"prod-chat": {"input": 0}}).prices, limit)


def test_embeddings_are_split_by_size(server, connect):
    # A digit and a space can be a token each.
    texts = [f"{number} " + "1 " * 4000 for number in range(64)]
    assert len(connect().embed(texts)) == 64
    sizes = [sum(map(len, request.body["input"])) for request in server.requests]
    assert len(sizes) == 2
    assert max(sizes) < 300_000


@pytest.mark.parametrize(
    "failure",
    [
        raw(error={"code": 502, "message": "upstream"}),
        raw(error={"code": "429"}),
        raw(error={"type": "overloaded_error"}),
        raw(error={"message": "Rate limit exceeded"}),
        raw(error="Upstream timed out"),
        Reply(raw=b"\n  \n", headers=SOON),
        raw(object="error", code=500),
        raw(choices=[{"error": {"code": 502}, "message": {"content": "A Cor"}}]),
        raw(choices=[{"finish_reason": "error", "message": {"content": "A Cor"}}]),
        raw(choices=[{"finish_reason": "insufficient_system_resource", "message": {}}]),
    ],
)
def test_a_passing_error_inside_a_200_is_retried(server, connect, failure):
    server.script = in_turn(failure, ANSWER, failure)
    model = connect(retries=1)
    assert model.chat("one") == ANSWER
    with pytest.raises(ModelError, match=r"HTTP (429|50\d)"):
        model.chat("two")
    assert len(server.requests) == 4


def test_a_lasting_error_inside_a_200_is_not(server, connect):
    server.script = in_turn(raw(error={"code": 402, "message": "No credit"}))
    with pytest.raises(ModelError, match=r"HTTP 402.*No credit"):
        connect(retries=3).chat("hello")
    assert len(server.requests) == 1


def test_a_reply_that_broke_off_is_billed(server, connect, meter):
    broken = raw(choices=[{"finish_reason": "error"}], usage=CHAT)
    server.script = in_turn(broken, ANSWER)
    connect(retries=1).chat("hello")
    assert (meter.rows()[0]["calls"], meter.rows()[0]["input_tokens"]) == (2, 200)
