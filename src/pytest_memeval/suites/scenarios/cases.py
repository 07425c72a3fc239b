"""Making cases from a scenario."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import sha256

from pytest_memeval.cases.case import Case, Probe, Step
from pytest_memeval.cases.suite import CaseRef, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.scenarios import spec
from pytest_memeval.suites.scenarios.checks import Checks
from pytest_memeval.suites.scenarios.expectations import probes_of
from pytest_memeval.suites.scenarios.padding import filler_of, padded, with_exports
from pytest_memeval.suites.scenarios.reader import Entry, ScenarioError
from pytest_memeval.suites.scenarios.scoring.scores import ScenarioScorer
from pytest_memeval.suites.scenarios.script import Beat, Noise, steps_of, with_noise
from pytest_memeval.suites.scenarios.templates import Draw
from pytest_memeval.suites.scenarios.timeline import Timeline
from pytest_memeval.suites.scenarios.vocabulary import builtin_vocabularies

TOP_K = 5
BUDGET = 400

# Noise is written only when a case is played, so a hash cannot see it. Raise this with any
# change to how it is written.
_NOISE_VERSION = 1

# A case's steps, and the ids of its padding.
_Filled = tuple[tuple[Step, ...], frozenset[str]]


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One of a scenario's cases."""

    id: str
    track: str
    # Events of padding beyond the usual.
    extra: int = 0


def tracks_of(scenario: spec.Scenario) -> tuple[str, ...]:
    statements = [
        inner
        for step in scenario.steps
        for inner in (step.together if isinstance(step, spec.TogetherStep) else [step])
        if isinstance(inner, spec.Statement)
    ]
    only_writes = statements and all(isinstance(step, spec.WriteStep) for step in statements)
    return tuple(dict.fromkeys(scenario.tracks)) or ("scripted" if only_writes else "agentic",)


def case_ref(entry: Entry, variant: Variant, request: SuiteRequest) -> CaseRef:
    """Raises InputError for a mistake in the scenario."""
    beats, probes, _ = _outline(entry, variant, request)
    noisy = any(isinstance(beat, Noise) for beat in beats)
    seed = _seed(variant, request)
    sources = (_NOISE_VERSION, seed, variant.track, _builtin_digest(), entry.vocabularies)
    return CaseRef(
        id=variant.id,
        hash=digest([beats, *map(_judged, probes), sources if noisy else None]),
        cluster=entry.id,
        probes=tuple(probe.ref for probe in probes),
        # Drawn again when it is played: thousands of outlines would take hundreds of megabytes.
        load=partial(_case, entry, variant, request),
        large=variant.extra > 0,
    )


def _case(entry: Entry, variant: Variant, request: SuiteRequest) -> Case:
    _, probes, filled = _outline(entry, variant, request)
    try:
        steps, padding = filled()
    except ScenarioError as error:
        raise InputError(f"{entry.where('vocabularies')}: {error}") from None
    return Case(id=variant.id, steps=steps, probes=probes, scorer=ScenarioScorer(), padding=padding)


def _outline(
    entry: Entry, variant: Variant, request: SuiteRequest
) -> tuple[list[Beat], tuple[Probe, ...], Callable[[], _Filled]]:
    """The case without the text of its noise, its probes, and a way to fill that text in."""
    seed = _seed(variant, request)
    vocabularies = {**builtin_vocabularies(), **entry.vocabularies}
    draw = Draw(seed, request.split, vocabularies)
    try:
        timeline = _timeline(entry.scenario, variant.track, draw, request)
        probes = probes_of(entry.scenario, timeline, steps_of(timeline.beats))
        beats = _completed(entry.scenario, timeline, probes, variant.extra)
        if entry.vocabularies and any(isinstance(beat, Noise) for beat in beats):
            Draw(seed, request.split, vocabularies, draw.taken).fill("$noise $reply")
    except ScenarioError as error:
        raise InputError(f"{entry.where(*error.place)}: {error}") from None

    def filled() -> _Filled:
        noise = Draw(f"{seed}/noise", request.split, vocabularies, draw.taken)
        whole = list(with_noise(beats, noise, variant.track, timeline.ids))
        sought = {value for p in probes for check in _checks(p).each for value in check.present}
        return tuple(steps_of(whole)), filler_of(beats, whole, timeline.floods, sought)

    return beats, probes, filled


def _seed(variant: Variant, request: SuiteRequest) -> str:
    # Each case has a seed of its own, so that editing one scenario leaves the others alone.
    return f"{request.seed}/{request.split}/{variant.id}"


def digest(parts: Iterable[object]) -> str:
    # Unlike repr, ascii does not depend on the Unicode version of this Python.
    return sha256(ascii(list(parts)).encode()).hexdigest()[:16]


def check_unique(entries: Sequence[Entry]) -> None:
    seen: dict[str, Entry] = {}
    for entry in entries:
        if (first := seen.setdefault(entry.id, entry)) is not entry:
            raise InputError(
                f"{entry.where('id')}: the scenario id {entry.id!r} is also used at "
                f"{first.where('id')}. Give one of them another `id`."
            )


def _timeline(scenario: spec.Scenario, track: str, draw: Draw, request: SuiteRequest) -> Timeline:
    draw.declare(scenario.values or {})
    timeline = Timeline(
        track=track,
        draw=None if scenario.values is None else draw,
        top_k=scenario.top_k or request.top_k or TOP_K,
        budget=scenario.budget or request.budget or BUDGET,
    )
    for number, step in enumerate(scenario.steps):
        try:
            timeline.add(step, number)
        except (ScenarioError, ValueError) as error:
            raise ScenarioError(f"{str(error).rstrip('.')}.", "steps", number) from None
    return timeline


def _completed(
    scenario: spec.Scenario, timeline: Timeline, probes: Sequence[Probe], extra: int
) -> list[Beat]:
    beats = timeline.beats
    if scenario.near and not scenario.padding:
        raise ScenarioError("`near` goes into the padding. Set `padding: true`.", "near")
    if scenario.padding:
        asks = {r.id: r.step for r in timeline.reads if isinstance(r.step, spec.AskStep)}
        sought = {check.read for p in probes for check in _checks(p).each if check.present}
        # Sized by the scenario and not by the run's options, which must not change what is told.
        top_ks = [scenario.top_k or TOP_K, *(ask.top_k or 0 for ask in asks.values())]
        budgets = [scenario.budget or BUDGET, *(ask.budget or 0 for ask in asks.values())]
        try:
            beats = padded(
                beats,
                hidden={id for id, ask in asks.items() if ask.padding and id in sought},
                top_k=max(top_ks),
                budget=max(budgets),
                near=lambda: tuple(t for near in scenario.near for t in timeline.texts(near)),
                extra=extra,
            )
        except ScenarioError as error:
            raise ScenarioError(str(error), "near") from None
    return list(with_exports(beats)) if scenario.diagnose else beats


def _checks(probe: Probe) -> Checks:
    assert isinstance(probe.expect, Checks)
    return probe.expect


def _judged(probe: Probe) -> object:
    """All of a probe that can change its result."""
    checks = replace(_checks(probe), about="")
    flags = [(check.complete, check.descending) for check in checks.each]
    further = flags if any(map(any, flags)) else []
    return probe.ref.id, probe.ref.axis, probe.ref.track, checks, sorted(probe.needs), *further


@cache
def _builtin_digest() -> str:
    return digest(builtin_vocabularies().items())
