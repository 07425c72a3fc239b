"""The gates that settings ask for: floors, ceilings, and the comparison with an earlier report."""

from collections.abc import Iterator
from pathlib import Path

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.suite import Suite
from pytest_memeval.errors import InputError
from pytest_memeval.report.envelope.differences import differences
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.envelope.scrub import scrub, scrub_data
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.gates.ceilings import ceiling_gates, check_ceilings
from pytest_memeval.report.gates.floors import check_floors, floor_gates
from pytest_memeval.report.gates.gated_run import GatedRun
from pytest_memeval.report.gates.outputs import check_outputs
from pytest_memeval.report.statistics.suite_info import describe_suite
from pytest_memeval.settings.model import Settings


def check_gate_settings(plan: GatedRun, *, run: bool = True) -> None:
    """Raise InputError now for a gate that could not be decided after the run.

    Without `run`, the suites are left out and only the user's own probes are played.
    """
    settings, suites = plan.settings, plan.suites
    check_outputs(settings)
    check_floors(settings, suites)
    check_ceilings(settings, suites)
    if settings.compare is None:
        return
    earlier = load_report(settings.compare, details=False)
    for suite in suites if run else ():
        if problem := _incomparable(earlier, plan, suite):
            raise InputError(
                f"{settings.compare} cannot be compared with this run: {problem}. "
                "Use the same settings, or make a new report to compare with."
            )


def _incomparable(earlier: Report, plan: GatedRun, suite: Suite) -> str | None:
    from pytest_memeval.report.statistics.pairing import conditions

    before = next((s for s in earlier.suites if s.name == suite.name and s.selected), None)
    if before is None:
        return None if suite.name in RESERVED_SUITES else f"it has no results for {suite.name}"
    stored = scrub_data(plan.settings.for_report(), Path.cwd())
    now = conditions(describe_suite(suite), stored, scrub_data(plan.models, Path.cwd()))
    if changed := differences(conditions(before, earlier.run.settings, earlier.run.models), now):
        return f"in {suite.name}, {'; '.join(changed)}"
    hashes = {probe.case_hash for probe in earlier.probes if probe.suite == suite.name}
    if suite.name not in RESERVED_SUITES and hashes.isdisjoint(
        hash for case in suite.cases for hash in (case.hash, case.former_hash)
    ):
        return f"no case of {suite.name} is the same in both, so its data or options differ"
    return None


def configured_gates(report: Report, settings: Settings, root: Path) -> Iterator[Gate]:
    for key, floor in sorted(settings.fail_under.items()):
        yield from floor_gates(report, key, floor)
    for key, ceiling in sorted(settings.fail_over.items()):
        yield from ceiling_gates(report, key, ceiling)
    if settings.compare is None:
        return
    from pytest_memeval.report.gates.compare import comparison_gates
    from pytest_memeval.report.statistics.comparison import compare_reports

    try:
        earlier = load_report(settings.compare, details=False)
    except InputError as error:
        # It was readable when the run began. This run's results are still worth a report.
        message = scrub(str(error), root)
        yield Gate(kind="compare", name="earlier report", status="failed", message=message)
    else:
        yield from comparison_gates(compare_reports(earlier, report))
