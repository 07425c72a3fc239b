"""Users' own scenario files as a suite."""

from collections.abc import Iterable
from pathlib import Path

from pytest_memeval.cases.suite import CaseRef, Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.scenarios.cases import (
    BUDGET,
    TOP_K,
    Variant,
    case_ref,
    check_unique,
    digest,
    tracks_of,
)
from pytest_memeval.suites.scenarios.reader import read_scenarios
from pytest_memeval.suites.scenarios.spec import FORMAT_VERSION


def load_files(paths: Iterable[Path], request: SuiteRequest) -> Suite:
    """One case for each scenario and track. The track is in its id only if it has two."""
    entries = [entry for path in dict.fromkeys(paths) for entry in read_scenarios(path)]
    check_unique(entries)
    cases: dict[str, CaseRef] = {}
    for entry in entries:
        tracks = tracks_of(entry.scenario)
        for track in tracks:
            id = f"{entry.id}.{track}" if len(tracks) > 1 else entry.id
            if id in cases:
                raise InputError(f"{entry.where('id')}: two cases are named {id!r}. Rename one.")
            cases[id] = case_ref(entry, Variant(id=id, track=track), request)
    return Suite(
        name=request.name,
        kind="lifecycle",
        tier="full",
        version=str(FORMAT_VERSION),
        hash=digest((case.id, case.hash) for case in cases.values()),
        cases=list(cases.values()),
        top_k=request.top_k or TOP_K,
        budget=request.budget or BUDGET,
        seeded=any(entry.scenario.values or entry.scenario.padding for entry in entries),
        whole=True,
    )
