"""The one verdict, which the screen, the report and the exit code all follow."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.report.envelope.facts import RunFacts
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import Report, Verdict
from pytest_memeval.text import plural

_GATE_NOUNS = {
    "baseline": "baseline",
    "floor": "floor",
    "ceiling": "ceiling",
    "compare": "comparison",
}


def decide(report: Report, facts: RunFacts) -> Verdict:
    reasons = list(_reasons(report, facts))
    return Verdict(passed=not reasons, reasons=reasons)


def untested_suites(gates: Sequence[Gate]) -> str:
    """Those that were too small for the comparison. The user's own probes need none."""
    wholes = [gate for gate in gates if gate.kind == "compare" and gate.name == gate.suite]
    untested = {gate.name for gate in wholes if gate.status == "underpowered"}
    return ", ".join(sorted(untested.difference(RESERVED_SUITES)))


def _reasons(report: Report, facts: RunFacts) -> Iterator[str]:
    tested = [probe for probe in report.probes if probe.arm == SUT_ARM]
    if errored := sum(probe.outcome == "errored" for probe in tested):
        yield f"{plural(errored, 'probe')} errored."
    strict = {suite.name for suite in report.suites if suite.kind == "lifecycle"}
    unexcused = [p.outcome for p in tested if p.suite in strict and not p.excuse]
    if failed := unexcused.count("failed"):
        yield f"{plural(failed, 'probe')} failed."
    if undecided := unexcused.count("undecided"):
        yield f"{plural(undecided, 'probe')} could not be decided."
    tripped = [gate for gate in report.gates if gate.status == "failed"]
    for kind, gates in grouped(tripped, lambda gate: gate.kind).items():
        names = ", ".join(dict.fromkeys(gate.name for gate in gates))
        yield f"The {_GATE_NOUNS[kind]} gate failed: {names}."
    # A comparison excuses the failures of a built-in suite, so it must be able to fail itself.
    if listed := untested_suites(report.gates):
        yield (
            f"The comparison gate has too few cases of {listed} to find any drop: "
            "run more of the suite, or gate with a baseline."
        )
    if facts.unread_files:
        yield f"Could not read {', '.join(facts.unread_files)}."
    if missing := sum(probe.arm == SUT_ARM for probe in facts.not_run):
        yield f"The run ended with {plural(missing, 'probe')} not run."
    elif facts.interrupted:
        yield "The run was interrupted."
