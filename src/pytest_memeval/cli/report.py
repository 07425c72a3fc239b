"""`memeval report`: one HTML page for one run or several."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.files import RUNS_FOLDER, write_atomic
from pytest_memeval.report.envelope.storage import REPORT_NAME, load_report, report_file
from pytest_memeval.report.render.page.document import render_page


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "reports",
        nargs="*",
        type=Path,
        metavar="REPORT",
        help=f"a JSON report, or its run's folder (default: the last run under {RUNS_FOLDER}/)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, help="the page to write (default: beside the last report)"
    )


def run(arguments: Namespace) -> int:
    paths = list(dict.fromkeys(map(report_file, arguments.reports))) or [_last_report()]
    reports = {label: load_report(path) for label, path in zip(_labels(paths), paths, strict=True)}
    output = arguments.output or paths[-1].with_suffix(".html")
    output = output / "report.html" if output.is_dir() else output
    if output.resolve() in [path.resolve() for path in paths] or output.suffix.lower() == ".json":
        raise InputError(f"{output}: the page must not replace a report. Give -o NAME.html.")
    write_atomic(output, render_page(reports))
    print(output)
    return 0


def _last_report() -> Path:
    here = Path.cwd()
    for folder in (here, *here.parents):
        # A run's folder is named for the time at which it began.
        if found := sorted((folder / RUNS_FOLDER).glob(f"*/{REPORT_NAME}")):
            return found[-1].relative_to(here) if folder == here else found[-1]
    raise InputError(
        f"No report was found under {RUNS_FOLDER}/. Run `pytest --memeval-sut=NAME` first, "
        "or give a report's path."
    )


def _labels(paths: list[Path]) -> list[str]:
    """The shortest names that tell the reports apart."""
    stems = [path.stem for path in paths]
    folders = [path.resolve().parent.name for path in paths]
    numbered = [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]
    return next(names for names in (stems, folders, numbered) if len(set(names)) == len(paths))
