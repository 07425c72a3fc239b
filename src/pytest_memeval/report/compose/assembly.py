"""From a run's results to its report."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_memeval.cases.result import UNMET, CaseResult, ProbeIdentity, Result
from pytest_memeval.report.compose.caveats import collect_caveats
from pytest_memeval.report.compose.groups import groups_of, without_stories
from pytest_memeval.report.compose.provenance import describe_engines, describe_run, describe_suites
from pytest_memeval.report.compose.status import set_status
from pytest_memeval.report.envelope.facts import RunFacts
from pytest_memeval.report.envelope.grouping import arm_key, arm_order, grouped
from pytest_memeval.report.envelope.report import SCHEMA_VERSION, CaseError, Flaky, Report, Verdict
from pytest_memeval.report.envelope.scrub import scrub
from pytest_memeval.report.gates.requested import configured_gates
from pytest_memeval.report.gates.verdict import decide
from pytest_memeval.report.statistics.axis_rates import axis_figures
from pytest_memeval.report.statistics.costs import latency_rows, model_use_rows, usage_rows
from pytest_memeval.report.statistics.engine_bill import engine_bill_rows
from pytest_memeval.report.statistics.metrics import count_rows, measured_headline, metric_rows


def build_report(facts: RunFacts, cases: Sequence[CaseResult]) -> Report:
    """Nothing in it depends on the order of `cases`."""
    cases = sorted(cases, key=lambda case: (arm_order(case), case.case, case.run))
    results = [_scrubbed(result, facts.root) for case in cases for result in case.results]
    results.sort(key=_probe_order)
    groups = list(groups_of(results, facts.excused_findings, facts.root))
    results = [without_stories(result, facts.root) for result in results]
    planned = sorted([*results, *facts.not_run], key=_probe_order) if facts.not_run else results
    suites = {suite.name: suite for suite in describe_suites(facts, planned)}
    for suite in suites.values():
        suite.headline = measured_headline(suite, results)
    protocols = {suite.name: suite.protocols for suite in facts.suites}
    arms = grouped(planned, arm_key)
    report = Report(
        schema_version=SCHEMA_VERSION,
        status="preliminary",
        status_reasons=[],
        verdict=Verdict(passed=False),
        warnings=[],
        run=describe_run(facts, cases),
        suites=list(suites.values()),
        engines=list(describe_engines(cases, facts.root)),
        gates=list(facts.gates),
        axes=list(axis_figures(planned, facts.baseline)),
        metrics=[
            row
            for (suite, _, _), probes in arms.items()
            for row in metric_rows(
                probes, suites[suite], protocols.get(suite, {}), facts.settings.runs
            )
        ],
        counts=[row for probes in arms.values() for row in count_rows(probes)],
        latency=list(latency_rows(cases)),
        usage=list(usage_rows(cases, results)),
        model_use=list(model_use_rows(cases)),
        engine_bill=list(engine_bill_rows(cases)),
        flaky=list(_flaky(results, facts.settings.runs)),
        errors=list(_errors(cases, facts.root)),
        findings=groups,
        probes=results,
    )
    set_status(report, cases)
    report.gates += configured_gates(report, facts.settings, facts.root)
    report.warnings = collect_caveats(report, facts, cases)
    report.verdict = decide(report, facts)
    return report


def _probe_order(probe: ProbeIdentity) -> tuple[object, ...]:
    return *arm_order(probe), probe.id, probe.run


def _scrubbed(result: Result, root: Path) -> Result:
    """The reason for an error or a skip quotes an exception, which may name local files."""
    if not (result.reason and (result.outcome == "errored" or result.skipped)):
        return result
    return result.model_copy(update={"reason": scrub(result.reason, root)})


def _flaky(results: Sequence[Result], runs: int) -> Iterator[Flaky]:
    for (suite, engine, arm, id), repeats in grouped(
        (r for r in results if runs > 1 or r.replays), lambda result: (*arm_key(result), result.id)
    ).items():
        outcomes = [outcome for result in repeats for outcome in (result.outcome, *result.replays)]
        if "passed" in outcomes and not set(outcomes).isdisjoint(UNMET):
            rate = 1 - outcomes.count("passed") / len(outcomes)
            yield Flaky(suite=suite, engine=engine, arm=arm, id=id, outcomes=outcomes, rate=rate)


def _errors(cases: Sequence[CaseResult], root: Path) -> Iterator[CaseError]:
    for case in cases:
        if case.error:
            yield CaseError(
                suite=case.suite,
                engine=case.engine,
                arm=case.arm,
                case=case.case,
                run=case.run,
                error=scrub(case.error, root),
            )
