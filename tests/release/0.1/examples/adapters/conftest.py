# conftest.py
import pytest

from pytest_memeval import Evidence


class Notebook:
    """Stands in for your engine: keeps every event, and ranks by shared words."""

    features = {"scopes", "source_ids"}

    def reset(self):
        self.events = []

    def ingest(self, events):
        self.events += events

    def query(self, query):
        words = set(query.text.lower().split())
        own = [event for event in self.events if event.scope == query.scope]
        own.sort(key=lambda event: -len(words & set(event.text.lower().split())))
        return [Evidence(event.text, source_ids=[event.id]) for event in own[: query.top_k]]


@pytest.fixture
def myengine():
    return Notebook()
