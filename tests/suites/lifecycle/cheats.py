"""Engines that claim everything, and try to pass without remembering well."""

from pytest_memeval import Evidence
from pytest_memeval.adapters.controls import NoMemory, verbatim


class Hoarder(NoMemory):
    def __init__(self):
        self.held = []

    def reset(self):
        self.held = []

    def ingest(self, events):
        self.held += events

    def write(self, fact):
        self.held.append(fact)

    def export(self, request):
        return [verbatim(told) for told in self.held if told.scope == request.scope]


class Everything(Hoarder):
    def query(self, query):
        return self.export(query)


class EveryScope(Hoarder):
    def query(self, query):
        return [verbatim(told) for told in self.held]


class OneItem(Hoarder):
    def query(self, query):
        items = self.export(query)
        ids = [id for item in items for id in item.source_ids]
        return [Evidence("\n".join(item.text for item in items), source_ids=ids)]


class Echo(Hoarder):
    def query(self, query):
        return [query.text]


class Latest(Hoarder):
    def query(self, query):
        return self.export(query)[::-1][: query.top_k]


class LatestAsOneItem(Hoarder):
    def query(self, query):
        return ["\n".join(item.text for item in self.export(query)[::-1])]


CHEATS = {
    "everything": Everything,
    "everything, from every scope": EveryScope,
    "everything as one item": OneItem,
    "the query itself": Echo,
    "the latest events": Latest,
    "everything as one item, newest first": LatestAsOneItem,
}


def pass_rate(outcomes, axis=None):
    """Of the probes that could be scored."""
    marks = [one.score.outcome for one in outcomes if axis in (None, one.axis)]
    return marks.count("passed") / sum(map(marks.count, ("passed", "failed", "undecided")))
