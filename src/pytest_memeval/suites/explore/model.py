"""What a memory may and must return, from what it was told. It never looks at an engine.

Where correct engines differ, a value is optional. docs/explorer.md lists those cases.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum

from pytest_memeval.cases.case import Forget, Revoke, Share, Step
from pytest_memeval.cases.grants import covers
from pytest_memeval.contract import Event, Fact, Grant, Scope
from pytest_memeval.suites.explore.timeline import Told
from pytest_memeval.suites.explore.words import subject_of, values_in
from pytest_memeval.suites.scenarios.script import told_in


class Standing(IntEnum):
    """Of a value at one read, mildest first. A value has the mildest of its tellings."""

    REQUIRED = 0
    OPTIONAL = 1
    # These two may come back as history.
    REPLACED = 2
    EXPIRED = 3
    # These may not come back at all.
    FUTURE = 4
    ERASED = 5
    REVOKED = 6
    FOREIGN = 7
    UNTOLD = 8


@dataclass(eq=False, slots=True)
class Telling:
    """One id, and what has become of it. `arrived` counts steps."""

    told: Told
    value: str
    subject: str
    arrived: int
    is_gone: bool = False
    # A memory may or may not hold it: it was refused, was sent again after it was erased, or had
    # an equal statement erased, which some engines keep as one with it.
    is_doubtful: bool = False
    target: "Telling | None" = None
    successor: "Telling | None" = None
    # Its target was not surely there when it arrived, so it may have replaced nothing.
    is_orphan: bool = False

    @property
    def expires(self) -> datetime | None:
        return self.told.expires if isinstance(self.told, Fact) else None

    @property
    def key(self) -> str:
        return self.told.key if isinstance(self.told, Fact) else self.subject

    def descendants(self) -> Iterator["Telling"]:
        one = self.successor
        while one:
            yield one
            one = one.successor

    def ancestors(self) -> Iterator["Telling"]:
        one = self.target
        while one:
            yield one
            one = one.target


@dataclass(eq=False, slots=True)
class Loan:
    """One grant, and what has become of it."""

    grant: Grant
    is_revoked: bool = False
    # It may or may not be in force: it was refused, or one of its scopes was erased whole.
    is_doubtful: bool = False

    def may_give(self, one: Telling) -> bool:
        """Some engines follow a named fact through its corrections."""
        return any(covers(self.grant, each.told) for each in (one, *one.ancestors()))


@dataclass
class Model:
    # Ids that the engine refused.
    refused: Collection[str] = ()
    tellings: dict[str, Telling] = field(default_factory=dict)
    _loans: dict[str, Loan] = field(default_factory=dict)
    # Each id that a scope has tried to forget or replace.
    _touched: set[tuple[Scope, str | None]] = field(default_factory=set)
    _steps: int = 0
    _by_value: dict[str, list[Telling]] = field(default_factory=lambda: defaultdict(list))
    _by_key: dict[tuple[Scope, str], list[Telling]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def take(self, step: Step) -> None:
        """Consolidation, restarts and reads change nothing that a memory owes."""
        self._steps += 1
        for told in told_in(step):
            self._tell(told)
        if isinstance(step, Share):
            self._loans[step.grant.id] = Loan(step.grant, is_doubtful=step.grant.id in self.refused)
        elif isinstance(step, Revoke):
            self._loans[step.grant.id].is_revoked = True
        elif isinstance(step, Forget):
            scope, ids = step.request.scope, step.request.source_ids
            self._touched.update((scope, id) for id in ids or ())
            for loan in self._loans.values() if ids is None else ():
                loan.is_doubtful |= scope in (loan.grant.owner, loan.grant.reader)
            for one in (self.tellings[id] for id in (self.tellings if ids is None else ids)):
                if one.told.scope == scope:
                    one.is_gone = True
                    for twin in self._twins(one):
                        twin.is_doubtful = True

    def visible(self, scope: Scope, value: str) -> list[Telling]:
        """The tellings of `value` that `scope` may read."""
        loans = [loan for loan in self._loans_to(scope) if not loan.is_revoked]
        return [
            one
            for one in self.everywhere(value)
            if one.told.scope == scope or any(loan.may_give(one) for loan in loans)
        ]

    def everywhere(self, value: str) -> list[Telling]:
        return self._by_value.get(value, [])

    def standing(self, scope: Scope, value: str, time: datetime) -> Standing:
        if visible := self.visible(scope, value):
            return min(self._standing_for(scope, one, time) for one in visible)
        tellings = self.everywhere(value)
        if any(loan.may_give(one) for loan in self._loans_to(scope) for one in tellings):
            return Standing.REVOKED
        return Standing.FOREIGN if tellings else Standing.UNTOLD

    def required(self, scope: Scope, subject: str | None, time: datetime) -> list[str]:
        """The values that a reply on `subject`, or an export, must hold."""
        values = (
            one.value
            for one in self.tellings.values()
            if subject in (None, one.subject)
            # An export need not list what is shared.
            and (one.told.scope == scope or (subject and self._is_owed(scope, one, time)))
            and self._standing(one, time) is Standing.REQUIRED
        )
        return list(dict.fromkeys(values))

    def _loans_to(self, reader: Scope) -> list[Loan]:
        return [loan for loan in self._loans.values() if loan.grant.reader == reader]

    def _twins(self, one: Telling) -> list[Telling]:
        """Those with its value in its scope, itself included."""
        return [twin for twin in self._by_value[one.value] if twin.told.scope == one.told.scope]

    def _is_owed(self, reader: Scope, one: Telling, time: datetime) -> bool:
        """Whether another scope's telling is surely shared. A reader may override it for itself."""
        is_granted = any(
            covers(loan.grant, one.told) and loan.grant.time < time
            for loan in self._loans_to(reader)
            if not (loan.is_revoked or loan.is_doubtful)
        )
        return is_granted and not (
            (reader, one.told.id) in self._touched or self._by_key.get((reader, one.key))
        )

    def _standing_for(self, scope: Scope, one: Telling, time: datetime) -> Standing:
        is_sure = one.told.scope == scope or self._is_owed(scope, one, time)
        return max(self._standing(one, time), Standing.REQUIRED if is_sure else Standing.OPTIONAL)

    def _tell(self, told: Told) -> None:
        if known := self.tellings.get(told.id):
            # Sent again after it was erased, a correction may replace anew.
            known.arrived = self._steps if known.is_gone else known.arrived
            known.is_gone = False
            return
        [value] = values_in(told.text)
        one = self.tellings[told.id] = Telling(told, value, subject_of(told.text), self._steps)
        one.is_doubtful = told.id in self.refused
        self._by_value[value].append(one)
        self._by_key[told.scope, one.key].append(one)
        target = self.tellings.get(told.supersedes or "") if isinstance(told, Fact) else None
        self._touched.add((told.scope, target.told.id if target else None))
        if target and target.told.scope == told.scope:
            one.target, target.successor = target, one
            one.is_orphan = target.is_gone or target.is_doubtful

    def _standing(self, one: Telling, time: datetime) -> Standing:
        if one.is_gone:
            return Standing.ERASED
        if one.told.time > time:
            return Standing.FUTURE
        if one.expires and one.expires < time:
            return Standing.EXPIRED
        if one.is_doubtful:
            return Standing.OPTIONAL
        if _is_replaced(one, time):
            return Standing.REPLACED
        is_open = time in (one.told.time, one.expires) or not _must_be_kept(one.told)
        if is_open or self._has_rival(one, time) or self._has_replaced_twin(one):
            return Standing.OPTIONAL
        return Standing.REQUIRED

    def _has_rival(self, one: Telling, time: datetime) -> bool:
        """Some engines let the latest word on a key win, and keep to that once it is erased."""
        if one.successor and one.successor.told.time <= time:
            return True
        rivals = [
            other
            for other in self._by_key[one.told.scope, one.key]
            if other is not one
            and (
                one.told.time <= other.told.time <= time
                # Which of two remarks is the newer news takes understanding.
                or (isinstance(one.told, Event) and other.arrived > one.arrived)
            )
            and not (other.value == one.value and _is_plain(other))
        ]
        return bool(rivals) and not set(rivals) <= set(one.ancestors())

    def _has_replaced_twin(self, one: Telling) -> bool:
        """Equal statements that are kept as one are replaced as one."""
        twins = (twin for twin in self._twins(one) if twin is not one)
        return any(twin.successor and twin.successor.arrived > one.arrived for twin in twins)


def _is_replaced(one: Telling, time: datetime) -> bool:
    for later in one.descendants():
        if later.is_orphan or later.told.time >= time or (later.is_doubtful and not later.is_gone):
            return False
        if not later.is_gone and (later.expires is None or later.expires > time):
            return True
    return False


def _is_plain(one: Telling) -> bool:
    """Whether it says no more than that its value holds."""
    return not (one.expires or one.is_doubtful) and _must_be_kept(one.told)


def _must_be_kept(told: Told) -> bool:
    return isinstance(told, Fact) or (told.role, told.source, told.speaker) == (
        "user",
        "chat",
        None,
    )
