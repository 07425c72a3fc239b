"""Ways to plant one fault in `reference`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from pytest_memeval import Event, Fact
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.adapters.reference.view import View
from pytest_memeval.cases.axes import AXES

# For faults that break retrieval as such.
ANY = " ".join(AXES)


@dataclass(frozen=True, kw_only=True)
class Mutant:
    name: str
    about: str
    engine: Callable[[], Reference]
    # Where a user would look for it, and the diagnoses that are right for it there.
    axis: str
    causes: tuple[str, ...]
    # The other axes that it may fail.
    also: frozenset[str]

    @property
    def cause(self):
        return self.causes[0]


def fault(axis, causes, also="", via=None):
    """Makes a mutant of a subclass of Reference or View, or of a function that `via` plants."""

    def make(source):
        engine = via(source) if via else viewing(source) if issubclass(source, View) else source
        return Mutant(
            name=re.sub(r"_|(?<=\w)(?=[A-Z])", "-", source.__name__).lower(),
            about=source.__doc__,
            engine=engine,
            axis=axis,
            causes=tuple(causes.split()),
            also=frozenset(also.split()) - {axis},
        )

    return make


def mutants_in(*modules):
    found = [one for module in modules for one in vars(module).values() if isinstance(one, Mutant)]
    assert len({one.name for one in found}) == len(found)
    return {one.name: one for one in found}


def viewing(kind):
    class Viewing(Reference):
        def view(self, memories, time):
            return kind(memories, time)

    return Viewing


def storing(change, only=(Event, Fact)):
    """`change` gives what to store in place of an event or fact, or None."""

    class Storing(Reference):
        def store(self, told):
            if kept := change(told) if isinstance(told, only) else told:
                super().store(kept)

    return Storing


def events(change):
    return storing(change, Event)


def facts(change):
    return storing(change, Fact)


def batches(change):
    class Batches(Reference):
        def ingest(self, events):
            super().ingest(change(events))

    return Batches


def asking(change):
    class Asking(Reference):
        def query(self, query):
            return super().query(change(query))

    return Asking


def showing(change):
    """`change` gives the evidence to return in place of that for a query."""

    class Showing(Reference):
        def query(self, query):
            return change(super().query(query), query)

    return Showing


def forgetting(change):
    """`change` gives the ids to erase, from those asked for and all that the scope holds."""

    class Forgetting(Reference):
        def forget(self, request):
            self.erase(request.scope, change(request.source_ids, dict(self.log[request.scope])))

    return Forgetting


def _rewriting(method):
    def plant(change):
        """`change` gives what a scope keeps, from the list of what it held."""

        def rewrite(self, *request):
            for scope in [request[0].scope] if request else list(self.log):
                kept = change(list(self.log[scope].values()), *request)
                self.erase(scope, list(self.log[scope]))
                for told in kept:
                    self.store(told)

        return type("Rewriting", (Reference,), {method: rewrite})

    return plant


consolidating = _rewriting("consolidate")
restarting = _rewriting("restart")


def seeing(sees):
    """`sees(reader, owner, told)` says whether a scope also reads a memory of another."""

    class Seeing(Reference):
        def memories(self, scope):
            return [
                memory
                for owner in list(self.index)
                for memory in Reference.memories(self, owner)
                if owner == scope or sees(scope, owner, memory.origin)
            ]

    return Seeing


def keying(key):
    """Scopes with the same `key` read each other's memories."""
    return seeing(lambda reader, owner, _: key(reader) == key(owner))


def reworded(told, change):
    if isinstance(told, Fact):
        return replace(told, text=change(told.text), value=change(told.value))
    return replace(told, text=change(told.text))


def everywhere(engine):
    return [memory for scope in list(engine.index) for memory in Reference.memories(engine, scope)]


def is_core(told):
    return isinstance(told, Fact) and told.kind == "core"


def replaced_in(view):
    """The memories that something later has replaced."""
    return [m for m in view.memories if not m.expires and not view.holds(m)]


def without_not(text):
    return re.sub(r"(?i)n't\b|\b(not|never|no) |(?<=can)not\b", "", text)
