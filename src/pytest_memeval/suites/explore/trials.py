"""Playing a timeline on an empty memory, and judging every reply."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pytest_memeval.cases.case import Ask, Case, Export, Step
from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.errors import EngineError
from pytest_memeval.play.stage import Stage
from pytest_memeval.scoring.reading.statements import Told
from pytest_memeval.suites.explore.invariants import INVARIANTS, Seen
from pytest_memeval.suites.explore.model import Model
from pytest_memeval.suites.explore.scenario import rules_on
from pytest_memeval.suites.explore.suspect import RAISED, UNCLEAR, Suspect
from pytest_memeval.suites.explore.timeline import Crowd, Timeline, all_told, steps_in

# Causes that wording can excuse, as in "X was my dentist until May".
_WORDED = ("stale_value", "expired_value")


@dataclass(frozen=True, kw_only=True)
class Violation:
    suspect: Suspect
    reply: Reply | None = None
    # What the engine raised.
    error: str | None = None


@dataclass(kw_only=True)
class Trial:
    recording: Recording
    violations: list[Violation] = field(default_factory=list)
    # Whether any reply gave any value.
    gave_values: bool = False
    # The place of the piece at which the engine raised, hung or broke the contract.
    broke_at: int | None = None


def try_out(stage: Stage, timeline: Timeline, *, only_last: bool = False) -> Trial:
    """With `only_last`, earlier reads are played but not judged."""
    player, places = stage.player, list(_places(timeline))
    player.start_over()
    case = Case(id=stage.job.case.id, steps=tuple(steps_in(timeline)), probes=())
    played, is_inside = 0, False
    with suppress(EngineError), stage.session():
        is_inside = True
        for step in stage.watch(case).steps:
            player.play(step)
            played += 1
    trial = Trial(recording=replace(player.recording))
    if trial.recording.error and is_inside and played < len(places):
        trial.broke_at = places[played]
    _judge(timeline[: trial.broke_at], trial, len(timeline) - 1 if only_last else 0)
    if trial.broke_at is not None:
        suspect = Suspect(timeline[: trial.broke_at + 1], RAISED)
        trial.violations.append(Violation(suspect=suspect, error=trial.recording.error))
    return trial


def _places(timeline: Timeline) -> Iterator[int]:
    for place, piece in enumerate(timeline):
        yield from [place] * (len(piece.steps) if isinstance(piece, Crowd) else 1)


def _judge(timeline: Timeline, trial: Trial, start: int) -> None:
    recording = trial.recording
    model = Model(recording.refusals)
    told = Told(lambda: (one.text for one in all_told(timeline)))
    for place, piece in enumerate(timeline):
        steps: tuple[Step, ...] = piece.steps if isinstance(piece, Crowd) else (piece,)
        for step in steps:
            model.take(step)
        if place < start or not isinstance(piece, Ask | Export):
            continue
        reply = recording.replies.get(piece.id)
        if reply is None or reply.unsupported:
            continue
        seen = Seen(model, piece, reply, told, recording.capabilities, recording.uncut)
        trial.gave_values |= bool(seen.giving)
        for cause, value in (breach for check in INVARIANTS for breach in check(seen)):
            suspect = Suspect(timeline[: place + 1], cause, value)
            if cause in _WORDED and any(item.text not in told.texts for item in reply.evidence):
                outcome = rules_on(suspect, recording)
                if outcome == "passed":
                    continue
                suspect = replace(suspect, cause=UNCLEAR) if outcome == "undecided" else suspect
            trial.violations.append(Violation(suspect=suspect, reply=reply))
