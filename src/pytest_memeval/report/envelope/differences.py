"""Naming how two sets of settings differ."""

import json
from collections.abc import Mapping


def differences(then: object, now: object, place: str = "") -> list[str]:
    """One phrase for each differing value, such as "top_k was 5 and is now 10"."""
    if isinstance(then, Mapping) and isinstance(now, Mapping):
        return [
            phrase
            for key in dict.fromkeys([*then, *now])
            for phrase in differences(then.get(key), now.get(key), f"{place}.{key}".lstrip("."))
        ]
    if then == now or (then in (None, {}) and now in (None, {})):
        return []
    return [f"{place} was {_shown(then)} and is now {_shown(now)}"]


def _shown(value: object) -> str:
    if value is None:
        return "not set"
    return "set" if isinstance(value, Mapping) else json.dumps(value)
