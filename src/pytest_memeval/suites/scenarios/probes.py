"""Making a probe from checks: what it rests on, what it needs, and how it is tagged."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from datetime import timedelta
from typing import Any

from pytest_memeval.cases.case import (
    Ask,
    Consolidate,
    Export,
    Forget,
    Probe,
    ProbeRef,
    Restart,
    Revoke,
    Share,
    Step,
    Together,
)
from pytest_memeval.contract import Event, Fact, Scope
from pytest_memeval.scoring.words import Texts, holds_any
from pytest_memeval.suites.scenarios.checks import Check, Checks
from pytest_memeval.suites.scenarios.script import full_text, told_in

_HORIZONS = {
    "minutes": timedelta(hours=6),
    "days": timedelta(days=30),
    "months": timedelta(days=365),
}
_OPERATIONS = {
    Revoke: "revoke",
    Share: "share",
    Restart: "restart",
    Forget: "forget",
    Consolidate: "consolidate",
}


def make_probe(id: str, steps: Sequence[Step], checks: Sequence[Check], **more: Any) -> Probe:
    """For one probe. For several on the same steps, keep an Outline."""
    return Outline(steps).probe(id, checks, **more)


class Outline:
    """Steps, indexed so that a probe costs the same however many there are."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._reads = {s.id: (n, s) for n, s in enumerate(steps) if isinstance(s, Ask | Export)}
        self._told = [(n, one) for n, step in enumerate(steps) for one in told_in(step)]
        self._texts = Texts(full_text(one) for _, one in self._told)
        self._places: dict[str, list[int]] = defaultdict(list)
        # Each -> the number of the first step that has it.
        self._kinds: dict[type, int] = {}
        self._scopes: dict[Scope, int] = {}
        # Every step is played, and only an adapter with the feature may be sent a project.
        self._has_projects = any(scope.project for step in steps for scope in scopes_of(step))
        for place, (_, one) in enumerate(self._told):
            self._places[one.id].append(place)
        for number, step in enumerate(steps):
            told = told_in(step)
            for kind in (type(step), *map(type, told)):
                self._kinds.setdefault(kind, number)
            for scope in () if isinstance(step, Ask | Export) else scopes_of(step):
                # A probe needs to know only whether there are several.
                if len(self._scopes) < 2:
                    self._scopes.setdefault(scope, number)

    def probe(
        self,
        id: str,
        checks: Sequence[Check],
        *,
        about: str = "",
        axis: str | None = None,
        track: str | None = None,
        needs: Iterable[str] = (),
        rests_on: Iterable[str] = (),
    ) -> Probe:
        """`needs` and `rests_on` add to what the steps imply."""
        # The probe's question is an ask if it has one, since an export is optional.
        ordered = sorted(
            checks, key=lambda c: (isinstance(self._reads[c.read][1], Export), c.premise)
        )
        reads = [self._reads[check.read][1] for check in ordered]
        last = max(self._reads[check.read][0] for check in checks)
        places = {n for c in checks for value in c.values for n in self._texts.holding(value)}
        places.update(place for name in rests_on for place in self._places.get(name, ()))
        basis = [
            one for number, one in map(self._told.__getitem__, sorted(places)) if number <= last
        ]
        kinds = {kind for kind, number in self._kinds.items() if number <= last}
        scopes = {scope for scope, number in self._scopes.items() if number <= last}
        implied = _needs(kinds, scopes, reads, ordered, basis, axis)
        return Probe(
            ref=ProbeRef(
                id=id, axis=axis, track=track, tags=_tags(kinds, reads[0], ordered, basis)
            ),
            reads=tuple(dict.fromkeys(read.id for read in reads)),
            expect=Checks(
                each=tuple(ordered), about=about, rests_on=tuple(dict.fromkeys(t.id for t in basis))
            ),
            needs=frozenset([*implied, *needs, *["projects"] * self._has_projects]),
        )


def scope_of(read: Ask | Export) -> Scope:
    return read.query.scope if isinstance(read, Ask) else read.request.scope


def scopes_of(step: Step) -> list[Scope]:
    match step:
        case Ask() | Export():
            return [scope_of(step)]
        case Forget() | Consolidate():
            return [step.request.scope]
        case Share() | Revoke():
            return [step.grant.owner, step.grant.reader]
    return [told.scope for told in told_in(step)]


def _needs(
    kinds: Set[type],
    scopes: Set[Scope],
    reads: Sequence[Ask | Export],
    checks: Sequence[Check],
    basis: Sequence[Event | Fact],
    axis: str | None,
) -> list[str]:
    unwanted = [value for check in checks for value in (*check.stale, *check.absent)]
    expiring = [one for one in basis if isinstance(one, Fact) and one.expires]
    implied = {
        "write": Fact in kinds,
        "forget": Forget in kinds,
        "share": Share in kinds,
        "revoke": Revoke in kinds,
        "restart": Restart in kinds,
        "consolidate": Consolidate in kinds and axis == "consolidation",
        "export": isinstance(reads[0], Export),
        "scopes": len({*scopes, *map(scope_of, reads)}) > 1,
        "as_of": any(isinstance(read, Ask) and read.query.as_of for read in reads),
        "expiry": any(holds_any(full_text(fact), unwanted) for fact in expiring),
        "source_ids": any(c.cites or c.replaces or c.dated == "always" for c in checks),
        "conflicts": any(check.conflict is not None for check in checks),
    }
    return [name for name, needed in implied.items() if needed]


def _tags(
    kinds: Set[type],
    question: Ask | Export,
    checks: Sequence[Check],
    basis: Sequence[Event | Fact],
) -> dict[str, str]:
    now = question.query.now if isinstance(question, Ask) else question.request.now
    age = now - min((told.time for told in basis), default=now)
    surfaces = {"raw_event" if isinstance(told, Event) else "structured_write" for told in basis}
    sources = {told.source if isinstance(told, Event) else "fact" for told in basis}
    mode = "export" if isinstance(question, Export) else "as_of" if question.query.as_of else "now"
    return {
        "write_surface": _only(surfaces),
        "time_horizon": next((name for name, most in _HORIZONS.items() if age < most), "years"),
        "query_mode": mode,
        "evidence_type": "none" if checks[0].abstain else _only(sources),
        "operation": _operation(kinds, checks, basis),
    }


def _only(names: set[str]) -> str:
    return "mixed" if len(names) > 1 else next(iter(names), "none")


def _operation(kinds: Set[type], checks: Sequence[Check], basis: Sequence[Event | Fact]) -> str:
    if found := [name for kind, name in _OPERATIONS.items() if kind in kinds]:
        return found[0]
    if Together in kinds:
        return "overlap"
    if any(c.replaces or c.ahead_of or (c.stale and c.present) for c in checks):
        return "update"
    expiring = any(isinstance(told, Fact) and told.expires for told in basis)
    return "expire" if expiring or any(check.stale for check in checks) else "store"
