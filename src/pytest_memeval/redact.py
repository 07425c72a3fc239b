"""Keeping secrets out of reports, logs and errors."""

import os
import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

from pytest_memeval.text import encodable

MASK = "[redacted]"

# A shorter value would also match ordinary words.
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"(?:^|[_.-]|(?-i:(?<=[a-z])(?=[A-Z])))"
    r"(?:key|token|passwd|pass|passphrase|credentials?|authorization|auth|pat|cookie)$"
    r"|api_?key|secret|password",
    re.IGNORECASE,
)
_SECRET_SHAPES = re.compile(
    r"(?<=://)[^/\s@'\"]+(?=@)"
    r"|(?<=Bearer )[\w.~+/=-]{8,}"
    r"|\bsk-[\w-]{8,}"
    r"|(?:(?<=key=)|(?<=token=)|(?<=secret=)|(?<=password=))[\w.~+/%-]{6,}"
    r"|(?:(?<=_pass=)|(?<=_auth=)|(?<=_pat=))[^\s'\"]+"
    r"|(?:(?<=-key )|(?<=-token )|(?<=-secret )|(?<=-password ))[^\s'\"]+",
    re.IGNORECASE,
)

_TABLE_OF_SECRETS = re.compile(r"(?:^|[_.-])(?:env|environ|environment|headers?)$", re.IGNORECASE)
_VARIABLE = re.compile(r"(\$\{\w+\})")

_known: set[str] = set()
# What may be a secret, for all we know -> what is written in its place.
_private: dict[str, str] = {}
# A whole setting, expanded -> as it was written.
_templates: dict[str, str] = {}


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def is_table_of_secrets(name: str) -> bool:
    """Variables and headers go by any name, so none of their values is recorded."""
    return _TABLE_OF_SECRETS.search(name) is not None


def remember_private(value: str, stand_in: str = MASK) -> None:
    """Write `stand_in` wherever `value` shows up from now on."""
    if len(value) >= _SHORTEST_SECRET and _private.get(value, MASK) == MASK:
        _private[value] = stand_in


def remember_template(text: str, template: str) -> None:
    _templates[text] = template


def unexpanded(value: Any) -> Any:
    """Plain JSON, with each setting that an engine repeats as it was written, however short."""
    if isinstance(value, dict):
        return {key: unexpanded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [unexpanded(item) for item in value]
    return _templates.get(value, value) if isinstance(value, str) else value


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
    return (
        _masked(text, {**dict.fromkeys(_known, MASK), **_private}, words)
        if _holds_any(text)
        else text
    )


def _holds_any(text: str) -> bool:
    return any(secret in text for secret in chain(_known, _private))


def _masked(text: str, stand_ins: Mapping[str, str], words: bool) -> str:
    for secret in sorted(stand_ins, key=len, reverse=True):
        if words or not _is_word(secret):
            text = text.replace(secret, stand_ins[secret])
    return text


def redact(text: str) -> str:
    """Mask the remembered secrets, and whatever is shaped like one."""
    return _SECRET_SHAPES.sub(_shape_masked, redact_known(text, words=True))


def _shape_masked(found: re.Match[str]) -> str:
    return _only_variables(found[0])


def _only_variables(text: str) -> str:
    """`${NAME}` stays, and all around it is masked."""
    parts = _VARIABLE.split(text)
    return "".join(part if place % 2 else part and MASK for place, part in enumerate(parts))


def redact_certain(text: str) -> str:
    """Mask only what is known for a secret. A name or a digest must not vary with the rest."""
    return _SECRET_SHAPES.sub(MASK, _masked(text, dict.fromkeys(_known, MASK), words=True))


def redact_data(value: object, depth: int = 0, *, certain: bool = False) -> Any:
    """`value` as plain JSON, without secrets and without the values of secret-like keys."""
    if depth > 20:
        return "..."
    if isinstance(value, Mapping):
        return {
            encodable(str(key)): _under_key(str(key), item, depth + 1, certain)
            for key, item in value.items()
        }
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [redact_data(item, depth + 1, certain=certain) for item in value]
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if value is None or isinstance(value, bool | int):
        return value
    return encodable((redact_certain if certain else redact)(str(value)))


def _under_key(key: str, item: object, depth: int, certain: bool) -> Any:
    if item and is_secret_name(key) and not isinstance(item, bool):
        return _only_variables(item) if isinstance(item, str) and not certain else MASK
    if is_table_of_secrets(key) and not certain:
        if isinstance(item, Mapping):
            return {encodable(str(name)): _only_variables(str(v)) for name, v in item.items()}
        if isinstance(item, list | tuple):
            return [_only_variables(str(entry)) for entry in item]
    return redact_data(item, depth, certain=certain)
