"""StreamMemBench's deterministic measure of whether a text holds a label."""

import re

STATEMENT_OVERLAP = 0.5
BEHAVIOR_OVERLAP = 0.3

_TOKEN = re.compile("[A-Za-z0-9_]+|[\u4e00-\u9fff]")
# Lower-cases the bytes of ASCII words, and makes every other byte a space.
_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256))).lower()


def overlap(label: str, text: str) -> float:
    """The share of the label's distinct tokens that occur in `text`."""
    wanted = {token.lower() for token in _TOKEN.findall(label)}
    # Searched, not split into tokens: for the full-context control, `text` is the whole stream.
    words = f" {text.encode('ascii', 'replace').translate(_WORDS_ONLY).decode()} "
    found = sum(f" {token} " in words if token.isascii() else token in text for token in wanted)
    return found / len(wanted) if wanted else 0.0


def holds(statement: str, text: str) -> bool:
    return overlap(statement, text) >= STATEMENT_OVERLAP
