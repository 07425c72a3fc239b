"""`memeval export`: a run's answers in LongMemEval's hypothesis format, for its own judge."""

import argparse
import json
import sys
from pathlib import Path

from pytest_memeval.cases.result import SUT_ARM, Result
from pytest_memeval.errors import InputError
from pytest_memeval.files import same_file, write_atomic
from pytest_memeval.report.envelope.runs import report_file
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.suites.loading import all_definitions
from pytest_memeval.text import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT", type=Path, help="a report, or its run's id")
    parser.add_argument("-o", "--output", metavar="PATH", type=Path, help="default: the screen")
    parser.add_argument("--arm", default=SUT_ARM, help="a control, in place of the engine")
    parser.add_argument("--engine", help="needed if the run has several")
    parser.add_argument("--run", type=int, metavar="N", help="needed if the run has repeats")


def run(arguments: argparse.Namespace) -> int:
    path, output = report_file(arguments.report), arguments.output
    formats = {name: one.hypothesis for name, one in all_definitions().items() if one.hypothesis}
    results = [result for result in load_report(path).probes if result.suite in formats]
    if not results:
        names = " or ".join(formats)
        raise InputError(f"{path} has no results of {names}, whose format this command writes.")
    for field in ("arm", "engine", "run"):
        results = _only(results, field, getattr(arguments, field), path)
    lines = [
        json.dumps(formats[result.suite](result)) + "\n"
        for result in results
        if result.answer is not None
    ]
    if not lines:
        raise InputError(f"{path} holds no answers. Set mode under [answer], and run again.")
    if output is None:
        sys.stdout.writelines(lines)
    elif same_file(path, output):
        raise InputError(f"{output} is the report itself. Give another path to --output.")
    else:
        write_atomic(output, "".join(lines))
        print(f"Wrote {plural(len(lines), 'answer')} to {output}.")
    if missing := len(results) - len(lines):
        print(
            f"memeval: left out {plural(missing, 'question')} with no answer. The official judge "
            "averages over the rest, so its figure will not be for the whole run.",
            file=sys.stderr,
        )
    return int(missing > 0)


def _only(results: list[Result], field: str, chosen: object, path: Path) -> list[Result]:
    present = sorted({getattr(result, field) for result in results})
    if chosen is None and len(present) == 1:
        return results
    if chosen not in present:
        problem = f"more than one {field}" if chosen is None else f"no {field} {chosen!r}"
        choices = ", ".join(map(str, present))
        raise InputError(f"{path} has {problem}. Give --{field}, one of: {choices}.")
    return [result for result in results if getattr(result, field) == chosen]
