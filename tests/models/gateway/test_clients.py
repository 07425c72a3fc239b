"""OpenAI's and Anthropic's own clients, live and then from the recordings."""

import json
from uuid import uuid4

import anthropic
import openai
import pytest

from tests.models.gateway.upstream import KEY

TOOL = {"type": "function", "function": {"name": "keep", "parameters": {"type": "object"}}}


def said(prompt):
    return {"model": "m", "messages": [{"role": "user", "content": prompt}]}


def chat(client, prompt):
    mode = {"type": "json_object"}
    reply = client.chat.completions.create(**said(prompt), response_format=mode)
    return reply.choices[0].message.content


def chat_stream(client, prompt):
    # Without stream_options, every chunk has a choice.
    chunks = client.chat.completions.create(**said(prompt), stream=True)
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


def tool(client, prompt):
    reply = client.chat.completions.create(**said(prompt), tools=[TOOL])
    return json.loads(reply.choices[0].message.tool_calls[0].function.arguments)["fact"]


def tool_stream(client, prompt):
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = client.chat.completions.create(**said(prompt), tools=[TOOL], **options)
    assert last.usage.prompt_tokens == 100
    calls = [call for chunk in chunks for call in chunk.choices[0].delta.tool_calls or ()]
    return json.loads("".join(call.function.arguments for call in calls))["fact"]


def response(client, prompt):
    return client.responses.create(model="m", input=prompt).output_text


def response_stream(client, prompt):
    *deltas, last = client.responses.create(model="m", input=prompt, stream=True)
    assert "".join(event.delta for event in deltas) == last.response.output_text
    return last.response.output_text


def message(client, prompt):
    return client.messages.create(**said(prompt), max_tokens=50).content[0].text


def message_stream(client, prompt):
    with client.messages.stream(**said(prompt), max_tokens=50) as stream:
        return stream.get_final_text()


def client_of(door, call):
    kind = anthropic.Anthropic if call in (message, message_stream) else openai.OpenAI
    return kind(base_url=door.gateway.base_url, api_key=door.gateway.api_key, max_retries=0)


@pytest.mark.parametrize(
    "call",
    [chat, chat_stream, tool, tool_stream, response, response_stream, message, message_stream],
)
def test_is_recorded_and_replayed_with_the_new_values(run, upstream, at, call):
    for replay, now in (("auto", at.first), ("only", at.later)):
        prompt = f"Zoë's note {uuid4()} of {now:%A, %B %d, %Y}, for u{uuid4().hex[:12]}-ann"
        door = run(replay)
        with at(now), client_of(door, call) as client:
            assert call(client, prompt) == prompt
        [line] = door.tab.bill().lines
        assert (line.calls, line.input_tokens, line.output_tokens) == (1, 100, 10)
        assert line.cost == pytest.approx(0.12)
        assert (line.replayed, line.spent) == ((1, 0) if replay == "only" else (0, line.cost))
    [(path, _, headers)] = upstream.requests
    assert path.count("/v1") == 1
    assert headers["x-api-key" if path.endswith("messages") else "authorization"].endswith(KEY)
    assert door.gateway.api_key[:8] not in str(headers)


def test_embeddings_replay_however_they_are_batched(run, upstream):
    def embed(door, texts):
        with client_of(door, None) as client:
            return [row.embedding for row in client.embeddings.create(model="m", input=texts).data]

    door = run()
    bees, goats = embed(door, ["I keep bees", "and some goats"])
    assert embed(door, ["hens", "I keep bees"])[1] == bees != goats
    assert [body["input"] for _, body, _ in upstream.requests][1] == ["hens"]
    door = run("only")
    assert embed(door, "and some goats") + embed(door, ["I keep bees"]) == [goats, bees]
    assert door.tab.bill().lines[0].input_tokens == 14


@pytest.mark.parametrize("texts", [["I keep bees"], [[1, 2], [3]], [1, 2, 3]])
def test_embeddings_lose_no_digit(run, upstream, http, texts):
    direct = http.post(f"{upstream.url}/embeddings", json={"input": texts}).json()["data"]
    assert run().embed(texts) == run("only").embed(texts) == [row["embedding"] for row in direct]


def test_the_list_of_models_is_replayed_and_free(run):
    for door in (run(), run("only")):
        with client_of(door, None) as client:
            assert [model.id for model in client.models.list()] == ["m"]
        assert door.tab.bill().lines == []


def test_the_environment_is_enough_for_both_clients(run, monkeypatch):
    for name, value in run().gateway.env.items():
        monkeypatch.setenv(name, value)
    with openai.OpenAI() as first, anthropic.Anthropic() as second:
        assert chat(first, "Hello") == message(second, "Hello") == "Hello"
