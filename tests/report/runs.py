"""Made-up runs to build reports from."""

from datetime import UTC, datetime
from pathlib import Path

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.result import CaseResult, Result
from pytest_memeval.cases.suite import CaseRef, Suite
from pytest_memeval.report.compose.assembly import build_report
from pytest_memeval.report.envelope.facts import RunFacts
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.settings.model import Settings

OUTCOMES = {"P": "passed", "F": "failed", "E": "errored", "U": "unsupported"}


def result(outcome="P", case="c", probe="p", suite="lifecycle", **fields):
    defaults = {"engine": "mine", "axis": "correction", "cluster": case, "case_hash": f"#{case}"}
    return Result(
        id=f"{suite}::{case}::{probe}",
        suite=suite,
        case=case,
        outcome=OUTCOMES[outcome],
        **defaults | fields,
    )


def results(outcomes, prefix="c", **fields):
    """ "PPF PU" is two cases, of three probes and of two."""
    return [
        result(outcome, f"{prefix}{case}", f"p{probe}", **fields)
        for case, word in enumerate(outcomes.split())
        for probe, outcome in enumerate(word)
    ]


def cases_of(probes, **fields):
    plays = grouped(probes, lambda r: (r.suite, r.case, r.engine, r.arm, r.run))
    return [
        CaseResult(suite=suite, case=case, engine=engine, arm=arm, run=run, results=found, **fields)
        for (suite, case, engine, arm, run), found in plays.items()
    ]


def suite_of(probes, **fields):
    """The suite that holds just these probes."""
    name = probes[0].suite
    cases = [
        CaseRef(
            id=case,
            hash=found[0].case_hash,
            cluster=found[0].cluster,
            probes=tuple(ProbeRef(id=id) for id in {probe.id for probe in found}),
            load=None,
        )
        for case, found in grouped(probes, lambda probe: probe.case).items()
    ]
    defaults = {"kind": "benchmark", "tier": "full", "top_k": 10, "budget": None, "whole": True}
    if name in ("lifecycle", "scenarios"):
        defaults |= {"kind": "lifecycle", "top_k": 5, "budget": 400, "seeded": True}
        defaults |= {"split": "dev"} if name == "lifecycle" else {}
    return Suite(name=name, version="1", hash="5e1f", cases=cases, **defaults | fields)


def facts_of(probes, settings=None, suite=None, **fields):
    by_suite = grouped(probes, lambda probe: probe.suite)
    defaults = {
        "run_id": "run-1",
        "root": Path("/no/such/project"),
        "settings": Settings(**settings or {}),
        "settings_hash": "ab12",
        "suites": [suite_of(p, **suite or {}) for name, p in by_suite.items() if name != "tests"],
        "started": datetime(2025, 3, 1, tzinfo=UTC),
        "elapsed": 1.5,
    }
    return RunFacts(**defaults | fields)


def report_of(probes, settings=None, suite=None, **facts):
    return build_report(facts_of(probes, settings, suite, **facts), cases_of(probes))


def metric(report, name="pass_rate", suite=None, arm="sut", **part):
    (row,) = [
        row
        for row in report.metrics
        if (row.name, row.arm, row.slice) == (name, arm, part) and suite in (None, row.suite)
    ]
    return row
