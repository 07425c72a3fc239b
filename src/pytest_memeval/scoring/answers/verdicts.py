"""Reading a judge's reply strictly. Whatever is not plainly a verdict raises ValueError."""

import json
import re
from typing import Any

from pytest_memeval.models.endpoint import quoted

_WORDS = {"correct": True, "yes": True, "incorrect": False, "wrong": False, "no": False}
_DECORATION = " \t\r\n*_`\"'.!"
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def yes_or_no(reply: str) -> bool:
    """A reply that is one verdict word, or a JSON object whose `label` is one."""
    word: object = reply
    if "{" in reply:
        word = json_object(reply).get("label")
    verdict = _WORDS.get(word.strip(_DECORATION).lower()) if isinstance(word, str) else None
    if verdict is None:
        raise ValueError(f"{quoted(reply)} It must be one word, such as CORRECT or INCORRECT.")
    return verdict


def json_object(reply: str) -> dict[str, Any]:
    """A reply that is one JSON object and nothing else, though it may stand in a code fence."""
    fenced = _FENCE.fullmatch(reply.strip())
    try:
        found = json.loads(fenced[1] if fenced else reply, object_pairs_hook=_once_each)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise ValueError(f"{quoted(reply)} It must be one JSON object.")
    return found


def number(reply: str, key: str, most: int) -> float:
    value = json_object(reply).get(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise ValueError(f"{quoted(reply)} Its {key} must be a number from 0 to {most}.")
    return float(value)


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("a key is repeated")
    return found
