"""The reference engine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from threading import RLock

from pytest_memeval.adapters.reference import english
from pytest_memeval.adapters.reference.memory import Memory, chains, matching, memories_of
from pytest_memeval.adapters.reference.view import View
from pytest_memeval.contract import FEATURES, Event, Evidence, Fact, Grant, Query, Request, Scope


class Reference:
    """Keeps all that it is told, and works out at each read what still holds."""

    features = frozenset(FEATURES)

    def __init__(self) -> None:
        self._lock = RLock()
        # The log stands for the disk. The index is made from it, and a restart makes it again.
        self.log: dict[Scope, dict[str, Event | Fact]] = defaultdict(dict)
        self.index: dict[Scope, dict[str, list[Memory]]] = defaultdict(dict)
        # What each erased fact replaced, so that its chain holds without it.
        self._gaps: dict[Scope, dict[str, str]] = defaultdict(dict)
        # Those in force, by id. Nothing is copied to a reader: each read looks them up.
        self.grants: dict[str, Grant] = {}

    def reset(self) -> None:
        self.grants.clear()
        self._gaps.clear()
        self.log.clear()
        self.index.clear()

    def ingest(self, events: Sequence[Event]) -> None:
        with self._lock:
            for event in _with_questions(events):
                if event.role == "user" and (subject := english.asks_to_forget(event.text)):
                    found = matching(subject, self.memories(event.scope))
                    self.erase(event.scope, [memory.origin.id for memory in found])
                elif english.is_worth_keeping(event.text) and not self._is_echo(event):
                    self.store(event)

    def write(self, fact: Fact) -> None:
        with self._lock:
            self.store(fact)

    def query(self, query: Query) -> list[Evidence]:
        with self._lock:
            memories = self.readable(query.scope, query.now, query.as_of)
        if query.as_of:
            memories = [memory for memory in memories if memory.time <= query.as_of]
        view = self.view(memories, query.as_of or query.now)
        found = self.search(english.question_in(query.text), view)
        return view.evidence(found)[: query.top_k]

    def export(self, request: Request) -> list[Evidence]:
        with self._lock:
            view = self.view(self.readable(request.scope, request.now), request.now)
        ids = request.source_ids
        return view.evidence([m for m in view.memories if ids is None or m.origin.id in ids])

    def answer(self, query: Query) -> str | None:
        return " ".join(item.text for item in self.query(query)) or None

    def forget(self, request: Request) -> None:
        with self._lock:
            ids = request.source_ids
            self.erase(request.scope, list(self.log[request.scope]) if ids is None else ids)

    def share(self, grant: Grant) -> None:
        with self._lock:
            self.grants[grant.id] = grant

    def revoke(self, grant: Grant) -> None:
        with self._lock:
            self.grants.pop(grant.id, None)

    def consolidate(self, request: Request) -> None:
        with self._lock:
            self._reindex(request.scope)

    def restart(self) -> None:
        self.index.clear()
        for scope in self.log:
            self._reindex(scope)

    def settle(self) -> None:
        """Waits for a write that another thread is making."""
        with self._lock:
            pass

    def metadata(self) -> dict[str, str]:
        return {"name": "reference", "version": "1"}

    def usage(self) -> dict[str, float]:
        return {"tokens": 0, "cost": 0}

    def store(self, told: Event | Fact) -> None:
        self.log[told.scope][told.id] = told
        self.index[told.scope][told.id] = memories_of(told)

    def erase(self, scope: Scope, ids: Sequence[str]) -> None:
        for id in ids:
            told = self.log[scope].pop(id, None)
            if isinstance(told, Fact) and told.supersedes:
                self._gaps[scope][id] = told.supersedes
            self.index[scope].pop(id, None)

    def memories(self, scope: Scope) -> list[Memory]:
        found = [memory for memories in self.index[scope].values() for memory in memories]
        return [self._bridged(memory) for memory in found] if self._gaps.get(scope) else found

    def readable(self, scope: Scope, now: datetime, as_of: datetime | None = None) -> list[Memory]:
        """Its own memories, and those that are shared with it now."""
        grants = self.grants_to(scope)
        found = list(self.memories(scope))
        for owner in dict.fromkeys(grant.owner for grant in grants):
            theirs = [m for m in self.memories(owner) if not as_of or m.time <= as_of]
            view = self.view(theirs, as_of or now)
            for memory in theirs:
                if any(grant.owner == owner and self.covers(grant, memory) for grant in grants):
                    # What has replaced it may not be shared.
                    is_over = not view.holds(memory)
                    found.append(replace(memory, expires=view.time) if is_over else memory)
        return found

    def grants_to(self, reader: Scope) -> list[Grant]:
        return [grant for grant in self.grants.values() if grant.reader == reader]

    def covers(self, grant: Grant, memory: Memory) -> bool:
        """For a memory of the grant's owner."""
        return grant.source_ids is None or memory.origin.id in grant.source_ids

    def view(self, memories: Sequence[Memory], time: datetime) -> View:
        return View(memories, time)

    def search(self, question: english.Sense, view: View) -> list[Memory]:
        """The closest match first, and the newest among equals."""
        found = list(filter(view.holds, matching(question, view.memories)))
        found = [memory for memory in found if not memory.is_assistants] or found
        found.sort(key=lambda memory: memory.time, reverse=True)
        found.sort(key=lambda memory: len(memory.sense.terms))
        # A fact that matches by its key alone comes after those that say what was asked.
        found.sort(key=lambda m: question.terms.isdisjoint(english.sense_of(m.text).terms))
        linked = (links for links in chains(question, view.memories) if all(map(view.holds, links)))
        return found or next(linked, [])

    def _bridged(self, memory: Memory) -> Memory:
        """A correction of what is erased replaces what that had replaced."""
        fact = memory.origin
        if not isinstance(fact, Fact):
            return memory
        gaps, target = self._gaps.get(fact.scope, {}), fact.supersedes
        for _ in gaps:
            if target not in gaps or target in self.log[fact.scope]:
                break
            target = gaps[target]
        if target == fact.supersedes:
            return memory
        return replace(memory, origin=replace(fact, supersedes=target))

    def _reindex(self, scope: Scope) -> None:
        self.index[scope] = {id: memories_of(told) for id, told in self.log[scope].items()}

    def _is_echo(self, event: Event) -> bool:
        """Whether the assistant only repeats what is known."""
        if event.role != "assistant":
            return False
        return bool(matching(english.sense_of(event.text), self.memories(event.scope)))


def _with_questions(events: Sequence[Event]) -> Iterator[Event]:
    """A bare reply takes in the question that it answers."""
    asked = ""
    for event in events:
        if asked and event.role == "user" and english.is_bare_reply(event.text):
            yield replace(event, text=f"{asked.removesuffix('?')}: {event.text}")
        else:
            yield event
        asked = event.text if event.role == "assistant" and english.is_question(event.text) else ""
