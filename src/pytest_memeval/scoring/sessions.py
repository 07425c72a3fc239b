"""Recognising an engine that knows only which session an item came from, and not which turn."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from pytest_memeval.cases.case import Case, Ingest
from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.gold import Gold

# Short and repeated turns cannot be traced by their text, so a copy of a session cites only most.
_TRACED_SHARE = 0.8


class Sessions:
    """The sessions of one case. Each is one `ingest`."""

    def __init__(self, case: Case) -> None:
        self._units = case.units
        # Event id -> its session. Adapters leave blank turns out.
        self.of = {
            event.id: event.session or step.events[0].id
            for step in case.steps
            if isinstance(step, Ingest)
            for event in step.events
            if event.text.strip()
        }
        self._sizes = Counter(self.of.values())

    def are_all_that_is_cited(self, replies: Iterable[Citations]) -> bool:
        """Whether no item cites part of a session, and most are one whole session."""
        single = merged = 0
        for cited in replies:
            share = _TRACED_SHARE if cited.basis == "text" else 1
            for events in cited.items:
                counts = Counter(self.of[event] for event in set(events) if event in self.of)
                if any(count < share * self._sizes[name] for name, count in counts.items()):
                    return False
                single += len(counts) == 1 and counts.total() > 1
                merged += len(counts) > 1
        return single > merged

    def finer_units(self) -> set[str]:
        """Those of which a session can hold several, such as turns."""
        finer = set()
        for unit, names in self._units.items():
            pairs = {(self.of[event], name) for event, name in names.items() if event in self.of}
            if len(pairs) > len({session for session, _ in pairs}):
                finer.add(unit)
        return finer

    def widened(self, gold: Gold) -> Gold:
        """`gold`, to be found by its sessions."""
        names = frozenset(self.of[event] for event in gold.event_ids if event in self.of)
        listed = {"session": tuple(names)}
        return replace(gold, unit="session", ids={"session": names}, listed=listed)
