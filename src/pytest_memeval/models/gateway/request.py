"""A model request as it is looked up: without what differs from run to run."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.models.gateway.volatile import Value, is_chance, masked, meanings
from pytest_memeval.redact import MASK, is_secret_name, redact

# The fields that hold a prompt, in the order in which a model reads them.
PROMPT = ("system", "instructions", "messages", "input", "prompt")


@dataclass(frozen=True)
class Request:
    path: str
    # (place, masked text) for each leaf of the body.
    fields: list[tuple[str, str]]
    values: list[Value]
    time: datetime
    # Of all but the values.
    key: str
    # Of those values that are not there by chance.
    variant: str

    @property
    def conversation(self) -> str:
        """The same for a second try with another model or format."""
        said = [field for field in self.fields if field[0].startswith(PROMPT)]
        return digest(self.path, self.variant, said)

    def readable(self) -> str:
        lines = [self.path]
        for place, text in self.fields:
            shown = MASK if is_secret_name(place) else text
            lines.append(f"{place}:\n{shown}" if "\n" in shown else f"{place}: {shown}")
        return redact("\n".join(lines))


def request_of(
    path: str, body: dict[str, Any], tab: Tab, ignore: Sequence[re.Pattern[str]]
) -> Request:
    fields, values = [], []
    for place, leaf in leaves(body):
        # A model's name may hold a date of this week.
        if isinstance(leaf, str) and place != "model":
            text, found = masked(leaf, ignore)
            values += found
        else:
            text = json.dumps(leaf)
        fields.append((place, text))
    told = {v: Value(v.kind, v.text, tab.was_told(meanings(v))) for v in set(values)}
    values = [told[value] for value in values]
    # Which ids are equal matters: a reply can only be given the new ids one for one.
    first: dict[str, int] = {}
    pattern = [first.setdefault(v.text, len(first)) for v in values if v.kind == "id"]
    # The clock as the engine sees it, also where a test has frozen it.
    now = datetime.now(UTC).astimezone()
    fixed = {value: "" if is_chance(value, now) else value.text for value in told.values()}
    whole = "\0".join([part for field in fields for part in field])
    return Request(
        path=path,
        fields=fields,
        values=values,
        time=now,
        key=digest(path, whole, pattern, len(values), size=12),
        variant=digest(*[fixed[value] for value in values]),
    )


def digest(*parts: object, size: int = 6) -> str:
    text = "\1".join(map(str, parts))
    return blake2b(text.encode(errors="surrogatepass"), digest_size=size).hexdigest()


def leaves(value: object, place: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from leaves(value[key], f"{place}.{key}" if place else key)
    elif isinstance(value, list) and not all(isinstance(item, int) for item in value):
        for number, item in enumerate(value):
            yield from leaves(item, f"{place}[{number}]")
    else:
        yield place, value


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """JSON with `change` applied to each string and key in it."""
    if isinstance(value, dict):
        return {change(key): with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
