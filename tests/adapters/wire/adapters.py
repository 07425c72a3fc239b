"""Adapters to serve, and to break on purpose. Like `memeval serve`, this needs no package."""

import asyncio
import os
import threading
import time
from pathlib import Path

from pytest_memeval import Evidence, Refused, Unsupported


class Notebook:
    """Does all that the conformance suite asks for."""

    features = frozenset({"scopes", "projects", "source_ids", "as_of", "expiry"})
    grants = ()

    def reset(self):
        self.rows, self.grants = [], []

    def ingest(self, events):
        self.rows += events

    def write(self, fact):
        self.rows.append(fact)

    def query(self, query):
        rows = [row for row in self.rows if self.sees(row, query)]
        rows.sort(key=lambda row: -sum(word in row.text for word in query.text.split()))
        return [self.evidence(row) for row in rows[: query.top_k]]

    def sees(self, row, query):
        granted = (self.gives(grant, row, query) for grant in self.grants)
        may_read = self.owns(row, query) or any(granted)
        return may_read and self.happened(row, query) and self.lasts(row, query)

    def gives(self, grant, row, query):
        is_named = grant.source_ids is None or row.id in grant.source_ids
        return is_named and (grant.owner, grant.reader) == (row.scope, query.scope)

    def share(self, grant):
        self.grants = [*self.grants, grant]

    def revoke(self, grant):
        self.grants = [one for one in self.grants if one.id != grant.id]

    def owns(self, row, query):
        return row.scope == query.scope

    def happened(self, row, query):
        return row.time <= (query.as_of or query.now)

    def lasts(self, row, query):
        return not getattr(row, "expires", None) or query.now < row.expires

    def evidence(self, row):
        return Evidence(row.text, source_ids=[row.id], time=row.time)

    def forget(self, request):
        ids = request.source_ids
        self.rows = [
            row
            for row in self.rows
            if row.scope != request.scope or (ids is not None and row.id not in ids)
        ]

    def export(self, request):
        return [self.evidence(row) for row in self.rows if row.scope == request.scope]

    def restart(self):
        pass


notebook = Notebook()


class Moody(Notebook):
    """Does what the text of a query or a fact tells it to."""

    def __init__(self):
        print("Loading model...")
        os.write(1, b"and from C\n")
        self.thread = threading.get_ident()

    def write(self, fact):
        raise Refused("no facts today")

    def query(self, query):
        assert threading.get_ident() == self.thread
        match query.text:
            case "raise":
                raise KeyError("shelf")
            case "unsupported":
                raise Unsupported("not that")
            case "wrong type":
                return "one string"
            case "hang":
                time.sleep(300)
            case "die":
                os._exit(7)
        return super().query(query)

    def answer(self, query):
        return None if query.text == "unknown" else "Quillby"

    def metadata(self):
        return {"name": "moody", "settings": {"api_key": "hunter2-hunter2"}}

    def usage(self):
        return {"input_tokens": 3}


class Overlapping(Notebook):
    """An ingest ends only once another has begun."""

    features = Notebook.features | {"concurrent"}

    async def reset(self):
        self.rows, self.barrier = [], asyncio.Barrier(2)

    async def ingest(self, events):
        await asyncio.wait_for(self.barrier.wait(), 60)
        self.rows += events


def locked():
    """Holds a lock file in the working folder, and is slow to let go."""
    Path("lock").touch(exist_ok=False)
    try:
        yield Notebook()
    finally:
        time.sleep(0.2)
        Path("lock").unlink()


def needs_fixture(tmp_path):
    return Notebook()


def broken():
    raise ConnectionError("the database is down")


async def asynchronous():
    return Notebook()


class NoQuery:
    reset = ingest = print
