"""The public face of the `memeval` fixture. Importing it loads nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from pytest_memeval.contract import Event, Evidence, Fact, Grant, Kind, Role, Source
from pytest_memeval.errors import InputError

if TYPE_CHECKING:
    from pytest_memeval.api.memory.session import Session

__tracebackhide__ = True

# Text is read as in a scenario file. A time without a zone is UTC.
When = date | str
HowLong = timedelta | str
Values = str | Iterable[str]
Told = Event | Fact


class Memory:
    """A fresh memory of the engine under test, with a simulated clock.

    Each step takes a minute, unless `at` or `advance` has set its time.
    """

    def __init__(self, session: Session, scope: Mapping[str, str]) -> None:
        self._session = session
        self._scope = scope

    def __repr__(self) -> str:
        return f"<Memory of {self._session.engine}>"

    @property
    def now(self) -> datetime:
        """The simulated time."""
        return self._session.now

    def scope(
        self, *, user: str | None = None, workspace: str | None = None, project: str | None = None
    ) -> Memory:
        """The same engine and clock, as another user, workspace or project sees them."""
        given = {"user": user, "workspace": workspace, "project": project}
        changed = {key: value for key, value in given.items() if value is not None}
        return Memory(self._session, {**self._scope, **changed})

    def tell(
        self,
        text: str,
        *,
        at: When | None = None,
        role: Role = "user",
        speaker: str | None = None,
        source: Source = "chat",
    ) -> Event:
        """Send a raw event. The engine decides what to keep of it."""
        event = self._session.tell(
            "say", text, at=at, role=role, speaker=speaker, source=source, **self._scope
        )
        assert isinstance(event, Event)
        return event

    def write(
        self,
        text: str,
        *,
        at: When | None = None,
        key: str | None = None,
        value: str | None = None,
        kind: Kind = "fact",
        supersedes: Fact | None = None,
        expires: When | HowLong | None = None,
    ) -> Fact:
        """Store exactly this fact."""
        old = None if supersedes is None else self._session.ids([supersedes], "write")[0]
        keys = {"key": key, "value": value, "kind": kind, "supersedes": old}
        fact = self._session.tell("write", text, at=at, expires=expires, **keys, **self._scope)
        assert isinstance(fact, Fact)
        return fact

    def noise(self, count: int) -> None:
        """Send this many unrelated messages."""
        self._session.change("noise", count, **self._scope)

    def advance(self, by: HowLong) -> None:
        """Move the clock on, such as by "3 days"."""
        self._session.advance(by)

    def consolidate(self) -> None:
        """Run the engine's maintenance, if it has any."""
        self._session.change("consolidate", 1, **self._scope)

    def forget(self, *told: Told) -> None:
        """Erase what came from these events or facts; given none, all of this scope."""
        self._session.change("forget", self._session.ids(told, "forget") or "all", **self._scope)

    def share(self, reader: Memory, *told: Told) -> Grant:
        """Let `reader` read these events or facts; given none, all of this scope from now on."""
        if not isinstance(reader, Memory):
            raise InputError('share(): give the reader first, such as memeval.scope(user="ben").')
        ids = self._session.ids(told, "share") or "all"
        return self._session.share(ids, reader=reader._scope, **self._scope)

    def revoke(self, grant: Grant) -> None:
        """End a grant that `share` returned."""
        self._session.revoke(grant)

    def restart(self) -> None:
        """Close the engine and open it again."""
        self._session.change("restart", True)

    def ask(
        self,
        text: str,
        *,
        at: When | None = None,
        as_of: When | None = None,
        top_k: int | None = None,
        budget: int | None = None,
    ) -> Reply:
        """Ask a question, about the past time `as_of` if that is given."""
        keys = {"at": at, "as_of": as_of, "top_k": top_k, "budget": budget}
        return Reply(self._session, self._session.read("ask", text, **keys, **self._scope))

    def export(self) -> Reply:
        """Read all that this scope holds."""
        return Reply(self._session, self._session.read("export", True, **self._scope))


class Reply:
    """What came back from `Memory.ask` or `Memory.export`."""

    def __init__(self, session: Session, read: str) -> None:
        self._session = session
        self._read = read

    def __repr__(self) -> str:
        return f"<Reply to {self._read}>"

    def __bool__(self) -> bool:
        # `assert memeval.ask(...)` would pass whatever came back.
        raise TypeError("A Reply is neither true nor false. Use .expect(...) or .evidence.")

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """Best first, cut to top-k and the budget. Source ids are those of what was told."""
        return self._session.evidence(self._read)

    def expect(
        self,
        present: Values = (),
        *,
        absent: Values = (),
        stale: Values = (),
        ahead_of: Values = (),
        first: bool = False,
        abstain: bool = False,
        rests_on: Told | Iterable[Told] = (),
    ) -> None:
        """Raise AssertionError, with a diagnosis, unless all of this holds.

        Values match as whole words, in any letter case.

        Args:
            present: Values that must come back.
            absent: Values that must not come back, however marked.
            stale: Old values that must not be served as current.
            ahead_of: Old values that must rank below a present one.
            first: The first item must hold a present value.
            abstain: Nothing may come back.
            rests_on: What shrinking must keep, although it holds none of the values.
        """
        values = {"present": present, "absent": absent, "stale": stale, "ahead_of": ahead_of}
        ids = self._session.ids([rests_on] if isinstance(rests_on, Told) else rests_on, "expect")
        self._session.expect(self._read, **values, first=first, abstain=abstain, rests_on=ids)
