"""The explorer's cases. Each is known by its seed, and drawn when it is played."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Annotated

from pydantic import BeforeValidator, Field

from pytest_memeval.cases.case import Case, Probe, ProbeRef, Step
from pytest_memeval.cases.suite import TIERS, CaseRef, Suite, SuiteRequest
from pytest_memeval.contract import FEATURES, OPTIONAL_METHODS
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.explore.generator import SWITCHES, Recipe
from pytest_memeval.suites.explore.playing import Search
from pytest_memeval.suites.explore.timeline import ROOMY, steps_in
from pytest_memeval.suites.explore.words import ODD_TEXTS
from pytest_memeval.suites.scenarios.cases import digest
from pytest_memeval.suites.scenarios.fields import keyword
from pytest_memeval.tables import Table, read_table
from pytest_memeval.times import parse_duration

# Raise it with any change to how timelines are drawn or judged.
VERSION = "1"

# Scripted timelines. There are a quarter as many agentic ones.
_TIMELINES = {"smoke": 24, "mini": 400, "full": 2000, "stress": 8000}
_AGENTIC_SHARE = 4
# A time limit is dealt out to cases of about this many seconds, for workers and checkpoints.
_SLICE = 60
_MOST_SECONDS = 7 * 86_400
_ALL_ODD_TEXT = "odd_text"


def _names(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _seconds(value: object) -> object:
    if not isinstance(value, str) or value.strip().isdigit():
        return value
    duration = parse_duration(value)
    return duration.seconds + duration.months * 30 * 86_400


class Options(Table):
    # Operations and traits to leave out.
    without: Annotated[
        frozenset[Annotated[str, keyword([*SWITCHES, _ALL_ODD_TEXT])]], BeforeValidator(_names)
    ] = frozenset()
    # Seconds of further timelines, after those of the tier.
    time_limit: Annotated[float, BeforeValidator(_seconds), Field(ge=0, le=_MOST_SECONDS)] = 0


def load(request: SuiteRequest) -> Suite:
    options = read_table(Options, request.options, "settings table [suites.explore]")
    tier = request.tier or "mini"
    if tier not in TIERS:
        raise InputError(f"The suite explore has no tier {tier!r}. {suggest(tier, TIERS)}")
    cases = [_case_ref(id, search) for id, search in _searches(request, options, _TIMELINES[tier])]
    return Suite(
        name=request.name,
        kind="lifecycle",
        tier=tier,
        version=VERSION,
        hash=digest((case.id, case.hash) for case in cases),
        cases=cases,
        top_k=ROOMY,
        budget=None,
        split=request.split,
        seeded=True,
        whole=tier in ("full", "stress"),
        has_findings=True,
    )


def _searches(request: SuiteRequest, options: Options, size: int) -> Iterator[tuple[str, Search]]:
    without = options.without | (set(ODD_TEXTS) if _ALL_ODD_TEXT in options.without else set())
    seed = f"{request.seed}/{request.split}"
    for track, most in (("scripted", size), ("agentic", size // _AGENTIC_SHARE)):
        for number in range(1, most + 1):
            recipe = Recipe(seed=seed, track=track, number=number, without=without)
            yield f"{track}-{number}", Search(recipe)
    slices = max(ceil(options.time_limit / _SLICE), 2) if options.time_limit else 0
    for number in range(1, slices + 1):
        track = "agentic" if number % (_AGENTIC_SHARE + 1) == 2 else "scripted"
        recipe = Recipe(seed=f"{seed}/further-{number}", track=track, number=1, without=without)
        yield f"further-{number}", Search(recipe, options.time_limit / slices)


def _case_ref(id: str, search: Search) -> CaseRef:
    recipe = search.recipe
    probe = ProbeRef(id="invariants", track=recipe.track)
    return CaseRef(
        id=id,
        hash=digest([VERSION, recipe.seed, id, sorted(recipe.without), search.seconds]),
        cluster=id,
        probes=(probe,),
        load=partial(_case, id, probe, search),
    )


def _case(id: str, probe: ProbeRef, search: Search) -> Case:
    return Case(
        id=id, steps=_Steps(search.recipe), probes=(Probe(ref=probe, reads=(), expect=search),)
    )


@dataclass(frozen=True)
class _Steps:
    """Those that an adapter with every capability is given. Only an estimate reads them."""

    recipe: Recipe

    def __iter__(self) -> Iterator[Step]:
        return steps_in(self.recipe.timeline((*OPTIONAL_METHODS, *FEATURES)))
