"""`memeval rescore`: score, answer or judge a stored run again, without the engine."""

import argparse
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from pytest_memeval.cases.job import Job
from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM, CaseResult
from pytest_memeval.cli.model_options import add_model_options, settings_of
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.files import RUNS_FOLDER
from pytest_memeval.models.bill import CostLimit, dollars
from pytest_memeval.report.envelope.runs import run_folder
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.render.terminal import scorecard
from pytest_memeval.run.checkpoint import Checkpoint, is_finished
from pytest_memeval.run.estimate import check_cost
from pytest_memeval.run.ledger import latest_results
from pytest_memeval.run.rescore import StoredRun, open_stored_run
from pytest_memeval.run.runner import Runner
from pytest_memeval.run.summary import Stopwatch, summarise, write_outputs
from pytest_memeval.settings.load import with_absolute_paths
from pytest_memeval.settings.models import uses_models


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "stored",
        metavar="RUN",
        nargs="?",
        type=Path,
        help="a run's id, folder or report (default: the latest run)",
    )
    parser.add_argument(
        "--keep-answers", action="store_true", help="judge the stored answers; call no reader"
    )
    parser.add_argument(
        "--data",
        metavar="[SUITE=]PATH",
        action="append",
        default=[],
        help="the benchmark's data, if it has moved",
    )
    parser.add_argument("--report", metavar="PATH", type=Path, help="also write the report here")
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    stopwatch = Stopwatch()
    root, settings = settings_of(arguments)
    stored = open_stored_run(
        _folder_of(arguments.stored, root),
        settings,
        root,
        keep_answers=arguments.keep_answers,
        data=with_absolute_paths({"data": arguments.data}, Path.cwd())["data"],
    )
    if stored.left_out:
        names = ", ".join(stored.left_out)
        print(
            f"memeval: left out what changed or only pytest collects: {names}",
            file=sys.stderr,
        )
    if not (finished := is_finished(stored.folder)):
        note = "that run has errors or was cut short. Only the cases that it played are scored."
        print(f"memeval: {note}", file=sys.stderr)
    plan, checkpoint = stored.plan, Checkpoint.create(stored.plan)
    try:
        cases = _rescore(stored, checkpoint)
    except BaseException:
        checkpoint.close(finished=False, discard=True)
        raise
    # A finished run with the same settings would keep the stored one from being resumed.
    checkpoint.close(finished=finished)
    jobs = [job for job in stored.jobs.values() if job.arm == SUT_ARM]
    report = summarise(
        plan,
        jobs,
        cases,
        run_id=checkpoint.folder.name,
        stopwatch=stopwatch,
        selection={"rescored_from": stored.folder.resolve().name},
        # Errors alone also leave a run unfinished, and another judge may mend those.
        interrupted=not finished and _probes_of(jobs) < _probes_of(plan.jobs()),
    )
    path = checkpoint.folder / "report.json"
    for target in filter(None, [path, arguments.report]):
        write_outputs(report, target, None)
    print("\n".join(scorecard(report, min(shutil.get_terminal_size().columns, 100))))
    print(f"report: {arguments.report or path}")
    return int(not report.verdict.passed)


def _probes_of(jobs: Iterable[Job]) -> int:
    return sum(len(job.probes) for job in jobs if job.suite.name not in RESERVED_SUITES)


def _rescore(stored: StoredRun, checkpoint: Checkpoint) -> list[CaseResult]:
    settings, jobs = stored.plan.settings, list(stored.jobs.values())
    if uses_models(settings.answer, settings.judge):
        roles = ["judge"] if stored.keep_answers else ["reader", "judge"]
        remedy = "Raise the limit with --max-cost."
        if estimate := check_cost(settings, jobs, checkpoint.folder, roles=roles, remedy=remedy):
            print(estimate, flush=True)
    runner = Runner(settings=settings, folder=checkpoint.folder)
    cases = []
    try:
        for case in stored.rescored(runner):
            checkpoint.append(case.model_dump_json())
            cases.append(case.model_copy(update={"recording": None}))
    except CostLimit:
        raise StopRun(
            f"The calls reached the cost limit, at {dollars(runner.models.bill.spent())}. "
            "Run this again with a higher --max-cost: replies in the cache are free."
        ) from None
    return latest_results(cases)


def _folder_of(given: Path | None, root: Path) -> Path:
    runs = root / RUNS_FOLDER
    if given is None:
        if not (found := sorted(runs.glob("*/checkpoint.jsonl"))):
            raise InputError(f"{runs} holds no run. Run pytest first, or give a run's folder.")
        return found[-1].parent
    if folder := run_folder(given):
        return folder
    if given.suffix == ".jsonl":
        return given.parent
    return runs / load_report(given).run.id if given.is_file() else given
