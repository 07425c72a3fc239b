"""`memeval accept`: record baselines from a stored report."""

import re
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM, Result
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import Report, SuiteInfo
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.gates.baseline_file import probe_of
from pytest_memeval.report.gates.scoring_settings import scoring_settings
from pytest_memeval.report.gates.update import Update
from pytest_memeval.report.render.gate_notes import gate_notes
from pytest_memeval.report.render.terminal import render
from pytest_memeval.settings.load import load_settings, project_root
from pytest_memeval.text import one_line, plural

# Version 1 tells only by these words that pytest skipped a probe.
_SKIPS = ("the fixture skipped", "Skipped")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("report", type=Path, help="a report, or its run's id or folder")
    parser.add_argument(
        "--baselines",
        metavar="FOLDER",
        type=Path,
        help="where baselines are kept (default: as in the settings, else memeval-baselines)",
    )
    parser.add_argument(
        "--engine", metavar="NAME", help="only this engine (default: each one under test)"
    )


def run(arguments: Namespace) -> int:
    report = load_report(arguments.report, details=False)
    _check_finished(report, arguments.report)
    by_engine = grouped(_results(report, arguments.report), lambda result: result.engine)
    if name := arguments.engine:
        if name not in by_engine:
            raise InputError(
                f"{arguments.report} did not test {name!r}. {suggest(name, by_engine)}"
            )
        by_engine = {name: by_engine[name]}
    root = project_root(Path.cwd())
    folder = (arguments.baselines or load_settings(root).baselines).absolute()
    gates = [_update(report, own, root, folder).record(own) for own in by_engine.values()]
    print(*render(gate_notes(gates), min(shutil.get_terminal_size().columns, 100)), sep="\n")
    return int(any(gate.status == "failed" for gate in gates))


def _check_finished(report: Report, path: Path) -> None:
    wholes = [row for row in report.counts if row.arm == SUT_ARM and not row.slice]
    if missing := sum(row.not_run for row in wholes):
        problem = f"{plural(missing, 'probe')} did not run"
    elif errored := sum(row.errored for row in wholes):
        problem = f"{plural(errored, 'probe')} errored"
    elif report.run.interrupted:
        problem = "it was interrupted"
    else:
        return
    raise InputError(
        f"{path}: that run is unfinished, since {problem}. Nothing was recorded. "
        "Finish it with --memeval-resume, and accept the new report."
    )


def _results(report: Report, path: Path) -> list[Result]:
    results = [probe for probe in report.probes if probe.arm == SUT_ARM]
    if not results:
        raise InputError(f"{path}: no probe ran, so there is nothing to record.")
    for result in results:
        # They become a file's name and its lines.
        plain = re.fullmatch(r"\w[\w.\[\]-]*", result.engine) and result.id.isprintable()
        if not (plain and re.fullmatch(r"\w*", result.case_hash)):
            raise InputError(
                f"{path}: not a valid report, at the probe {one_line(result.id, 80)!r}. "
                "Use the file as it was written."
            )
        if result.outcome == "unsupported" and (result.reason or "").startswith(_SKIPS):
            result.skipped = True
    return results


def _update(report: Report, results: Sequence[Result], root: Path, folder: Path) -> Update:
    ran = {result.id for result in results}
    counts = grouped(ran, lambda id: id.partition("::")[0])
    whole = {s.name for s in report.suites if len(counts.get(s.name, ())) == s.probes}
    # A report does not show what the other tiers of its suites hold, nor the project's files.
    known = {s.name for s in report.suites if s.tier == "full" and s.split is None}
    known = (known & whole).difference(RESERVED_SUITES)
    return Update(
        root=root,
        folder=folder,
        settings={suite.name: _scoring_settings(report, suite) for suite in report.suites},
        whole=whole,
        gone=lambda suite, names: [n for n in names if suite in known and probe_of(n) not in ran],
        version=report.schema_version,
    )


def _scoring_settings(report: Report, suite: SuiteInfo) -> dict[str, Any]:
    loaded = None if suite.name in RESERVED_SUITES else suite
    return scoring_settings(suite.name, loaded, report.run.settings, report.run.models)
