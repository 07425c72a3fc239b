"""Turning a history into a case."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, takewhile

from pytest_memeval.cases.case import Ask, Case, Ingest, Probe, ProbeRef, Step
from pytest_memeval.contract import Event, Query, Scope
from pytest_memeval.scoring.formula import Formula
from pytest_memeval.scoring.gold import Change, Gold
from pytest_memeval.scoring.retrieval import RetrievalScorer
from pytest_memeval.suites.shared.history import Entry, Message, Question, Session

SHARED_CASE = "shared"

# These cannot be told apart once a whole session is one event.
_FINE_UNITS = ("turn", "section")


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """How histories are played and scored."""

    # The unit at which a question passes.
    unit: str
    top_k: int
    budget: int | None
    whole_sessions: bool = False
    formula: Formula = field(default_factory=Formula)

    @property
    def identity(self) -> str:
        """Part of each case's hash, so its spelling must not change."""
        return (
            f"Protocol(unit={self.unit!r}, top_k={self.top_k}, budget={self.budget}, "
            f"whole_sessions={self.whole_sessions}, formula={self.formula.name!r}, "
            f"cutoffs={self.formula.cutoffs})"
        )


def build_case(entry: Entry, protocol: Protocol) -> Case:
    return _Builder(protocol, Scope(user="user"), prefix="").build(entry)


def shared_probe(entry: Entry, probe: ProbeRef) -> ProbeRef:
    return replace(probe, id=f"{entry.id}.{probe.id}", cluster=entry.id)


def build_shared_case(entries: Sequence[Entry], protocol: Protocol) -> Case:
    """Every history in one store, each under its own scope. All go in before any is asked about."""
    probes: list[Probe] = []
    units: dict[str, dict[str, str]] = defaultdict(dict)
    later: list[Step] = []
    for entry, case in zip(entries, _scoped_cases(entries, protocol), strict=True):
        needs = frozenset({"scopes"})
        probes += [replace(p, ref=shared_probe(entry, p.ref), needs=needs) for p in case.probes]
        later += dropwhile(_is_ingest, case.steps)
        for unit, ids in case.units.items():
            units[unit].update(ids)
    return Case(
        id=SHARED_CASE,
        steps=_SharedSteps(entries, protocol, later),
        probes=tuple(probes),
        scorer=RetrievalScorer(protocol.formula),
        independent_reads=True,
        units=dict(units),
    )


@dataclass(frozen=True)
class _SharedSteps:
    """Reads the histories again as it goes, so that only one's text is held at a time."""

    entries: Sequence[Entry]
    protocol: Protocol
    later: Sequence[Step]

    def __iter__(self) -> Iterator[Step]:
        for case in _scoped_cases(self.entries, self.protocol):
            yield from takewhile(_is_ingest, case.steps)
        yield from self.later


def _scoped_cases(entries: Sequence[Entry], protocol: Protocol) -> Iterator[Case]:
    # Numbered, because a scope's name reaches the engine and an entry's id can hold a label.
    for number, entry in enumerate(entries, 1):
        yield _Builder(protocol, Scope(user=f"user{number}"), f"{entry.id}/").build(entry)


def _is_ingest(step: Step) -> bool:
    return isinstance(step, Ingest)


class _Builder:
    """`prefix` starts every id, to keep apart the histories that share a case."""

    def __init__(self, protocol: Protocol, scope: Scope, prefix: str) -> None:
        self._protocol, self._scope, self._prefix = protocol, scope, prefix
        self._units: dict[str, dict[str, str]] = defaultdict(dict)
        # Message id -> the place in the history, and the id, of the event that holds it.
        self._holders: dict[str, tuple[int, str]] = {}

    def build(self, entry: Entry) -> Case:
        history = entry.read()
        questions = {question.id: question for question in history.questions}
        due: dict[int, list[ProbeRef]] = defaultdict(list)
        for ref in entry.probes:
            after = questions[ref.id].after
            due[len(history.sessions) if after is None else after].append(ref)
        ingests = [self._ingest(session) for session in history.sessions]
        steps: list[Step] = []
        probes: dict[str, Probe] = {}
        seen: dict[str, set[str]] = {unit: set() for unit in self._units}
        done = 0
        for after in sorted(due):
            for ingest in filter(None, ingests[done:after]):
                steps.append(ingest)
                for unit, ids in self._units.items():
                    seen[unit].update(ids[e.id] for e in ingest.events if e.id in ids)
            done = after
            candidates = {unit: len(ids) for unit, ids in seen.items()}
            for ref in due[after]:
                ask = self._ask(questions[ref.id])
                steps.append(ask)
                gold = self._gold(questions[ref.id], candidates)
                probes[ref.id] = Probe(ref=ref, reads=(ask.id,), expect=gold)
        return Case(
            id=entry.id,
            steps=tuple(steps),
            probes=tuple(probes[ref.id] for ref in entry.probes),
            scorer=RetrievalScorer(self._protocol.formula),
            independent_reads=True,
            units=dict(self._units),
        )

    def _ingest(self, session: Session) -> Ingest | None:
        prefix, events = self._prefix, []
        for message, parts in self._merged(session):
            event = Event(
                id=prefix + message.id,
                text=message.text,
                time=message.time,
                scope=self._scope,
                session=prefix + session.id,
                role=message.role,
                speaker=message.speaker,
                source=session.source,
            )
            events.append(event)
            for unit, name in message.units.items():
                self._units[unit][event.id] = prefix + name
            holder = len(self._holders), event.id
            for part in parts:
                self._holders[part.id] = holder
        return Ingest(tuple(events)) if events else None

    def _merged(self, session: Session) -> list[tuple[Message, Sequence[Message]]]:
        """Each event to be, with the messages that it is made of."""
        messages = [m for m in session.messages if m.text and not m.text.isspace()]
        if self._protocol.formula.keeps_blank_turns:
            messages = list(session.messages)
        if not (self._protocol.whole_sessions and messages):
            return [(message, (message,)) for message in messages]
        first = messages[0]
        if len(messages) == 1 or session.source != "chat":
            whole = replace(first, text="\n\n".join(message.text for message in messages))
        else:
            lines = (f"{message.speaker or message.role}: {message.text}" for message in messages)
            whole = replace(first, text="\n".join(lines), role="user", speaker=None)
        units = {unit: name for unit, name in first.units.items() if unit not in _FINE_UNITS}
        return [(replace(whole, units=units), messages)]

    def _ask(self, question: Question) -> Ask:
        query = Query(
            text=question.text,
            scope=self._scope,
            now=question.now,
            top_k=self._protocol.top_k,
            budget=self._protocol.budget,
        )
        return Ask(self._prefix + question.id, query)

    def _gold(self, question: Question, candidates: Mapping[str, int]) -> Gold:
        prefix = self._prefix
        holders = (self._holders.get(message.id) for message in question.evidence)
        events = tuple([event for _, event in sorted(set(filter(None, holders)))])
        ids = {
            unit: frozenset([names[event] for event in events if event in names])
            for unit, names in self._units.items()
        }
        for unit in question.narrowed.keys() & ids:
            ids[unit] &= {prefix + name for name in question.narrowed[unit]}
        unit = question.unit or self._protocol.unit
        sides = ([self._units_of(side, unit) for side in change] for change in question.changes)
        return Gold(
            unit=unit,
            ids=ids,
            event_ids=events,
            answer=question.answer,
            candidates=candidates,
            listed={
                unit: tuple(prefix + name for name in names)
                for unit, names in question.listed.items()
                if unit in self._units
            },
            why_empty=question.why_empty,
            # One event may hold both the old and the new.
            changes=tuple(Change(new, old - new) for new, old in sides if old - new),
        )

    def _units_of(self, messages: Sequence[Message], unit: str) -> frozenset[str]:
        holders = filter(None, (self._holders.get(message.id) for message in messages))
        return frozenset(self._units[unit][event] for _, event in holders)
