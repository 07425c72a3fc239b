"""The two ends of the scale: a memory that holds nothing, and one that returns everything."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import FEATURES, Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.tables import Table, read_table


class NoMemory:
    """Accepts everything and returns nothing, so that every probe is measured."""

    features = frozenset(FEATURES)

    def reset(self, *_: object) -> None:
        pass

    ingest = write = consolidate = forget = share = revoke = restart = reset

    def query(self, _: object) -> list[Evidence]:
        return []

    export = query

    def metadata(self) -> dict[str, str]:
        return {"name": "none"}


class FullContext:
    """Returns all that a scope was told, in the order told. Its evidence is never cut."""

    features = frozenset({"scopes", "projects", "source_ids"})

    def __init__(self) -> None:
        self._items: dict[Scope, list[Evidence]] = defaultdict(list)

    def reset(self) -> None:
        self._items.clear()

    def ingest(self, events: Sequence[Event]) -> None:
        for event in events:
            self._items[event.scope].append(verbatim(event))

    def write(self, fact: Fact) -> None:
        self._items[fact.scope].append(verbatim(fact))

    def query(self, query: Query | Request) -> list[Evidence]:
        return list(self._items[query.scope])

    export = query

    def metadata(self) -> dict[str, str]:
        return {"name": "full_context"}


def verbatim(told: Event | Fact) -> Evidence:
    """An event or fact as it was told, with its speaker in front if it has one."""
    speaker = told.speaker if isinstance(told, Event) else None
    text = f"{speaker}: {told.text}" if speaker else told.text
    return Evidence(text, source_ids=(told.id,), time=told.time)


def open_none(request: EngineRequest) -> AbstractContextManager[object]:
    read_table(Table, request.options, "settings table [engines.none]")
    return nullcontext(NoMemory())


def open_full_context(request: EngineRequest) -> AbstractContextManager[object]:
    read_table(Table, request.options, "settings table [engines.full_context]")
    return nullcontext(FullContext())
