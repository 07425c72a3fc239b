"""Taking a batch of embeddings apart, and putting one together."""

import json
import struct
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_memeval.models.gateway.exchange import Outcome
from pytest_memeval.models.usage import Tokens
from pytest_memeval.text import count_tokens


def shares(outcome: Outcome, texts: Sequence[Any]) -> list[Outcome]:
    """A batch's vectors, each with its part of the tokens. Empty if the batch failed."""
    try:
        rows = sorted(outcome.reply["data"], key=lambda row: row.get("index") or 0)
        vectors = [row["embedding"] for row in rows]
    except (LookupError, TypeError, AttributeError):
        return []
    if outcome.failure or len(vectors) != len(texts) or not all(vectors):
        return []
    sizes = [1 + count_tokens(json.dumps(text)) for text in texts]
    parts, size, tokens = [], sum(sizes), outcome.tokens.input
    for vector, own in zip(vectors, sizes, strict=True):
        part = tokens * own // size
        size, tokens = size - own, tokens - part
        cost = outcome.cost and outcome.cost * part / max(outcome.tokens.input, 1)
        parts.append(replace(outcome, reply=_packed(vector), tokens=Tokens(part), cost=cost))
    return parts


def reply_of(parts: Sequence[Outcome], model: object) -> bytes:
    """By hand, since reading and writing thousands of numbers would take most of a call's time."""
    rows = ",".join(
        f'{{"object":"embedding","index":{place},"embedding":{_as_json(part.reply)}}}'
        for place, part in enumerate(parts)
    )
    tokens = sum(part.tokens.input for part in parts)
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    rest = json.dumps({"object": "list", "model": model, "usage": usage})
    return f'{{"data":[{rows}],{rest[1:]}'.encode()


def _packed(vector: Any) -> dict[str, str]:
    """Single precision takes half the room of its digits, where it loses nothing."""
    with suppress(struct.error, OverflowError, TypeError):
        data = struct.pack(f"<{len(vector)}f", *vector)
        if _floats(data) == vector:
            return {"float32": b64encode(data).decode()}
    return {"json": json.dumps(vector, separators=(",", ":"))}


def _as_json(packed: dict[str, str]) -> str:
    return packed.get("json") or json.dumps(_floats(b64decode(packed["float32"])))


def _floats(data: bytes) -> list[float]:
    return list(struct.unpack(f"<{len(data) // 4}f", data))
