# conftest.py
import pytest


class MyAdapter:
    def reset(self):
        self.texts = []

    def ingest(self, events):
        self.texts += [event.text for event in events]

    def query(self, query):
        asked = set(query.text.split())
        return sorted(self.texts, key=lambda text: -len(asked & set(text.split())))[:3]


@pytest.fixture
def myengine():
    return MyAdapter()
