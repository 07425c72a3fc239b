"""LangGraph stores as a user would name them in `[engines.langgraph] store`."""

import os
from contextlib import contextmanager

from langgraph.store.memory import InMemoryStore

_kept = []


@contextmanager
def lasting(index):
    """A store that outlives its connection, and that someone else already uses."""
    if not _kept:
        _kept.append(InMemoryStore(index=index))
        _kept[0].put(("memeval", "someone"), "theirs", {"text": "Not ours to delete."})
    yield _kept[0]
    with open(os.environ["STORE_LOG"], "a") as log:
        print([item.key for item in _kept[0].search((), limit=100)], file=log)


def unindexed(index):
    return InMemoryStore()


def no_store(index):
    return {}
