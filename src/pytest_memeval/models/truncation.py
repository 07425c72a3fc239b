"""Noticing that a server read only part of a prompt, as Ollama and LM Studio do in silence."""

import re
from collections.abc import Callable

from pytest_memeval.models.endpoint import ModelError
from pytest_memeval.models.usage import Tokens
from pytest_memeval.text import count_tokens

# A count below this is a placeholder, or what a prompt cache left over.
_SMALLEST_CONTEXT = 500
_CONTEXT_STEP = 1024
# Servers keep a few tokens of the context for themselves.
_SLACK = 4
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def check_whole(prompt: str, read: Tokens, recount: Callable[[], Tokens]) -> None:
    """Raise ModelError if the server evidently cut `prompt`.

    A low count may also come from a server that leaves cached tokens out. `recount` settles that:
    it sends the prompt again behind a few fresh words, which no cache holds and a full context
    does not count.
    """
    if read.input < _SMALLEST_CONTEXT:
        return
    least, likely = _fewest_tokens(prompt), count_tokens(prompt)
    fills_a_context = (read.input + _SLACK) % _CONTEXT_STEP <= 2 * _SLACK
    cut = fills_a_context and read.input + read.cached < least
    doubtful = read.input < likely if fills_a_context else read.input + read.cached < least
    if doubtful and not cut:
        again = recount().input
        cut = again < least or again == read.input
    if cut:
        raise ModelError(
            f"read only {read.input:,} tokens of a prompt of about {likely:,}: its server cut the "
            "rest. Enlarge the server's context (for Ollama, set OLLAMA_CONTEXT_LENGTH or the "
            "model's num_ctx), or send less with --memeval-top-k or --memeval-budget."
        )


def _fewest_tokens(text: str) -> int:
    """No tokenizer makes fewer. Bytes would overstate Cyrillic, indentation and ruled lines."""
    spaced, characters = _UNSPACED.subn("", text)
    return int(0.9 * len(spaced.split()) + characters / 3)
