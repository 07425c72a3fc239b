"""Writing a conformance case step by step."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pytest_memeval.cases.case import (
    Ask,
    Case,
    Export,
    Ingest,
    Probe,
    ProbeRef,
    Reset,
    Share,
    Step,
    Write,
)
from pytest_memeval.contract import Event, Fact, Grant, Query, Request, Scope
from pytest_memeval.suites.conformance.rules import Demand, Rule, Several

# Room for all that a scope holds, so that an engine need not rank well to be checked.
TOP_K = 10
ADA = Scope(user="ada")

# Each scope is told these first. In a store of one or two texts, TF-IDF and BM25 weigh every
# word at zero, and a sound adapter would find nothing.
BACKGROUND = {"breakfast": "I eat porridge for breakfast.", "commute": "I cycle to work."}


class Statement(NamedTuple):
    """Plain enough for any engine to keep. Its question repeats its words, so any can find it."""

    subject: str
    # Invented, so that it survives a rewrite. It also serves as the id.
    value: str

    @property
    def text(self) -> str:
        return f"My {self.subject} is called {self.value}."

    @property
    def question(self) -> str:
        return f"What is my {self.subject} called?"


DOG = Statement("pet dog", "Quillby")
BOAT = Statement("sailing boat", "Marrowind")
DENTIST = Statement("family dentist", "Ostravell")
STREET = Statement("home street", "Fennowick")
CHOIR = Statement("evening choir", "Brindlemoor")


class Script:
    def __init__(self, name: str) -> None:
        self.now = datetime(2024, 3, 4, 9, tzinfo=UTC)
        self._name = name
        self._steps: list[Step] = []
        self._probes: list[Probe] = []
        self._writes = False
        self._begun: set[Scope] = set()

    def add(self, step: Step) -> None:
        if isinstance(step, Reset):
            self._begun.clear()
        self._steps.append(step)
        self.now += timedelta(minutes=1)

    def wait(self, days: int) -> None:
        self.now += timedelta(days=days)

    def tell(self, *statements: Statement, scope: Scope = ADA) -> None:
        if scope not in self._begun:
            self._begun.add(scope)
            self._ingest({f"{k}-{len(self._steps)}": v for k, v in BACKGROUND.items()}, scope)
        self._ingest({one.value: one.text for one in statements}, scope)

    def write(self, statement: Statement, expires: datetime | None = None) -> None:
        self._writes = True
        if ADA not in self._begun:
            self._begun.add(ADA)
            for key, text in BACKGROUND.items():
                self.add(
                    Write(Fact(id=key, key=key, value=text, text=text, time=self.now, scope=ADA))
                )
        fact = Fact(
            id=statement.value,
            key=statement.subject,
            value=statement.value,
            text=statement.text,
            time=self.now,
            scope=ADA,
            kind="ephemeral" if expires else "fact",
            expires=expires,
        )
        self.add(Write(fact))

    def ask(
        self,
        about: Statement,
        scope: Scope = ADA,
        top_k: int = TOP_K,
        as_of: datetime | None = None,
    ) -> str:
        """Gives the id of the read."""
        read = f"read-{len(self._steps)}"
        query = Query(text=about.question, scope=scope, now=self.now, as_of=as_of, top_k=top_k)
        self.add(Ask(read, query))
        return read

    def export(self) -> str:
        read = f"read-{len(self._steps)}"
        self.add(Export(read, self.request()))
        return read

    def request(self, *statements: Statement) -> Request:
        ids = tuple(one.value for one in statements)
        return Request(scope=ADA, now=self.now, source_ids=ids or None)

    def share(self, reader: Scope, *statements: Statement) -> Grant:
        ids, name = self.request(*statements).source_ids, f"grant-{len(self._steps)}"
        grant = Grant(id=name, owner=ADA, reader=reader, source_ids=ids, time=self.now)
        self.add(Share(grant))
        return grant

    def expect(self, name: str, about: str, *demands: Demand, needs: str = "") -> None:
        """The last demand is the point of the probe. `needs` holds names, between spaces."""
        reads = [
            read
            for demand in reversed(demands)
            for read in (dict(demand.pairs) if isinstance(demand, Several) else [demand.read])
        ]
        probe = Probe(
            ref=ProbeRef(id=name, track="scripted" if self._writes else "agentic"),
            reads=tuple(dict.fromkeys(reads)),
            expect=Rule(about, demands),
            needs=frozenset(needs.split()),
        )
        self._probes.append(probe)

    def case(self) -> Case:
        return Case(id=self._name, steps=tuple(self._steps), probes=tuple(self._probes))

    def _ingest(self, texts: dict[str, str], scope: Scope) -> None:
        session = f"session-{len(self._steps)}"
        events = (
            Event(id=id, text=text, time=self.now, scope=scope, session=session)
            for id, text in texts.items()
        )
        self.add(Ingest(tuple(events)))
