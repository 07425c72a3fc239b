"""Short ways to write what an adapter is told and asked."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from pytest_memeval import Event, Fact, Query, Request, Scope

JANUARY = datetime(2024, 1, 10, 9, tzinfo=UTC)
MARCH, JUNE, DECEMBER = (JANUARY + timedelta(days) for days in (60, 150, 330))
KIT = Scope(user="kit")


def event(text, scope=KIT, time=JANUARY, **fields):
    return Event(id=str(uuid4()), text=text, time=time, scope=scope, **fields)


def fact(text, time=JANUARY, **fields):
    return Fact(id=str(uuid4()), key="k", value=text, text=text, time=time, scope=KIT, **fields)


def tell(adapter, *events):
    """Each event in a session of its own."""
    for one in events:
        adapter.ingest([one])
    settle(adapter)
    return events


def settle(adapter):
    if hasattr(adapter, "settle"):
        adapter.settle()


def ask(adapter, text, scope=KIT, now=DECEMBER, **fields):
    return adapter.query(Query(text=text, scope=scope, now=now, **fields))


def request(scope=KIT, source_ids=None):
    return Request(scope=scope, now=DECEMBER, source_ids=source_ids)


def texts(evidence):
    return " | ".join(item.text for item in evidence)
