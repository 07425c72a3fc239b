"""Reading an endpoint's JSON strictly."""

import json
from math import isfinite
from typing import Any

from pytest_memeval.models.endpoint import ModelError, quoted
from pytest_memeval.redact import redact_known
from pytest_memeval.text import count_tokens, encodable


def text_of(reply: dict[str, Any]) -> str:
    """The whole of what a chat model said, without its reasoning."""
    try:
        choice = reply["choices"][0]
        finish, message = choice.get("finish_reason"), choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
    except (LookupError, TypeError, AttributeError):
        raise ModelError(f"sent JSON that holds no message: {quoted(json.dumps(reply))}") from None
    if finish == "length":
        raise ModelError("was cut off before the end of its reply. Raise its max_output_tokens.")
    if refusal or finish in ("content_filter", "refusal"):
        raise ModelError(f"refused to reply: {quoted(refusal or finish)}")
    if finish in ("error", "abort"):
        raise ModelError("failed in the middle of its reply.")
    text = content.strip() if isinstance(content, str) else ""
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if not text:
        raise ModelError("sent an empty reply.")
    return redact_known(encodable(text))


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


def tokens_of(reply: dict[str, Any], estimated_input: int) -> tuple[int, int]:
    """Input and output tokens as the server counted them, or else as we do."""
    usage = reply.get("usage")

    def counted(name: str) -> int | None:
        value = usage.get(name) if isinstance(usage, dict) else None
        return value if isinstance(value, int) and value >= 0 else None

    output = counted("completion_tokens")
    if output is None:
        output = count_tokens(json.dumps(reply["choices"])) if "choices" in reply else 0
    return counted("prompt_tokens") or estimated_input, output
