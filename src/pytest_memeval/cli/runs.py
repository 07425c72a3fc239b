"""`memeval runs`: list the stored runs, or print one."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.errors import InputError
from pytest_memeval.files import RUNS_FOLDER
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.envelope.runs import LATEST, REPORT_NAME, report_file, stored_runs
from pytest_memeval.report.envelope.storage import load_figures, load_report
from pytest_memeval.report.render import markdown, terminal
from pytest_memeval.report.render.blocks import share
from pytest_memeval.run.checkpoint import is_finished
from pytest_memeval.text import one_line, printable

_SHOWN_RUNS = 20
_WIDEST_NAME = 60


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help=f"not only the last {_SHOWN_RUNS}")
    actions = parser.add_subparsers(dest="action", metavar="[show]")
    show = actions.add_parser("show", help="print the scorecard of one run")
    show.add_argument(
        "id",
        nargs="?",
        type=Path,
        default=Path(LATEST),
        metavar="ID",
        help="a run's id, or its start or end, or a report's path (default: the latest run)",
    )
    show.add_argument("--markdown", action="store_true", help="print Markdown")


def run(arguments: Namespace) -> int:
    if arguments.action == "show":
        _show(report_file(arguments.id), arguments.markdown)
    else:
        _list(arguments.all)
    return 0


def _show(path: Path, as_markdown: bool) -> None:
    report = load_report(path)
    if as_markdown:
        print(markdown.summary(report), end="")
        return
    print(f"Run {one_line(report.run.id or path.name, 100)}\n")
    print(*terminal.scorecard(report, min(shutil.get_terminal_size().columns, 100)), sep="\n")
    print(f"Report: {printable(str(path))}")


def _list(everything: bool) -> None:
    runs = stored_runs(Path.cwd())
    if not runs:
        print(f"No run is stored under {RUNS_FOLDER}/. `pytest --memeval-sut=NAME` makes one.")
        return
    shown = runs[::-1][: None if everything else _SHOWN_RUNS]
    rows = [["id (UTC)", "verdict", "status", "engine", "suite", "headline"]]
    rows += [[one_line(cell, _WIDEST_NAME) for cell in row] for one in shown for row in _rows(one)]
    # The last cell of a row takes no part in the widths, so that it can be a sentence.
    widths = [max(len(row[n]) for row in rows if row[n + 1 :]) for n in range(len(rows[0]) - 1)]
    for *first, last in rows:
        print("  ".join([*map(str.ljust, first, widths), last]))
    if older := len(runs) - len(shown):
        print(f"and {older:,} older, which --all lists")


def _rows(folder: Path) -> list[list[str]]:
    if not (folder / REPORT_NAME).exists():
        why = "its report is elsewhere" if is_finished(folder) else "running, or cut short"
        return [[folder.name, why]]
    try:
        report = load_figures(folder / REPORT_NAME)
    except InputError:
        return [[folder.name, "its report cannot be read; `memeval runs show ID` says why"]]
    start = [folder.name, "passed" if report.verdict.passed else "failed", report.status]
    headlines = _headlines(report) or [["nothing was measured"]]
    return [[*(start if n == 0 else [""] * len(start)), *row] for n, row in enumerate(headlines)]


def _headlines(report: Report) -> list[list[str]]:
    return [
        [row.engine, suite.name, f"{row.name} {share(row.value)} (n={row.n:,})"]
        for suite in report.suites
        for row in report.metrics
        if (row.suite, row.arm, row.name, row.slice)
        == (suite.name, SUT_ARM, suite.deciding_metric, {})
    ]
