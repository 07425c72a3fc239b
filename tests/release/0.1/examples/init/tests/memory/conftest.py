"""Connects a memory engine to pytest-memeval: pytest memeval --memeval-sut=myengine"""

import re

import pytest

from pytest_memeval import Evidence


class Adapter:
    """Works as it is, by counting shared words. Replace the bodies with calls to your engine.

    Any method may be `async def`. More methods enable more probes: write(fact),
    consolidate(request), forget(request), export(request), answer(query) and restart().
    If your engine indexes in the background, add settle(), which waits for it.
    """

    # Also: "as_of", "expiry", "conflicts", "concurrent". Name only what your engine does.
    features = {"scopes", "source_ids"}

    def reset(self):
        """Before each case. Afterwards, nothing stored through this adapter may be visible."""
        self.events = {}

    def ingest(self, events):
        """Events of one chat session. Use event.time, never the wall clock."""
        for event in events:
            self.events.setdefault(event.scope.key, []).append(event)

    def query(self, query):
        """At most query.top_k memories, best first."""
        asked = words(query.text)
        scored = [(len(asked & words(e.text)), e) for e in self.events.get(query.scope.key, [])]
        scored.sort(key=lambda pair: pair[0], reverse=True)
        return [
            Evidence(event.text, source_ids=[event.id], score=score, time=event.time)
            for score, event in scored[: query.top_k]
            if score > 0
        ]


def words(text):
    return set(re.findall(r"\w{3,}", text.lower()))


@pytest.fixture
def myengine():
    return Adapter()
