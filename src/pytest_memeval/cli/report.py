"""`memeval report`: one HTML page for one run or several."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.files import write_atomic
from pytest_memeval.report.envelope.runs import LATEST, labels_for, report_file
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.render.page.document import render_page


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "reports",
        nargs="*",
        type=Path,
        metavar="REPORT",
        help="a JSON report, or its run's id or folder (default: the latest run)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, help="the page to write (default: beside the last report)"
    )


def run(arguments: Namespace) -> int:
    paths = list(dict.fromkeys(map(report_file, arguments.reports or [Path(LATEST)])))
    reports = dict(zip(labels_for(paths), map(load_report, paths), strict=True))
    output = arguments.output or paths[-1].with_suffix(".html")
    output = output / "report.html" if output.is_dir() else output
    if output.resolve() in [path.resolve() for path in paths] or output.suffix.lower() == ".json":
        raise InputError(f"{output}: the page must not replace a report. Give -o NAME.html.")
    write_atomic(output, render_page(reports))
    print(output)
    return 0
