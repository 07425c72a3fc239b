"""Naming how two sets of settings differ."""

import json
from collections.abc import Mapping


def differences(then: object, now: object, place: str = "") -> list[str]:
    """One phrase for each differing value, such as "top_k was 5 and is now 10"."""
    if isinstance(then, Mapping) and isinstance(now, Mapping):
        keys = dict.fromkeys([*then, *now])
        if place.endswith("judge.prompts"):
            # Each release lists the prompts that it has. One that it lacks judged nothing.
            keys = dict.fromkeys(key for key in then if key in now)
        return [
            phrase
            for key in keys
            for phrase in differences(then.get(key), now.get(key), f"{place}.{key}".lstrip("."))
        ]
    if then == now or (then in (None, {}) and now in (None, {})):
        return []
    return [f"{place} was {_shown(then)} and is now {_shown(now)}"]


def _shown(value: object) -> str:
    if value is None:
        return "not set"
    return "set" if isinstance(value, Mapping) else json.dumps(value)
