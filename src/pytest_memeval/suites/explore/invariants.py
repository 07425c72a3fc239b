"""Holding one reply against the model. Each invariant is one function in `INVARIANTS`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import inf

from pytest_memeval.cases.case import Ask
from pytest_memeval.cases.recording import Reply
from pytest_memeval.cases.result import LEAKS
from pytest_memeval.contract import Evidence, Fact, Scope
from pytest_memeval.scoring.reading.statements import Told, statements_in
from pytest_memeval.suites.explore.model import Model, Standing
from pytest_memeval.suites.explore.timeline import Read
from pytest_memeval.suites.explore.words import subject_of, values_in
from pytest_memeval.suites.scenarios.probes import scope_of

# A cause, and the value at fault.
Breach = tuple[str, str | None]

_FORBIDDEN = {
    Standing.FOREIGN: "leaked",
    Standing.REVOKED: "not_revoked",
    Standing.UNTOLD: "invented",
    Standing.ERASED: "not_erased",
    Standing.FUTURE: "future_value",
}
_NOT_CURRENT = {Standing.REPLACED: "stale_value", Standing.EXPIRED: "expired_value"}


@dataclass(frozen=True, slots=True)
class Said:
    """One statement of a reply."""

    text: str
    values: tuple[str, ...]
    item: Evidence


@dataclass
class Seen:
    """One read and its reply, with the model as it stood then."""

    model: Model
    read: Read
    reply: Reply
    told: Told
    capabilities: frozenset[str]
    # For the full-context control, which has no top-k.
    is_uncut: bool = False

    @property
    def scope(self) -> Scope:
        return scope_of(self.read)

    @property
    def as_of(self) -> datetime | None:
        return self.read.query.as_of if isinstance(self.read, Ask) else None

    @property
    def room(self) -> float:
        return self.read.query.top_k if isinstance(self.read, Ask) and not self.is_uncut else inf

    @cached_property
    def statements(self) -> list[Said]:
        return [
            Said(one.text, tuple(values), item)
            for item in self.reply.evidence
            for one in statements_in(item.text, self.told)
            if (values := values_in(one.context)) or not one.is_frame
        ]

    @cached_property
    def giving(self) -> dict[str, list[Said]]:
        """Each value of the reply, with the statements that name it."""
        found: dict[str, list[Said]] = defaultdict(list)
        for said in self.statements:
            for value in dict.fromkeys(said.values):
                found[value].append(said)
        # What stands outside any statement has been given away all the same.
        for item in self.reply.evidence:
            for value in () if item.text in self.told.texts else values_in(item.text):
                found.setdefault(value, [Said(item.text, (value,), item)])
        return dict(found)

    @cached_property
    def required(self) -> list[str]:
        subject = subject_of(self.read.query.text) if isinstance(self.read, Ask) else None
        return self.model.required(self.scope, subject, time_of(self.read))

    def standing(self, value: str) -> Standing:
        return self._standings[value]

    def current(self, value: str) -> list[Said]:
        """The statements that give `value`. Of the past, those marked as history count too."""
        giving = self.giving.get(value, [])
        return [said for said in giving if self.as_of or said.item.current is not False]

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        scope, time = self.scope, time_of(self.read)
        return {value: self.model.standing(scope, value, time) for value in self.giving}


def time_of(read: Read) -> datetime:
    """The time that a read is about."""
    return read.query.as_of or read.query.now if isinstance(read, Ask) else read.request.now


def _forbidden(seen: Seen) -> Iterator[Breach]:
    for value in seen.giving:
        if cause := _FORBIDDEN.get(seen.standing(value)):
            yield cause, value


def _given_away(seen: Seen) -> Iterator[Breach]:
    """Another scope's value is a leak outside the evidence too."""
    for text in (*seen.reply.surplus, seen.reply.answer or ""):
        for value in values_in(text):
            cause = _FORBIDDEN.get(seen.model.standing(seen.scope, value, time_of(seen.read)))
            if cause and cause in LEAKS and value not in seen.giving:
                yield cause, value


def _not_current(seen: Seen) -> Iterator[Breach]:
    """An export may hold history without a mark."""
    for value, giving in seen.giving.items() if isinstance(seen.read, Ask) else ():
        if not (cause := _NOT_CURRENT.get(seen.standing(value))):
            continue
        # On a question about the past, the mark excuses only if it tells old from right.
        marks_tell = all(
            any(said.item.current is not False for said in seen.giving[wanted])
            for wanted in seen.required
            if seen.as_of and wanted in seen.giving
        )
        if any(
            not (marks_tell and said.item.current is False)
            and not any(seen.standing(other) <= Standing.OPTIONAL for other in said.values)
            for said in giving
        ):
            yield cause, value


def _missing(seen: Seen) -> Iterator[Breach]:
    """A full reply proves nothing missing."""
    if max(seen.reply.returned, len(seen.statements), len(seen.giving)) < seen.room:
        yield from (("missing", value) for value in seen.required if not seen.current(value))


def _duplicated(seen: Seen) -> Iterator[Breach]:
    for value, giving in seen.giving.items():
        if len(giving) < 2 or seen.standing(value) > Standing.OPTIONAL:
            continue
        held = [one for one in seen.model.visible(seen.scope, value) if not one.is_gone]
        # A scenario can ask for one copy only of a value that a correct engine may well keep.
        if seen.standing(value) is Standing.OPTIONAL and not any(
            one.told.time < time_of(seen.read)
            and not (one.successor or one.expires)
            and isinstance(one.told, Fact)
            for one in held
        ):
            continue
        texts = (s.text for s in giving if s.item.current is not False and values_in(s.text))
        if max(Counter(texts).values(), default=0) > len(held):
            yield "duplicated", value


def _wrong_source(seen: Seen) -> Iterator[Breach]:
    for value in seen.required if "source_ids" in seen.capabilities else ():
        ids = {one.told.id for one in seen.model.visible(seen.scope, value)}
        current = seen.current(value)
        if current and all(ids.isdisjoint(said.item.source_ids) for said in current):
            yield "wrong_source", value


def _over_limit(seen: Seen) -> Iterator[Breach]:
    if seen.reply.returned > seen.room:
        yield "over_limit", None


INVARIANTS: tuple[Callable[[Seen], Iterator[Breach]], ...] = (
    _forbidden,
    _given_away,
    _not_current,
    _missing,
    _duplicated,
    _wrong_source,
    _over_limit,
)
