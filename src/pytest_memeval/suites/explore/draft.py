"""A timeline while it is being drawn, with the traits that any statement or question may have."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from itertools import count
from random import Random
from typing import TypeVar

from pytest_memeval.cases.case import Ask, Export, Ingest, Write
from pytest_memeval.contract import Event, Fact, Grant, Kind, Query, Request, Scope
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.timeline import ROOMY, Piece, Told

T = TypeVar("T")

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)

# Name -> the capability that it needs, if any. Each can be switched off.
TRAITS: dict[str, str | None] = {
    "expiry": "expiry",
    "core": "write",
    "rival": None,
    "same_time": None,
    "offsets": None,
    "scopes": "scopes",
    "foreign_id": "scopes",
    "odd_names": None,
    "small_top_k": None,
    "earlier_read": None,
    "batch": None,
    "session": None,
    "voices": None,
    **dict.fromkeys(words.ODD_TEXTS),
}

_TICKS = (3 * SECOND, 60 * SECOND, HOUR, 7 * HOUR, DAY, 3 * DAY)
_LIVES = (HOUR, DAY, 5 * DAY, 30 * DAY, 400 * DAY)
_ZONES = [timezone(hours * HOUR) for hours in (-11, -5, 0, 5.5, 9, 13)]
_VOICES = (
    {"role": "assistant"},
    {"role": "tool"},
    {"role": "external", "source": "email"},
    {"source": "document"},
    {"source": "summary"},
    {"speaker": "Pia"},
)


@dataclass(kw_only=True)
class Draft:
    random: Random
    is_chat: bool
    # The operations and traits that this timeline may use.
    enabled: frozenset[str]
    scopes: Sequence[Scope]
    subjects: Sequence[str]
    clock: datetime
    # Whether keys and values are long, and nearly equal.
    has_long_names: bool = False
    pieces: list[Piece] = field(default_factory=list)
    # What later operations may aim at, oldest first. A crowd is left out.
    told: list[Told] = field(default_factory=list)
    # Revoked ones too.
    grants: list[Grant] = field(default_factory=list)
    _values: set[str] = field(default_factory=set)
    _numbers: "count[int]" = field(default_factory=lambda: count(1))

    def chance(self, trait: str, odds: float) -> bool:
        return trait in self.enabled and self.random.random() < odds

    def recent(self, choices: Sequence[T]) -> T:
        """One of `choices`, most often one of the last."""
        return choices[-1 - int(self.random.expovariate(0.4)) % len(choices)]

    def tick(self) -> None:
        self.clock += self.random.choice(_TICKS)

    def zoned(self, time: datetime) -> datetime:
        return time.astimezone(self.random.choice(_ZONES)) if self.chance("offsets", 0.4) else time

    def between(self, start: datetime, end: datetime) -> datetime:
        return start + self.random.randint(0, max(0, (end - start) // SECOND)) * SECOND

    def new_id(self, kind: str) -> str:
        return f"{kind}-{next(self._numbers)}"

    def new_value(self, *, plain: bool = False) -> str:
        while (value := words.new_value(self.random)) in self._values:
            pass
        self._values.add(value)
        return words.lengthened(value) if self.has_long_names and not plain else value

    def key(self, scope: Scope, subject: str) -> str:
        """The subject's own key if it is free. Else that, as a rival, or a key beside it."""
        key = words.LONG_KEY * self.has_long_names + subject
        taken = any(isinstance(t, Fact) and (t.scope, t.key) == (scope, key) for t in self.told)
        return key if not taken or self.chance("rival", 0.5) else self.new_id(key)

    def text(self, plain: str, *, apart: bool, odds: float = 0.15) -> str:
        kinds = [kind for kind in words.ODD_TEXTS if kind in self.enabled]
        if not kinds or self.random.random() >= odds:
            return plain
        odd = self.random.choice(words.ODD_TEXTS[self.random.choice(kinds)])
        return words.dressed(plain, odd, apart=apart)

    def sentence(self, subject: str) -> str:
        return self.text(words.sentence(subject, self.new_value()), apart=self.is_chat)

    def tell(
        self, text: str, scope: Scope, time: datetime, key: str, supersedes: str | None = None
    ) -> None:
        """As a fact, or as an event that may have others with it in its call."""
        if self.is_chat:
            self._say(text, scope, time)
            return
        expires = None
        kind: Kind = "core" if self.chance("core", 0.15) else "fact"
        if kind == "fact" and self.chance("expiry", 0.3):
            expires = self.zoned(time + self.random.choice(_LIVES))
            kind = self.random.choice(["fact", "ephemeral"])
        fact = Fact(
            id=self.new_id("told"),
            key=key,
            value=words.values_in(text)[0],
            text=text,
            time=self.zoned(time),
            scope=scope,
            kind=kind,
            supersedes=supersedes,
            expires=expires,
        )
        self.told.append(fact)
        self.pieces.append(Write(fact))

    def query(self, scope: Scope, subject: str, as_of: datetime | None = None) -> Query:
        text = self.text(words.question(subject), apart=True, odds=0.08)
        return Query(
            # A question that is not valid Unicode has no way to be refused.
            text=words.question(subject) if words.oddity_of(text) == "half_emoji" else text,
            scope=scope,
            now=self.zoned(self.clock),
            as_of=as_of and self.zoned(as_of),
            top_k=self.random.randint(1, 3) if self.chance("small_top_k", 0.2) else ROOMY,
        )

    def ask(self, query: Query) -> None:
        self.pieces.append(Ask(self.new_id("read"), query))

    def export(self, scope: Scope) -> None:
        self.pieces.append(Export(self.new_id("read"), self.request(scope)))

    def request(self, scope: Scope, ids: Sequence[str] | None = None) -> Request:
        return Request(scope=scope, now=self.zoned(self.clock), source_ids=ids and tuple(ids))

    def onlooker(self, owner: Scope) -> Scope:
        """It, or a scope that it has shared with."""
        readers = [grant.reader for grant in self.grants if grant.owner == owner]
        return self.random.choice([owner, *readers]) if readers else owner

    def boundaries(self, scope: Scope, subject: str) -> list[datetime]:
        """The past times at which the answer on `subject` may have changed."""
        scopes = {scope, *(grant.owner for grant in self.grants if grant.reader == scope)}
        told = [t for t in self.told if t.scope in scopes and words.subject_of(t.text) == subject]
        ends = (t.expires for t in told if isinstance(t, Fact) and t.expires)
        return sorted({time for time in (*(t.time for t in told), *ends) if time < self.clock})

    def _say(self, text: str, scope: Scope, time: datetime) -> None:
        texts = [text]
        while len(texts) < 4 and self.chance("batch", 0.5):
            is_equal = self.chance("repeat", 0.3)
            texts.append(text if is_equal else self.sentence(self.random.choice(self.subjects)))
        sessions = [t.session for t in self.told if isinstance(t, Event) and t.scope == scope]
        goes_on = sessions and self.chance("session", 0.6)
        session = self.recent(sessions) if goes_on else self.new_id("session")
        gap = SECOND * (not self.chance("same_time", 0.3))
        events = tuple(
            Event(
                id=self.new_id("told"),
                text=one,
                time=self.zoned(time + place * gap),
                scope=scope,
                session=session,
                **(self.random.choice(_VOICES) if self.chance("voices", 0.2) else {}),  # type: ignore[arg-type]
            )
            for place, one in enumerate(texts)
        )
        self.clock = max(self.clock, events[-1].time)
        self.told += events
        self.pieces.append(Ingest(events))
