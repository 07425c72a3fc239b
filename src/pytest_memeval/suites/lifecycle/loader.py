"""The built-in lifecycle suite."""

from collections.abc import Iterator
from functools import cache

from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.suite import TIERS, Suite, SuiteRequest
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.scenarios.cases import (
    BUDGET,
    TOP_K,
    Variant,
    case_ref,
    check_unique,
    digest,
    tracks_of,
)
from pytest_memeval.suites.scenarios.reader import Entry, read_scenarios
from pytest_memeval.suites.scenarios.vocabulary import VOCABULARIES
from pytest_memeval.tables import Table, read_table

VERSION = "2"

# How many times each scenario is drawn on each of its tracks.
_DRAWS = {"smoke": 1, "mini": 1, "full": 3, "stress": 6}
# The sizes of the further cases of a `large` scenario. Half of the events follow its statements.
_EXTRA_EVENTS = {"full": (2200,), "stress": (2200, 10_000)}


def load(request: SuiteRequest) -> Suite:
    read_table(Table, request.options, "settings table [suites.lifecycle]")
    tier = request.tier or "mini"
    if tier not in TIERS:
        raise InputError(f"The suite lifecycle has no tier {tier!r}. {suggest(tier, TIERS)}")
    cases = [
        case_ref(entry, variant, request)
        for entry in builtin_scenarios()
        for variant in _variants(entry, tier)
    ]
    return Suite(
        name=request.name,
        kind="lifecycle",
        tier=tier,
        version=VERSION,
        hash=digest((case.id, case.hash) for case in cases),
        cases=cases,
        top_k=request.top_k or TOP_K,
        budget=request.budget or BUDGET,
        split=request.split,
        seeded=True,
        whole=tier in ("full", "stress"),
    )


@cache
def builtin_scenarios() -> tuple[Entry, ...]:
    paths = [VOCABULARIES.with_name(f"{axis}.yaml") for axis in AXES]
    entries = tuple(entry for path in paths for entry in read_scenarios(path))
    check_unique(entries)
    return entries


def _variants(entry: Entry, tier: str) -> Iterator[Variant]:
    if tier == "smoke" and not entry.scenario.smoke:
        return
    for track in tracks_of(entry.scenario):
        id = f"{entry.id}.{track}"
        for number in range(1, _DRAWS[tier] + 1):
            yield Variant(id=id if number == 1 else f"{id}.{number}", track=track)
        for extra in _EXTRA_EVENTS.get(tier, ()) if entry.scenario.large else ():
            yield Variant(id=f"{id}.{extra}-events", track=track, extra=extra)
