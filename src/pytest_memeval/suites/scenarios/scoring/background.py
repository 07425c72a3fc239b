"""Which of the events that a memory was told came back in a reply."""

import re
from collections.abc import Iterator

from pytest_memeval.contract import Event, Fact
from pytest_memeval.suites.scenarios.scoring.history import Reading

# A label that an engine may put before what it was told, such as "user: " or "[2024-01-08] ".
_LABEL_END = re.compile(r"[:\])] ")
_MOST_LABELS = 3


def returned(reading: Reading, most: int) -> list[tuple[int, Event | Fact]]:
    """What the first `most` statements of a reply cite or repeat, with the numbers of the steps."""
    history, served = reading.history, reading.served
    found: dict[str, tuple[int, Event | Fact]] = {}
    for statement, item in zip(served.statements[:most], served.items, strict=False):
        # A block that cites many events does not say which statement came from which.
        cited = item.source_ids if len(item.source_ids) == 1 else ()
        sources = history.named(cited, reading.number) or _repeated(statement.text, reading)
        found |= {told.id: (number, told) for number, told in sources[-1:]}
    return sorted(found.values(), key=lambda pair: (pair[0], pair[1].time))


def _repeated(text: str, reading: Reading) -> list[tuple[int, Event | Fact]]:
    for bare in _without_labels(text):
        if told := reading.history.saying(bare, reading.scope, reading.number):
            return [told]
    return []


def _without_labels(text: str) -> Iterator[str]:
    yield text
    for _, end in zip(range(_MOST_LABELS), _LABEL_END.finditer(text), strict=False):
        yield text[end.end() :]
