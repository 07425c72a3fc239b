"""StreamMemBench's deterministic measure of whether a text holds a label."""

import re

STATEMENT_OVERLAP = 0.5
BEHAVIOR_OVERLAP = 0.3

_TOKEN = re.compile("[A-Za-z0-9_]+|[\u4e00-\u9fff]")


def overlap(label: str, text: str) -> float:
    """The share of the label's distinct tokens that occur in `text`."""
    wanted = _tokens(label)
    return len(wanted & _tokens(text)) / len(wanted) if wanted else 0.0


def holds(statement: str, text: str) -> bool:
    return overlap(statement, text) >= STATEMENT_OVERLAP


def _tokens(text: str) -> set[str]:
    return {token.lower() for token in set(_TOKEN.findall(text))}
