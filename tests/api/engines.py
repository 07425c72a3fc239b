"""Small engines with one known fault each."""

from itertools import count

from pytest_memeval import Refused, Unsupported
from pytest_memeval.adapters.reference import Reference


class Words:
    """The three required methods: items that share a long word with the question, oldest first."""

    def reset(self):
        self.texts = []

    def ingest(self, events):
        self.texts += [event.text for event in events]

    def query(self, query):
        return [text for text in self.texts if _words(text) & _words(query.text)]


class Newest(Words):
    def query(self, query):
        return super().query(query)[-1:]


class Leaky(Words):
    features = {"scopes"}


class Crowded(Words):
    """Keeps only the last three items."""

    def ingest(self, events):
        super().ingest(events)
        del self.texts[:-3]


class Moody(Words):
    """Finds nothing in the cases for which `is_blind` says so, counting from 0."""

    def __init__(self, is_blind):
        self.is_blind, self.cases = is_blind, count()

    def query(self, query):
        return [] if self.is_blind(next(self.cases)) else super().query(query)


class Broken(Words):
    def query(self, query):
        raise RuntimeError("the index is gone")


class Picky(Words):
    def ingest(self, events):
        raise Refused("full")

    def write(self, fact):
        raise Unsupported("no facts here")


class Forgetful(Reference):
    """A restart loses everything."""

    def restart(self):
        self.reset()


class Spy(Reference):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __getattribute__(self, name):
        method = super().__getattribute__(name)
        if name not in ("reset", "ingest", "write", "query", "forget", "consolidate", "export"):
            return method

        def noted(*arguments):
            self.calls.append((name, *arguments))
            return method(*arguments)

        return noted


def _words(text):
    return {word for word in text.lower().replace("?", "").replace(".", "").split() if word[3:]}
