"""`${VAR}` in the settings: expanding it, and keeping its value out of what we write."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.redact import (
    is_secret_name,
    is_table_of_secrets,
    remember_private,
    remember_secret,
    remember_template,
)
from pytest_memeval.settings.toml import MOST_DEPTH, too_deep

# The keys and list positions that lead to a value.
Place = tuple[str, ...]

_VARIABLE = re.compile(r"\$\$(?=\{)|\$\{(\w+)(?::-([^}]*))?\}")
_CONNECTION_KEYS = {"base_url", "api_key", "extra_body"}


def expanded(
    value: Any, where: str, idle: Collection[Place], place: Place = (), *, offline: bool = False
) -> Any:
    """The tables at the places in `idle` are not used, so their variables need not be set.

    Nor need a model's key be, in a run that is `offline`.
    """
    inner = partial(expanded, where=where, idle=idle, offline=offline)
    if len(place) > MOST_DEPTH:
        raise too_deep(where)
    if isinstance(value, dict):
        return {key: inner(item, place=(*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [inner(item, place=(*place, str(n))) for n, item in enumerate(value)]
    if not isinstance(value, str) or place[:2] in idle:
        return value

    def substitute(found: re.Match[str]) -> str:
        text = _value_of(found)
        if text is None and offline and _reaches_a_model(place):
            return ""
        if text is None and (place[0], place[-1]) == ("gateway", "api_key"):
            # It is missed at the first call that is not recorded, if there is one.
            return found[0]
        if text is None:
            raise InputError(
                f"{where}: {'.'.join(place)} uses ${{{found[1]}}}, which is not set. "
                f"Set it, or give a default: ${{{found[1]}:-VALUE}}."
            )
        return text

    return _VARIABLE.sub(substitute, value)


def templates(written: Mapping[str, Any], used: Mapping[str, Any]) -> dict[Place, str]:
    """The texts with a variable that no option replaced. A default may be a secret too."""
    final = dict(_texts(used))
    return {
        place: _VARIABLE.sub(lambda found: f"${{{found[1]}}}" if found[1] else "$", text)
        for place, text in _texts(written)
        if _VARIABLE.search(text)
        and final.get(place) in (text, _VARIABLE.sub(lambda found: _value_of(found) or "", text))
    }


def remember_secrets(used: Mapping[str, Any], written: Mapping[str, Any] | None = None) -> None:
    """An engine may repeat a setting in an error or in its metadata."""
    texts = list(_texts(used))
    # To mask a model's name would hide a change to what is measured.
    public = "\n".join(text for place, text in texts if not is_private(place))

    def may_hide(value: str) -> bool:
        return value not in public and not os.path.exists(value)

    for place, text in _texts(written or {}):
        for found in _VARIABLE.finditer(text) if is_private(place) else ():
            if found[1] and (value := _value_of(found)) and may_hide(value):
                remember_private(value, f"${{{found[1]}}}")
    final = dict(texts)
    for place, template in templates(written or {}, used).items():
        if place[0] == "engines" and final[place]:
            remember_template(final[place], template)
    for place, text in texts:
        if _VARIABLE.search(text):
            continue
        if is_secret_name(place[-1]):
            remember_secret(text)
        elif any(map(is_table_of_secrets, place[:-1])) and may_hide(text):
            remember_private(text)


def is_private(place: Place) -> bool:
    """Whether a setting says how something is reached, and not what is measured."""
    reaches = not _CONNECTION_KEYS.isdisjoint(place) or any(map(is_table_of_secrets, place[:-1]))
    return place[0] == "engines" or reaches or is_secret_name(place[-1])


def as_written(value: Any, written: Mapping[Place, str], place: Place = ()) -> Any:
    """A dump of the settings, with `${VAR}` in place of what it expanded to."""
    if isinstance(value, dict):
        return {key: as_written(item, written, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [as_written(item, written, (*place, str(n))) for n, item in enumerate(value)]
    return value if isinstance(value, int | float) else written.get(place, value)


def _reaches_a_model(place: Place) -> bool:
    # An engine's own key and address stand directly in its table, and are still needed.
    engine_model = place[0] == "engines" and len(place) > 3
    if place[-1] == "base_url":
        return engine_model or place[0] == "gateway"
    return place[-1] == "api_key" and (engine_model or place[0] != "engines")


def _value_of(found: re.Match[str]) -> str | None:
    name, default = found.groups()
    if name is None:
        return "$"
    return os.environ.get(name) if default is None else os.environ.get(name) or default


def _texts(value: object, place: Place = ()) -> Iterator[tuple[Place, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, Mapping | list) and len(place) <= MOST_DEPTH:
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _texts(item, (*place, str(key)))
