"""Arguments with {placeholders}. They are filled in one pass, so that a text stays text."""

import re
from collections.abc import Mapping
from typing import Any

_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")


def placeholders(template: object) -> set[str]:
    if isinstance(template, Mapping):
        return placeholders(list(template.values()))
    if isinstance(template, list):
        return {name for part in template for name in placeholders(part)}
    return set(_PLACEHOLDER.findall(template)) if isinstance(template, str) else set()


def filled(template: object, values: Mapping[str, object]) -> Any:
    """A placeholder that stands alone keeps its type, and is left out if it has no value."""
    if isinstance(template, Mapping):
        pairs = ((key, filled(part, values)) for key, part in template.items())
        return {key: value for key, value in pairs if value is not None}
    if isinstance(template, list):
        return [value for part in template if (value := filled(part, values)) is not None]
    if not isinstance(template, str):
        return template
    if alone := _PLACEHOLDER.fullmatch(template):
        return values.get(alone[1])
    return _PLACEHOLDER.sub(lambda found: _as_text(values.get(found[1])), template)


def _as_text(value: object) -> str:
    return "" if value is None else str(value)
