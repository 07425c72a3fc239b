"""Making a probe from checks: what it rests on, what it needs, and how it is tagged."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from pytest_memeval.cases.case import (
    Ask,
    Consolidate,
    Export,
    Forget,
    Probe,
    ProbeRef,
    Restart,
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
_OPERATIONS = {Restart: "restart", Forget: "forget", Consolidate: "consolidate"}


def make_probe(
    id: str,
    steps: Sequence[Step],
    checks: Sequence[Check],
    *,
    about: str = "",
    axis: str | None = None,
    track: str | None = None,
    needs: Iterable[str] = (),
    rests_on: Iterable[str] = (),
) -> Probe:
    """`needs` and `rests_on` add to what the steps imply."""
    places = {s.id: n for n, s in enumerate(steps) if isinstance(s, Ask | Export)}
    # The probe's question is an ask if it has one, since an export is optional.
    ordered = sorted(checks, key=lambda c: (isinstance(steps[places[c.read]], Export), c.premise))
    reads = [step for c in ordered if isinstance(step := steps[places[c.read]], Ask | Export)]
    before = steps[: max(places[check.read] for check in checks) + 1]
    told = [one for step in before for one in told_in(step)]
    texts, named = Texts(map(full_text, told)), set(rests_on)
    telling = {n for check in checks for value in check.values for n in texts.holding(value)}
    basis = [one for number, one in enumerate(told) if number in telling or one.id in named]
    implied = _needs(before, reads, ordered, basis, axis)
    return Probe(
        ref=ProbeRef(id=id, axis=axis, track=track, tags=_tags(before, reads[0], ordered, basis)),
        reads=tuple(dict.fromkeys(read.id for read in reads)),
        expect=Checks(
            each=tuple(ordered), about=about, rests_on=tuple(dict.fromkeys(t.id for t in basis))
        ),
        needs=frozenset([*implied, *needs]),
    )


def scope_of(read: Ask | Export) -> Scope:
    return read.query.scope if isinstance(read, Ask) else read.request.scope


def _needs(
    before: Sequence[Step],
    reads: Sequence[Ask | Export],
    checks: Sequence[Check],
    basis: Sequence[Event | Fact],
    axis: str | None,
) -> list[str]:
    told = [told for step in before for told in told_in(step)]
    kinds = {type(step) for step in before}
    scopes = {one.scope for one in told} | {scope_of(read) for read in reads}
    scopes |= {step.request.scope for step in before if isinstance(step, Forget | Consolidate)}
    unwanted = [value for check in checks for value in (*check.stale, *check.absent)]
    expiring = [one for one in basis if isinstance(one, Fact) and one.expires]
    implied = {
        "write": any(isinstance(one, Fact) for one in told),
        "forget": Forget in kinds,
        "restart": Restart in kinds,
        "consolidate": Consolidate in kinds and axis == "consolidation",
        "export": isinstance(reads[0], Export),
        "scopes": len(scopes) > 1,
        "as_of": any(isinstance(read, Ask) and read.query.as_of for read in reads),
        "expiry": any(holds_any(full_text(fact), unwanted) for fact in expiring),
        "source_ids": any(c.cites or c.replaces or c.dated == "always" for c in checks),
        "conflicts": any(check.conflict is not None for check in checks),
    }
    return [name for name, needed in implied.items() if needed]


def _tags(
    before: Sequence[Step],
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
        "operation": _operation(before, checks, basis),
    }


def _only(names: set[str]) -> str:
    return "mixed" if len(names) > 1 else next(iter(names), "none")


def _operation(
    before: Sequence[Step], checks: Sequence[Check], basis: Sequence[Event | Fact]
) -> str:
    kinds = {type(step) for step in before}
    if found := [name for kind, name in _OPERATIONS.items() if kind in kinds]:
        return found[0]
    if Together in kinds:
        return "overlap"
    if any(c.replaces or c.ahead_of or (c.stale and c.present) for c in checks):
        return "update"
    expiring = any(isinstance(told, Fact) and told.expires for told in basis)
    return "expire" if expiring or any(check.stale for check in checks) else "store"
