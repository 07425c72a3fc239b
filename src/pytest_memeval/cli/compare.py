"""`memeval compare`: what changed between two reports."""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.errors import InputError
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.gates.compare import comparison_gates
from pytest_memeval.report.gates.verdict import untested_suites
from pytest_memeval.report.render import markdown, terminal
from pytest_memeval.report.render.blocks import Block, Heading, Note
from pytest_memeval.report.render.changes import changes
from pytest_memeval.report.statistics.comparison import compare_reports
from pytest_memeval.report.statistics.pairing import incomparable
from pytest_memeval.text import plural


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("before", type=Path, help="the earlier report, or its run's id or folder")
    parser.add_argument("after", type=Path, help="the later one")
    parser.add_argument("--markdown", action="store_true", help="print Markdown")
    parser.add_argument("--all", action="store_true", help="list every metric and flipped probe")
    parser.epilog = (
        "Exits with 1 if the later report is worse beyond chance, incomplete or too small."
    )


def run(arguments: Namespace) -> int:
    before = load_report(arguments.before, details=False)
    after = load_report(arguments.after, details=False)
    comparisons = compare_reports(before, after)
    problem = next(incomparable(before, after), None)
    if problem or not any(comparison.pairing.pairs for comparison in comparisons):
        raise InputError(
            f"{arguments.before} and {arguments.after} cannot be compared: "
            f"{problem or 'no engine under test played the same case in both'}. "
            "Run both with the same suite, data and settings."
        )
    gates = list(comparison_gates(comparisons))
    faults = list(_faults(gates, after))
    verdict = "failed" if faults else "no drop beyond chance"
    blocks: list[Block] = [
        *changes(comparisons, everything=arguments.all),
        Heading(""),
        *(
            Note(f"warning {w.code}", w.message)
            for w in after.warnings
            if w.code == "model_labelled"
        ),
        *faults,
        Note("verdict", "FAILED" if faults else verdict),
    ]
    if arguments.markdown:
        print(markdown.render(f"memeval compare: {verdict}", blocks), end="")
    else:
        print(*terminal.render(blocks, shutil.get_terminal_size().columns), sep="\n")
    return 1 if faults else 0


def _faults(gates: Sequence[Gate], after: Report) -> Iterator[Note]:
    for gate in gates:
        if gate.status == "failed":
            place = dict.fromkeys(filter(None, [gate.engine, gate.suite, gate.name]))
            yield Note(", ".join(place), gate.message)
    if (
        untested := untested_suites(gates)
        if any(g.status != "underpowered" for g in gates)
        else "these suites"
    ):
        yield Note("too few cases", f"No drop could be found in {untested}. Run more of it.")
    wholes = [row for row in after.counts if row.arm == SUT_ARM and not row.slice]
    # They are left out of every figure above, so they could hide a drop.
    if missing := sum(row.errored + row.not_run for row in wholes):
        yield Note("incomplete", f"{plural(missing, 'later probe')} errored or did not run.")
