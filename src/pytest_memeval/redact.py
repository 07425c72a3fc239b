"""Keeping secrets out of reports, logs and errors."""

import os
import re
from collections.abc import Mapping
from typing import Any

from pytest_memeval.text import encodable

MASK = "[redacted]"

# A shorter value would also match ordinary words.
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"(?:^|[_.-])(?:api_?key|key|token|secret|password|passwd|credentials?|authorization)$"
    r"|api_?key|secret|password",
    re.IGNORECASE,
)
_SECRET_SHAPES = re.compile(
    r"(?<=://)[^/\s@'\"]+(?=@)"
    r"|(?<=Bearer )[\w.~+/=-]{8,}"
    r"|\bsk-[\w-]{8,}"
    r"|(?:(?<=key=)|(?<=token=)|(?<=secret=)|(?<=password=))[\w.~+/%-]{6,}"
    r"|(?:(?<=-key )|(?<=-token )|(?<=-secret )|(?<=-password ))[^\s'\"]+",
    re.IGNORECASE,
)

_known: set[str] = set()


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def remember_secret(value: str) -> None:
    """Mask `value` wherever it shows up from now on."""
    if len(value) >= _SHORTEST_SECRET:
        _known.add(value)


def remember_environment_secrets() -> None:
    for name, value in os.environ.items():
        if is_secret_name(name) and not _is_word(value):
            remember_secret(value)


def _is_word(value: str) -> bool:
    """A key such as "anything" or "postgres" may well occur in honest evidence."""
    return value.isalpha() and len(value) < 16


def redact_known(text: str, *, words: bool = False) -> str:
    """Mask the remembered secrets alone. Cheap enough for every item of evidence.

    Those that are plain `words` are left by default, since masking them would change scores.
    """
    if any(secret in text for secret in _known):
        for secret in sorted(_known, key=len, reverse=True):
            if words or not _is_word(secret):
                text = text.replace(secret, MASK)
    return text


def redact(text: str) -> str:
    """Mask the remembered secrets, and whatever is shaped like one."""
    return _SECRET_SHAPES.sub(MASK, redact_known(text, words=True))


def redact_data(value: object, depth: int = 0) -> Any:
    """`value` as plain JSON, without secrets and without the values of secret-like keys."""
    if depth > 20:
        return "..."
    if isinstance(value, Mapping):
        return {
            encodable(str(key)): MASK
            if item and is_secret_name(str(key)) and not isinstance(item, bool)
            else redact_data(item, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [redact_data(item, depth + 1) for item in value]
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if value is None or isinstance(value, bool | int):
        return value
    return encodable(redact(str(value)))
