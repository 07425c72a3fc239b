"""From a violation to the shortest, plainest timeline that still shows it.

Each candidate is judged afresh, since what a memory owes depends on the steps that are left.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_memeval.cases.case import Ask, Consolidate, Export, Restart
from pytest_memeval.play.calls import kind_raised
from pytest_memeval.play.stage import Stage
from pytest_memeval.reductions import reductions
from pytest_memeval.suites.explore.model import Standing
from pytest_memeval.suites.explore.simplifying import COSMETIC, STRUCTURAL
from pytest_memeval.suites.explore.suspect import RAISED, Suspect
from pytest_memeval.suites.explore.timeline import (
    Crowd,
    Piece,
    is_sound,
    mended,
    times_in,
    with_told,
)
from pytest_memeval.suites.explore.trials import Violation, try_out

# How often the shortest timeline must show the fault again.
_CONFIRMATIONS = 2


class _OutOfReplays(Exception):
    pass


class Shrinker:
    def __init__(self, stage: Stage, violation: Violation) -> None:
        self._stage = stage
        self._first = self.best = violation
        self._tried = {_identity(violation.suspect)}
        self._replays = stage.settings.shrink_replays - _CONFIRMATIONS

    def shrink(self) -> bool:
        """Gives whether `best` shows the fault each time that it is played."""
        with suppress(_OutOfReplays):
            # Most faults need little, and nothing odd. A good guess saves dozens of replays.
            suspect = self.best.suspect
            if not (any(map(self._accepts, _guesses(suspect))) or self._shown(suspect)):
                return False
            self._drop_steps()
            while self._simplify():
                self._drop_steps()
        return all(self._shown(self.best.suspect) for _ in range(_CONFIRMATIONS))

    def _drop_steps(self) -> None:
        whole = self.best.suspect

        def holds(kept: Sequence[Piece]) -> bool:
            timeline = mended([*kept, whole.timeline[-1]], whole.timeline)
            return self._accepts(replace(whole, timeline=timeline))

        for _ in reductions(whole.timeline[:-1], holds):
            pass

    def _simplify(self) -> bool:
        before = self.best
        self._accepts(_plainest(before.suspect))
        for simplify in (*STRUCTURAL, *COSMETIC):
            while any(map(self._accepts, simplify(self.best.suspect))):
                pass
        return self.best is not before

    def _accepts(self, candidate: Suspect) -> bool:
        identity = _identity(candidate)
        if identity in self._tried or not _could_show(candidate, self._first.suspect):
            return False
        self._tried.add(identity)
        if self._replays <= 0:
            raise _OutOfReplays
        self._replays -= 1
        shown = self._shown(candidate)
        self.best = shown or self.best
        return shown is not None

    def _shown(self, suspect: Suspect) -> Violation | None:
        for found in try_out(self._stage, suspect.timeline, only_last=True).violations:
            is_alike = kind_raised(found.error) == kind_raised(self._first.error)
            if is_alike and (found.suspect.cause, found.suspect.value) == (
                suspect.cause,
                suspect.value,
            ):
                return found
        return None


def focused(suspect: Suspect, *, wide: bool) -> Suspect:
    """Only what bears on the value at fault: its chains, and if `wide`, its keys and upkeep."""
    model = suspect.model
    own = model.everywhere(suspect.value or "")
    if not own:
        return suspect
    keys = {one.key for one in own}
    near = {other for one in own for other in (one, *one.ancestors(), *one.descendants())}
    near.update(one for one in model.tellings.values() if wide and one.key in keys)
    ids = {one.told.id for one in near}
    pieces: list[Piece] = []
    for piece in suspect.timeline[:-1]:
        if isinstance(piece, Restart | Consolidate | Crowd) and wide:
            pieces += [piece] if pieces or isinstance(piece, Crowd) else []
        elif not isinstance(piece, Ask | Export | Restart | Consolidate):
            pieces += with_told([piece], lambda told: told if told.id in ids else None)
    return replace(suspect, timeline=mended([*pieces, suspect.timeline[-1]], suspect.timeline))


def _guesses(suspect: Suspect) -> Iterator[Suspect]:
    narrow, wide = focused(suspect, wide=False), focused(suspect, wide=True)
    yield from map(_plainest, (narrow, wide))
    yield from (narrow, wide)
    changes = [piece for piece in suspect.timeline[:-1] if not isinstance(piece, Ask | Export)]
    yield replace(suspect, timeline=(*changes, suspect.timeline[-1]))


def _identity(suspect: Suspect) -> object:
    # Times that differ only in their offsets are equal.
    return suspect.timeline, tuple(time.utcoffset() for time in times_in(suspect.timeline))


def _plainest(suspect: Suspect) -> Suspect:
    for simplify in COSMETIC:
        others = (one for one in simplify(suspect) if _identity(one) != _identity(suspect))
        candidates = (one for one in others if _could_show(one, suspect))
        suspect = next(candidates, suspect)
    return suspect


def _could_show(candidate: Suspect, original: Suspect) -> bool:
    """Whether the model leaves room for the fault. This costs no replay."""
    if not (candidate.timeline and is_sound(candidate.timeline)):
        return False
    if candidate.cause in ("missing", "wrong_source"):
        return candidate.value in candidate.required
    if candidate.cause == "duplicated":
        return candidate.standing in (Standing.REQUIRED, Standing.OPTIONAL)
    if candidate.is_within_one_user and not original.is_within_one_user:
        return False
    return candidate.cause == RAISED or candidate.standing == original.standing
