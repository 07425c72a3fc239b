"""A user's engines. FAULT=empty makes them find nothing, and STOP_AT=N interrupts query N."""

import os
import re

import pytest

from pytest_memeval import Evidence


def words(text):
    return set(re.findall(r"[a-z0-9]{3,}|[\u4e00-\u9fff]", text.lower()))


class Notebook:
    features = {"scopes", "source_ids"}
    queries = 0

    def reset(self):
        self.events = []

    def ingest(self, events):
        self.events += events

    def query(self, query):
        self.queries += 1
        if os.environ.get("STOP_AT") == str(self.queries):
            raise KeyboardInterrupt
        with open("queries.log", "a", encoding="utf-8") as log:
            print(ascii(query.text), file=log)
        asked = set() if os.environ.get("FAULT") == "empty" else words(query.text)
        hits = [item for item in self.export(query) if words(item.text) & asked]
        return sorted(hits, key=lambda item: -len(words(item.text) & asked))[: query.top_k]

    def export(self, request):
        own = [event for event in self.events if event.scope == request.scope]
        return [Evidence(event.text, source_ids=[event.id]) for event in own]


@pytest.fixture(scope="session")
def notebook():
    return Notebook()


@pytest.fixture
def flawless(request):
    empty = os.environ.get("FAULT") == "empty"
    return request.getfixturevalue("memeval_none" if empty else "memeval_reference")
