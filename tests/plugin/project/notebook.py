"""A user's engine. The variable FAULT makes it misbehave in the case about a dentist."""

import os
import re
import signal
import time
from pathlib import Path

from pytest_memeval import Evidence, Unsupported


def words(text):
    return {word for word in re.findall(r"\w+", text.lower()) if len(word) > 2}


class Notebook:
    features = {"scopes", "source_ids"}

    def reset(self):
        self.events = []

    def ingest(self, events):
        if not self.events:
            with (Path(__file__).parent / "plays.log").open("a") as log:
                log.write(events[0].text + "\n")
        self.events += events

    def query(self, query):
        if "dentist" in query.text and (fault := os.environ.get("FAULT")):
            return getattr(self, fault)()
        own = [e for e in self.events if e.scope == query.scope]
        hits = [e for e in own if words(e.text) & words(query.text)]
        return [Evidence(event.text, source_ids=[event.id]) for event in hits[: query.top_k]]

    def forgets(self):
        return []

    def declines(self):
        raise Unsupported("no teeth here")

    def raises(self):
        raise RuntimeError("the index is corrupt")

    def leaks(self):
        raise RuntimeError(f"bad key {os.environ['ENGINE_API_KEY']}")

    def mistypes(self):
        return {"hits": []}

    def hangs(self):
        time.sleep(600)

    def dies(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def interrupted(self):
        raise KeyboardInterrupt

    def flickers(self):
        seen = Path(__file__).parent / "flickered"
        if seen.exists():
            return [event.text for event in self.events]
        seen.touch()
        return []
