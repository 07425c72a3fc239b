"""`memeval table`: the engines of several runs in one table."""

import os
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.files import same_file, write_atomic
from pytest_memeval.report.envelope.runs import LATEST, labels_for, report_file
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.table.columns import ACROSS, Choice
from pytest_memeval.report.table.figures import tabulate
from pytest_memeval.report.table.formats import FORMATS, as_text
from pytest_memeval.report.table.grids import Look
from pytest_memeval.report.table.rows import Source
from pytest_memeval.text import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "reports",
        nargs="*",
        metavar="[NAME=]REPORT",
        help="a JSON report, or its run's id or folder (default: latest). NAME names its row",
    )
    add("-o", "--output", type=Path, metavar="FILE", help=f"ending in {', '.join(FORMATS)}")
    add("--across", default=ACROSS[0], metavar="WHAT", help=f"{', '.join(ACROSS)}, or a tag's name")
    add("--suite", action="append", default=[], metavar="NAME", help="only this one; repeatable")
    add(
        "--metric", action="append", default=[], metavar="NAME", help="not the headline; repeatable"
    )
    add(
        "--where",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="only the probes with this axis, track or tag; repeatable",
    )
    add("--against", metavar="ROW", help="add paired differences from this row")
    add("--transpose", action="store_true", help="put the engines across; not for CSV or SVG")
    add("--brief", action="store_true", help="leave out the tokens and latency; not for CSV")


def run(arguments: Namespace) -> int:
    output = arguments.output
    if output and output.suffix.lower() not in FORMATS:
        raise InputError(
            f"{output}: the ending chooses the format. Use one of {', '.join(FORMATS)}."
        )
    choice = Choice(
        across=arguments.across,
        suites=arguments.suite,
        metrics=arguments.metric,
        where=_where(arguments.where),
        against=arguments.against,
    )
    given = list(dict.fromkeys(map(_named, arguments.reports or [LATEST])))
    paths = [path for _, path in given]
    if output and any(same_file(path, output) for path in paths):
        raise InputError(f"{output} is one of the reports. Give another path to --output.")
    sources = [
        Source(load_report(path, details=False), name or label, named=bool(name))
        for (name, path), label in zip(given, labels_for(paths), strict=True)
    ]
    table = tabulate(sources, choice)
    look = Look(transposed=arguments.transpose, with_costs=not arguments.brief)
    if output:
        write_atomic(output, FORMATS[output.suffix.lower()](table, look))
        print(printable(str(output)))
    else:
        print(as_text(table, look, shutil.get_terminal_size().columns), end="")
    return 0


def _named(argument: str) -> tuple[str, Path]:
    """A path may hold an equals sign, and so may a name."""
    signs = [place for place, character in enumerate(argument) if character == "="]
    splits = [("", argument), *((argument[:n], argument[n + 1 :]) for n in signs)]
    name, path = next((split for split in splits if os.path.exists(split[1])), splits[-1])
    return name, report_file(Path(path))


def _where(conditions: list[str]) -> dict[str, str]:
    where = {}
    for condition in conditions:
        key, _, value = map(str.strip, condition.partition("="))
        if not value or key in where:
            raise InputError(f"--where {condition}: give each key once, as in track=agentic.")
        where[key] = value
    return where
