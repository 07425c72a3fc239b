"""Reading an endpoint's JSON strictly."""

import json
from math import isfinite
from typing import Any

from pytest_memeval.models.endpoint import BadReply, ModelError, quoted
from pytest_memeval.models.reasoning import without_reasoning
from pytest_memeval.redact import redact_known
from pytest_memeval.text import encodable


def text_of(reply: dict[str, Any], prompt: str = "") -> str:
    """The whole of what a chat model said, without its reasoning."""
    try:
        choice = reply["choices"][0]
        finish, message = choice.get("finish_reason"), choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
        if isinstance(content, list):
            said = (part for part in content if part["type"] == "text" and not part.get("thought"))
            content = "".join(part["text"] for part in said)
    except (LookupError, TypeError, AttributeError):
        raise ModelError(f"sent JSON that holds no message: {quoted(json.dumps(reply))}") from None
    if finish in ("length", "model_length", "max_tokens", "MAX_TOKENS"):
        raise BadReply("was cut off before the end of its reply. Raise its max_output_tokens.")
    if refusal or finish in ("content_filter", "refusal"):
        raise BadReply(f"refused to reply: {quoted(refusal or finish)}")
    if finish == "abort":
        raise ModelError("failed in the middle of its reply.")
    text = without_reasoning(content, prompt) if isinstance(content, str) else ""
    if not text:
        raise BadReply("sent an empty reply, or only its reasoning.")
    return redact_known(encodable(text))


def own_answer(answer: str | None, question: str) -> str:
    """An engine's answer may be its model's reply as it came. Empty if the engine abstained."""
    said = without_reasoning(answer or "", question)
    if answer and answer.strip() and not said:
        raise ModelError("The engine's answer holds only a model's reasoning.")
    return said


def vectors_of(reply: dict[str, Any], count: int) -> list[list[float]]:
    try:
        rows = sorted(reply["data"], key=lambda row: row.get("index") or 0)
        vectors = [[float(number) for number in row["embedding"]] for row in rows]
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ModelError(f"sent JSON without embeddings: {quoted(json.dumps(reply))}") from None
    if len(vectors) != count:
        raise ModelError(f"sent {len(vectors)} embeddings for {count} texts.")
    sizes = {len(vector) for vector in vectors}
    if len(sizes) > 1 or 0 in sizes or not all(isfinite(sum(vector)) for vector in vectors):
        raise ModelError("sent embeddings that are empty, of unequal length or not finite.")
    return vectors
