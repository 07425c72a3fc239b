"""The conformance suite as collection sees it."""

from dataclasses import replace
from hashlib import sha256

from pydantic import Field

from pytest_memeval.cases.case import Case
from pytest_memeval.cases.suite import TIERS, CaseRef, Suite, SuiteRequest
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.conformance.cases import all_cases
from pytest_memeval.suites.conformance.scoring import RuleScorer
from pytest_memeval.suites.conformance.script import TOP_K
from pytest_memeval.tables import Table, read_table

VERSION = "2"


class ConformanceSettings(Table):
    # Seconds between two reads, to tell a write that is late from one that is lost.
    pause: float = Field(2, gt=0, le=600)


def load(request: SuiteRequest) -> Suite:
    settings = read_table(
        ConformanceSettings, request.options, "settings table [suites.conformance]"
    )
    if request.tier not in (None, *TIERS):
        advice = suggest(request.tier or "", TIERS)
        raise InputError(f"The conformance suite has no tier {request.tier!r}. {advice}")
    if request.data is not None:
        raise InputError("The conformance suite reads no data. Leave out --memeval-data.")
    cases = [_reference(case) for case in all_cases(settings.pause)]
    # It is so small that every tier is all of it, and its cases set their own top-k.
    return Suite(
        name=request.name,
        kind="lifecycle",
        tier="full",
        version=VERSION,
        hash=_digest([case.hash for case in cases]),
        cases=cases,
        top_k=TOP_K,
        budget=None,
        whole=True,
        details={"pause": settings.pause},
    )


def _reference(case: Case) -> CaseRef:
    expected = [(probe.ref.id, probe.expect, sorted(probe.needs)) for probe in case.probes]
    return CaseRef(
        id=case.id,
        hash=_digest([case.steps, expected]),
        cluster=case.id,
        probes=tuple(probe.ref for probe in case.probes),
        load=lambda: replace(case, scorer=RuleScorer()),
    )


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]
