"""Whether a report is `final`, which means that the protocol was followed, and if not, why."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import LEAK_RATE, SUT_ARM, CaseResult
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import Report, SuiteInfo

FINAL_RUNS = 5

# Code -> what it means. Reports list them in this order.
STATUS_REASONS = {
    "single_run": f"one run, where {FINAL_RUNS} are needed",
    "few_runs": f"fewer than {FINAL_RUNS} runs",
    "dev_split": "the dev split, not held_out",
    "validation_split": "the validation split, not held_out",
    "no_held_out_split": "a suite that has no held-out split",
    "partial_suite": "not the whole suite or published file",
    "sampled": "a sample",
    "deselected": "probes were deselected",
    "incomplete": "the run ended early",
    "errored": "probes errored",
    "leaked": "a reply held another scope's memory",
    "engine_changed": "the engine changed during the run",
    "nothing_measured": "the headline metric was not measured",
    "top_k_bypass": "top-k covers every candidate",
    "editable_install": "pytest-memeval is an editable install",
}


def set_status(report: Report, cases: Sequence[CaseResult]) -> None:
    changed = ["engine_changed"] if mixed_versions([c for c in cases if c.arm == SUT_ARM]) else []
    for suite in report.suites:
        suite.status_reasons = _in_order(
            {*_of_protocol(suite, report), *_of_play(suite, report), *changed}
        )
        suite.status = "preliminary" if suite.status_reasons else "final"
    # The user's own tests may run beside a publishable suite without spoiling it.
    deciding = [suite for suite in report.suites if suite.name not in RESERVED_SUITES]
    if not any(suite.selected for suite in deciding):
        deciding = [suite for suite in report.suites if suite.selected] or deciding
    reasons = {reason for suite in deciding for reason in suite.status_reasons}
    report.status_reasons = _in_order(reasons if deciding else {"nothing_measured"})
    report.status = "preliminary" if report.status_reasons else "final"


def mixed_versions(cases: Sequence[CaseResult]) -> dict[str, list[str]]:
    """Engine -> its versions, for each that gave several, such as across a resume."""
    versions = {
        engine: sorted({str(c.metadata["version"]) for c in played if "version" in c.metadata})
        for engine, played in grouped(cases, lambda case: case.engine).items()
    }
    return {engine: found for engine, found in versions.items() if len(found) > 1}


def _in_order(reasons: set[str]) -> list[str]:
    return sorted(reasons, key=list(STATUS_REASONS).index)


def _of_protocol(suite: SuiteInfo, report: Report) -> Iterator[str]:
    if report.run.runs < FINAL_RUNS:
        yield "single_run" if report.run.runs == 1 else "few_runs"
    if suite.name in RESERVED_SUITES or (suite.kind == "lifecycle" and suite.split is None):
        yield "no_held_out_split"
    else:
        if suite.split in ("dev", "validation"):
            yield f"{suite.split}_split"
        if not suite.whole:
            yield "partial_suite"
    if suite.sample is not None and len(suite.sample) < suite.probes:
        yield "sampled"
    if report.run.editable_install:
        yield "editable_install"


def _of_play(suite: SuiteInfo, report: Report) -> Iterator[str]:
    here = (suite.name, SUT_ARM)
    counts = [row for row in report.counts if (row.suite, row.arm) == here and not row.slice]
    wanted = suite.probes if suite.sample is None else len(suite.sample)
    # Counted over all runs, so that deselecting one repeat shows too.
    repeats = 1 if suite.hash is None else report.run.runs
    if not counts or any(row.planned < wanted * repeats for row in counts):
        yield "deselected"
    if any(row.not_run for row in counts):
        yield "incomplete"
    if any(row.errored for row in counts):
        yield "errored"
    if any(p.scores.get(LEAK_RATE) for p in report.probes if (p.suite, p.arm) == here):
        yield "leaked"
    rows = [row for row in report.metrics if (row.suite, row.arm) == here and not row.slice]
    by_name = grouped(rows, lambda row: row.name)
    if not rows or any(row.value is None for row in by_name[suite.deciding_metric]):
        yield "nothing_measured"
    if any(row.bypassed for row in by_name.get(suite.headline, ())):
        yield "top_k_bypass"
