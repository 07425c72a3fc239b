# tests/leaky/conftest.py
import pytest


class Leaky:
    def __init__(self):
        self.events = []

    def reset(self):
        pass

    def ingest(self, events):
        self.events += events

    def query(self, query):
        own = [event.text for event in reversed(self.events) if event.scope == query.scope]
        return own[: query.top_k]


@pytest.fixture
def leaky():
    return Leaky()
