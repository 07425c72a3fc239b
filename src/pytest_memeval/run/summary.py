"""From a run's results to its report."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import SUT_ARM, UNMET, CaseResult, ProbeIdentity, Result, Score
from pytest_memeval.cases.suite import Suite
from pytest_memeval.clock import ticks
from pytest_memeval.files import write_atomic
from pytest_memeval.play.stage import peak_memory
from pytest_memeval.report.compose.assembly import build_report
from pytest_memeval.report.envelope.facts import RunFacts
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.envelope.storage import write_report
from pytest_memeval.report.gates.baselines import Baselines
from pytest_memeval.report.gates.excuses import Excuses
from pytest_memeval.report.gates.findings import one_per_finding
from pytest_memeval.run.gone import Gone
from pytest_memeval.run.plan import Plan, digest


@dataclass(frozen=True)
class Stopwatch:
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    start: float = field(default_factory=ticks)


def summarise(
    plan: Plan,
    selected: Sequence[Job],
    cases: Sequence[CaseResult],
    excuses: Excuses | None = None,
    *,
    run_id: str,
    stopwatch: Stopwatch,
    selection: Mapping[str, str] | None = None,
    unread_files: Iterable[str] = (),
    interrupted: bool = False,
    narrowed: bool = True,
) -> Report:
    """The report of a run. If baselines are being recorded, this writes them.

    `narrowed` says that some probes of one of the user's files may have been left out.
    """
    results = [result for case in cases for result in case.results if result.arm == SUT_ARM]
    excuses = excuses or Excuses(Baselines(plan=plan))
    baselines, waivers = excuses.baselines, excuses.waivers
    not_run, gone = _not_run(selected, results), Gone(plan, results, narrowed)
    if baselines.recording:
        gates = baselines.record(results, gone, finished=not (not_run or interrupted))
    else:
        gates = baselines.gates(results, gone, waivers)
    unplayed = _not_run(plan.jobs(), results) if waivers.waivers else []
    waivable = one_per_finding(results, waivers)
    facts = RunFacts(
        run_id=run_id,
        root=plan.root,
        settings=plan.settings,
        models=plan.models,
        settings_hash=digest(plan.identity()),
        suites=[*plan.suites, *_own_scenarios(plan, selected)],
        samples=plan.samples,
        selection=selection or {},
        not_run=not_run,
        interrupted=interrupted,
        unread_files=sorted(unread_files),
        started=stopwatch.started,
        elapsed=ticks() - stopwatch.start,
        peak_memory=peak_memory(),
        gates=[*gates, *waivers.gates(waivable)],
        warnings=[*baselines.warnings(results), *waivers.warnings(waivable, unplayed)],
        baseline=baselines.outcomes(),
        excused_findings={
            (result.engine, name): excuse
            for result in results
            for name, excuse in (excuses.of_findings(result) if result.findings else {}).items()
            if excuse
        },
    )
    for result in results:
        excuse = excuses.excuse(result) if result.outcome in UNMET else None
        vars(result).update(excuse=excuse, recorded=baselines.outcome_of(result))
    return build_report(facts, cases)


def save_findings(report: Report, folder: Path, shown_from: Path) -> None:
    """Each as a scenario file, in the run's folder."""
    for group in report.findings:
        if group.arm == SUT_ARM and group.scenario:
            engine = re.sub(r"[^\w.-]+", "-", group.engine)
            path = folder / "findings" / engine / f"{group.name[:200]}.memeval.yaml"
            write_atomic(path, group.scenario)
            group.file = Path(os.path.relpath(path, shown_from)).as_posix()


def write_outputs(report: Report, json_path: Path | None, markdown_path: Path | None) -> None:
    if json_path is not None:
        write_report(report, json_path)
    if markdown_path is not None:
        from pytest_memeval.report.render.markdown import summary

        write_atomic(markdown_path, summary(report))


def _not_run(selected: Iterable[Job], results: Iterable[Result]) -> list[ProbeIdentity]:
    done = {(result.engine, result.id, result.run) for result in results}
    return [
        ProbeIdentity.model_validate(vars(job.result(probe, Score(outcome="errored"))))
        for job in selected
        for probe in job.probes
        if (job.engine, job.probe_id(probe), job.run) not in done
    ]


def _own_scenarios(plan: Plan, selected: Iterable[Job]) -> list[Suite]:
    """Each of the user's scenario files is loaded alone. The report has them as one suite."""
    planned = {suite.name for suite in plan.suites}
    files = {
        job.suite.hash: job.suite
        for job in selected
        if job.run == 1 and job.suite.name not in planned
    }
    if not files:
        return []
    suites = [files[key] for key in sorted(files)]
    cases = [case for suite in suites for case in suite.cases]
    return [replace(suites[0], cases=cases, hash=digest(sorted(files)))]
