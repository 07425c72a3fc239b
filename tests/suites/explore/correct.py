"""Correct engines that settle each ambiguity another way than `reference`, and than each other."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from pytest_memeval import Evidence, Fact, Refused
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.contract import FEATURES

_SMALL = {"who", "is", "my", "which", "a", "from"}


def terms(text):
    return set(re.findall(r"[a-z]+", text.lower())) - _SMALL


@dataclass(eq=False)
class Row:
    text: str
    key: str
    # Id -> (its time, its expiry).
    spans: dict = field(default_factory=dict)
    closed: datetime | None = None
    replaces: "Row | None" = None

    @property
    def time(self):
        return min(start for start, _ in self.spans.values())

    def lasts(self, time):
        return any(a <= time and (b is None or time < b) for a, b in self.spans.values())


class Rows:
    features = frozenset(FEATURES) - {"concurrent", "conflicts"}

    def reset(self):
        self.rows, self.seen = defaultdict(list), set()

    def ingest(self, events):
        for event in events:
            self.write(event)

    def new_row(self, told):
        span = (told.time, getattr(told, "expires", None))
        return Row(told.text, getattr(told, "key", told.id), {told.id: span})

    def find(self, scope, id):
        return next((row for row in self.rows[scope] if id in row.spans), None)

    def named(self, request):
        ids = request.source_ids
        return [r for r in self.rows[request.scope] if ids is None or r.spans.keys() & set(ids)]

    def matching(self, query):
        wanted, time = terms(query.text.splitlines()[-1]), query.as_of or query.now
        return [r for r in self.rows[query.scope] if r.time <= time and wanted & terms(r.text)]

    def restart(self):
        pass


class LatestWins(Rows):
    """The latest word on a key closes the one before, for good. An erased id stays erased.

    It returns what holds on any subject, as a vector store does, and then history with a mark.
    """

    def write(self, told):
        if told.id in self.seen:
            return
        self.seen.add(told.id)
        new = self.new_row(told)
        for row in (row for row in self.rows[told.scope] if row.key == new.key):
            earlier, later = (row, new) if row.time <= new.time else (new, row)
            earlier.closed = min(earlier.closed or later.time, later.time)
        self.rows[told.scope].append(new)

    def forget(self, request):
        for row in self.named(request):
            self.rows[request.scope].remove(row)

    def consolidate(self, request):
        self.rows[request.scope].reverse()

    def query(self, query):
        time, wanted = query.as_of or query.now, terms(query.text)
        rows = [row for row in self.rows[query.scope] if row.time <= time]
        rows.sort(key=lambda row: (not wanted & terms(row.text), not self.holds(row, time)))
        return [self.item(row, self.holds(row, time)) for row in rows[: query.top_k]]

    def export(self, request):
        return [self.item(row, None) for row in self.named(request)]

    def holds(self, row, time):
        return row.lasts(time) and (row.closed is None or time < row.closed)

    def item(self, row, current):
        return Evidence(row.text, source_ids=list(row.spans), current=current)


class Merging(Rows):
    """Equal statements that both hold are one row, and are erased together. A fact holds again
    once all that replaced it is gone or over. It refuses to correct what it does not have, and
    any text but ASCII. At the instant of a change, the old value still holds."""

    def write(self, told):
        if not told.text.isascii():
            raise Refused("not ASCII")
        rows, new = self.rows[told.scope], self.new_row(told)
        if self.find(told.scope, told.id):
            return
        if target := getattr(told, "supersedes", None):
            new.replaces = self.find(told.scope, target)
            if new.replaces is None:
                raise Refused("nothing to correct")
        twins = (r for r in rows if (r.text, r.key) == (new.text, new.key) and r.time <= new.time)
        twin = next((r for r in twins if not (r.replaces or self.later(told.scope, r))), None)
        if twin and not target:
            twin.spans |= new.spans
        else:
            rows.append(new)

    def ingest(self, events):
        if not all(event.text.isascii() for event in events):
            raise Refused("not ASCII")
        super().ingest(events)

    def forget(self, request):
        for gone in self.named(request):
            self.rows[request.scope].remove(gone)
            for row in self.rows[request.scope]:
                row.replaces = gone.replaces if row.replaces is gone else row.replaces

    def later(self, scope, old):
        found, last = [], {old}
        while last := {row for row in self.rows[scope] if row.replaces in last}:
            found += last
        return found

    def holds(self, scope, row, time):
        if not row.lasts(time):
            return False
        direct = next((r for r in self.rows[scope] if r.replaces is row), None)
        later = [direct] if direct and direct.lasts(time) else direct and self.later(scope, row)
        return not any(r.time < time and r.lasts(time) for r in later or ())

    def query(self, query):
        time = query.as_of or query.now
        rows = [row for row in self.matching(query) if self.holds(query.scope, row, time)]
        return [Evidence(row.text, source_ids=list(row.spans)) for row in rows[: query.top_k]]

    def export(self, request):
        rows = [row for row in self.named(request) if self.holds(request.scope, row, request.now)]
        return [Evidence(row.text, source_ids=list(row.spans)) for row in rows]


class Prose(LatestWins):
    """It rewrites what it is told, gives history in words, and replies with one block of text.

    Of a chat it keeps only what the user says. Maintenance writes a summary of what holds.
    """

    features = Rows.features - {"source_ids"}

    def reset(self):
        super().reset()
        self.summarised = set()

    def write(self, told):
        if isinstance(told, Fact) or told.role == "user":
            found = re.findall(r"My (\w+) is (\w+)|A (parcel) came from (\w+)", told.text)
            super().write(replace(told, text=" ".join(filter(None, found[0]))))

    def consolidate(self, request):
        self.summarised.add(request.scope)

    def query(self, query):
        time = query.as_of or query.now
        rows = sorted(self.matching(query), key=lambda row: not self.holds(row, time))
        rows = [row for row in rows if not query.as_of or self.holds(row, time)]
        lines = [self.line(row, time) for row in rows[: query.top_k]]
        return ["\n".join(["## Memories", *lines])] if lines else []

    def export(self, request):
        rows = self.named(request)
        names = dict.fromkeys(row.text.split()[1] for row in rows if self.holds(row, request.now))
        summary = [f"The user knows {', '.join(names)}."] * (request.scope in self.summarised)
        return [*(self.line(row, request.now) for row in rows), *summary]

    def line(self, row, time):
        subject, value = row.text.split()
        return f"- The user's {subject} {'is' if self.holds(row, time) else 'used to be'} {value}."


CORRECT = {"reference": Reference, "latest-wins": LatestWins, "merging": Merging, "prose": Prose}
