"""A case as pieces that can be left out one by one, and those that must stay."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pytest_memeval.cases.case import (
    Ask,
    Case,
    Consolidate,
    Export,
    Forget,
    Ingest,
    Probe,
    Revoke,
    Share,
    Step,
    Together,
    Write,
)
from pytest_memeval.cases.grants import covers
from pytest_memeval.contract import Event, Fact, Grant
from pytest_memeval.suites.scenarios.checks import Check, Checks
from pytest_memeval.suites.scenarios.padding import with_exports
from pytest_memeval.suites.scenarios.probes import make_probe, scope_of
from pytest_memeval.suites.scenarios.scoring.history import erases
from pytest_memeval.suites.scenarios.scoring.scores import ScenarioScorer
from pytest_memeval.suites.scenarios.script import Beat, NewCall, steps_of, told_in
from pytest_memeval.suites.scenarios.writer import beyond_implied

# An engine may leave these to its maintenance, so a case without it would demand more.
_CURED_BY_MAINTENANCE = (
    "stale_value",
    "expired_value",
    "not_erased",
    "unwanted",
    "duplicated",
    "missing_link",
)


@dataclass(frozen=True, slots=True)
class Piece:
    """One statement, or one other step. It is a step of a scenario file."""

    content: Event | Fact | Step
    # The place of the step that it came in, and whether that step's calls overlap.
    step: int
    overlaps: bool = False


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Some of a case's pieces, with the checks of one probe."""

    id: str
    pieces: Sequence[Piece]
    original: Probe
    checks: Sequence[Check]
    # What the probe needs and rests on, beyond what its steps imply.
    needs: Sequence[str]
    rests_on: Sequence[str]
    # Whether exports are added for diagnosis. Those are not pieces.
    diagnose: bool

    def steps(self) -> list[Step]:
        return [_step(list(pieces)) for _, pieces in groupby(self.pieces, lambda p: p.step)]

    def probe(self) -> Probe:
        assert isinstance(self.original.expect, Checks)
        return make_probe(
            self.original.ref.id,
            self.steps(),
            self.checks,
            about=self.original.expect.about,
            axis=self.original.ref.axis,
            track=self.original.ref.track,
            needs=self.needs,
            rests_on=self.rests_on,
        )

    def case(self) -> Case:
        steps = _with_exports(self.steps()) if self.diagnose else self.steps()
        return Case(id=self.id, steps=tuple(steps), probes=(self.probe(),), scorer=ScenarioScorer())

    def only(self, pieces: Iterable[Piece]) -> "Draft":
        """With these pieces alone, less whatever refers to a statement that is gone."""
        return replace(self, pieces=list(_consistent(pieces)))

    def essential(self, cause: str | None) -> list[bool]:
        """For each piece, whether the expectation would be unfair without it."""
        expect = self.probe().expect
        assert isinstance(expect, Checks)
        contents = [piece.content for piece in self.pieces]
        reads = {check.read for check in self.checks}
        judged = {
            n: c for n, c in enumerate(contents) if isinstance(c, Ask | Export) and c.id in reads
        }
        before = contents[: max(judged)]
        ids = _with_linked_facts(expect.rests_on, before)
        basis = {n: c for n, c in enumerate(before) if isinstance(c, Event | Fact) and c.id in ids}
        forgets = {
            n
            for n, step in enumerate(before)
            if isinstance(step, Forget) and any(erases(step, told) for told in basis.values())
        }
        readers = set(map(scope_of, judged.values()))
        grants = {
            n
            for n, step in enumerate(before)
            if isinstance(step, Share | Revoke)
            and step.grant.reader in readers
            and any(covers(step.grant, told) for told in basis.values())
        }
        kept = {*judged, *basis, *forgets, *grants}
        if cause in _CURED_BY_MAINTENANCE or self.original.ref.axis == "consolidation":
            kept.update(_last_consolidation(before[:n], read) for n, read in judged.items())
        return [n in kept for n in range(len(contents))]


def draft_of(case: Case, probe: Probe) -> Draft:
    """All of `case`, for `probe`."""
    assert isinstance(probe.expect, Checks)
    steps = list(case.steps)
    bare = [step for step in steps if not is_for_diagnosis(step, probe)]
    diagnose = len(bare) < len(steps) or len(_with_exports(steps)) == len(steps)
    needs, rests_on = beyond_implied(steps, probe)
    return Draft(
        id=case.id,
        pieces=[
            Piece(content, place, isinstance(step, Together))
            for place, step in enumerate(bare)
            for content in told_in(step) or [step]
        ],
        original=probe,
        checks=probe.expect.each,
        needs=needs,
        rests_on=rests_on,
        diagnose=diagnose,
    )


def is_for_diagnosis(step: Step, probe: Probe) -> bool:
    """Whether `step` is an export that no one wrote."""
    return isinstance(step, Export) and step.id.endswith(" export") and step.id not in probe.reads


def _with_exports(steps: Iterable[Step]) -> list[Step]:
    beats: list[Beat] = []
    for step in steps:
        beats += [NewCall(), *step.events] if isinstance(step, Ingest) else [step]
    return steps_of(with_exports(beats))


def _step(pieces: Sequence[Piece]) -> Step:
    first = pieces[0].content
    if not isinstance(first, Event | Fact):
        return first
    told = [piece.content for piece in pieces if isinstance(piece.content, Event | Fact)]
    if pieces[0].overlaps and len(told) > 1:
        return Together(tuple(Write(t) if isinstance(t, Fact) else Ingest((t,)) for t in told))
    events = tuple(one for one in told if isinstance(one, Event))
    return Write(first) if isinstance(first, Fact) else Ingest(events)


def _consistent(pieces: Iterable[Piece]) -> Iterator[Piece]:
    told: set[str] = set()
    granted: dict[str, Grant] = {}
    for piece in pieces:
        content = piece.content
        if isinstance(content, Fact) and content.supersedes and content.supersedes not in told:
            continue
        if isinstance(content, Event | Fact):
            told.add(content.id)
        elif isinstance(content, Forget) and content.request.source_ids is not None:
            ids = tuple(id for id in content.request.source_ids if id in told)
            if not ids:
                continue
            piece = replace(piece, content=Forget(replace(content.request, source_ids=ids)))
        elif isinstance(content, Share):
            grant = content.grant
            if grant.source_ids is not None:
                grant = replace(grant, source_ids=tuple(i for i in grant.source_ids if i in told))
            if grant.source_ids == ():
                continue
            piece = replace(piece, content=Share(granted.setdefault(grant.id, grant)))
        elif isinstance(content, Revoke):
            if content.grant.id not in granted:
                continue
            grant = replace(granted[content.grant.id], time=content.grant.time)
            piece = replace(piece, content=Revoke(grant))
        yield piece


def _with_linked_facts(start: Iterable[str], contents: Sequence[object]) -> set[str]:
    """What replaced a fact decides whether it holds, and a fact needs the one it replaced."""
    ids = set(start)
    links = [{c.id, c.supersedes} for c in contents if isinstance(c, Fact) and c.supersedes]
    while touching := [link for link in links if len(link & ids) == 1]:
        ids.update(*touching)
    return ids


def _last_consolidation(before: Sequence[object], read: Ask | Export) -> int:
    places = (
        place
        for place, step in enumerate(before)
        if isinstance(step, Consolidate) and step.request.scope == scope_of(read)
    )
    return max(places, default=-1)
