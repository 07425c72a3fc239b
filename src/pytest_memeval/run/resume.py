"""What a resumed run takes over from its checkpoint."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_memeval.cases.result import CaseResult
from pytest_memeval.run.checkpoint import read_cases, read_header
from pytest_memeval.run.ledger import key_of, latest_results
from pytest_memeval.run.plan import Plan


def resumed_cases(folder: Path, plan: Plan) -> list[CaseResult]:
    is_by_items = read_header(folder)["checkpoint_version"] == 1
    return latest_results(_read_anew(folder, plan) if is_by_items else read_cases(folder))


def _read_anew(folder: Path, plan: Plan) -> Iterator[CaseResult]:
    """Version 1 judged scenarios item by item. One report must not mix that with statements."""
    from pytest_memeval.run.rescore import StoredRun, planned_jobs
    from pytest_memeval.run.runner import Runner

    planned, runner = planned_jobs(folder, plan), Runner(settings=plan.settings, folder=folder)
    keep = plan.settings.answer.mode == "harness"
    stored = StoredRun(folder=folder, plan=plan, keep_answers=keep, jobs={}, left_out=())
    for played in read_cases(folder):
        job = planned.get(key_of(played))
        if job and job.suite.kind == "lifecycle" and all(map(job.has_case_of, played.results)):
            ids = {result.id for result in played.results}
            probes = tuple(probe for probe in job.probes if job.probe_id(probe) in ids)
            played = stored.rescore(runner, replace(job, probes=probes), played)
        yield played
