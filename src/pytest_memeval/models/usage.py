"""The tokens of a call, in whichever way its server reports them."""

import json
from dataclasses import dataclass
from typing import Any

from pytest_memeval.text import count_tokens

_CACHED = (
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "cache_read_input_tokens",
    "prompt_cache_hit_tokens",
    "cached_tokens",
)
_WRITTEN = (
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "cache_creation_input_tokens",
)
_REASONING = (
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "reasoning_tokens",
)


@dataclass(frozen=True, slots=True)
class Tokens:
    # The whole prompt, and all that was written, reasoning included.
    input: int
    output: int = 0
    # The parts of `input` that the server read from its prompt cache, and wrote to it.
    cached: int = 0
    cache_written: int = 0


def tokens_of(reply: dict[str, Any], estimated_input: int) -> Tokens:
    """From a chat completion, a response, embeddings or an Anthropic message.

    What the server did not count is estimated, so that no call is free for want of `usage`.
    """
    usage = reply.get("usage")
    prompt = _count(usage, "prompt_tokens", "input_tokens")
    output = _count(usage, "completion_tokens", "output_tokens")
    total, reasoning = _count(usage, "total_tokens"), _count(usage, *_REASONING)
    cached = _count(usage, *_CACHED) or _count(reply, "timings.cache_n")
    written = _count(usage, *_WRITTEN)
    said = next((reply[key] for key in ("choices", "output", "content") if key in reply), None)
    # OpenAI's count holds the cached tokens. Anthropic's does not, nor do some that imitate OpenAI.
    anthropic = not total and _count(usage, "cache_read_input_tokens", _WRITTEN[-1])
    unexplained = total - prompt - output
    if (
        cached + written > prompt
        or (anthropic and not _count(usage, _CACHED[0]))
        or (unexplained != reasoning and unexplained - cached - written in (0, reasoning))
    ):
        prompt += cached + written
    if not prompt:
        prompt = total - output if total > output and (output or said is None) else estimated_input
    # Gemini and Grok leave their thinking out of the completion, and bill it.
    output = max(output + reasoning if reasoning > output else output, total - prompt)
    if said is None:
        output = 0 if "data" in reply else output
    elif not output:
        output = count_tokens(json.dumps(said))
    return Tokens(prompt, output, cached, written)


def _count(values: Any, *paths: str) -> int:
    """The first of these that is a count above zero, or else 0."""
    for path in paths:
        value = values
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, int | float) and 0 < value < 1e15:
            return int(value)
    return 0
