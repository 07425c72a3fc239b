"""Holding a report against an earlier one."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.gates.matching import Matching
from pytest_memeval.report.statistics.comparison import Comparison, Test
from pytest_memeval.report.statistics.pairing import Pair, Pairing
from pytest_memeval.text import plural

_RESCORE = (
    "The earlier report predates the reading of replies statement by statement. "
    "To judge its run by today's rules: memeval rescore RUN --report=NEW.json"
)


def comparison_gates(comparisons: Sequence[Comparison]) -> Iterator[Gate]:
    # The user's first own test must not turn CI red for want of an earlier result.
    required = [c for c in comparisons if c.tests or c.pairing.suite.name not in RESERVED_SUITES]
    if not required:
        message = "Nothing to measure: no probe was scored in both reports."
        yield Gate(kind="compare", name="earlier report", status="failed", message=message)
    for comparison in required:
        yield from _gates(comparison)


def _gates(comparison: Comparison) -> Iterator[Gate]:
    suite, engine = comparison.pairing.suite.name, comparison.pairing.engine
    flips = comparison.flips()
    is_suspect = comparison.predates_reading and bool({"regressed", "undecided"} & flips.keys())

    def failed(name: str, message: str) -> Gate:
        return Gate(
            kind="compare", name=name, suite=suite, engine=engine, status="failed", message=message
        )

    if not comparison.tests:
        yield failed(suite, "Nothing to measure: no probe was scored in both reports.")
    elif why := _why_blind(comparison.pairing):
        yield failed("earlier report", f"Nothing to measure in {suite}: {why}.")
    elif collapse := _collapse(comparison.pairing.pairs):
        yield failed("collapse", collapse)
    for test in comparison.tests:
        yield Gate(
            kind="compare",
            name=test.axis or suite,
            suite=suite,
            engine=engine,
            status=test.finding.status,
            message=_describe(test),
            probes={} if test.axis else flips,
            advice=_RESCORE if is_suspect and not test.axis else None,
        )
    if why := comparison.lost_coverage:
        lost = flips["newly_unsupported"]
        gate = failed("coverage", f"{plural(len(lost), 'probe')} can no longer be scored: {why}.")
        yield gate.model_copy(update={"probes": {"newly_unsupported": lost}})


def _describe(test: Test) -> str:
    change, finding = test.change, test.finding
    moved = f"{change.metric} went from {change.before:.3f} to {change.after:.3f}"
    if finding.status == "underpowered":
        cases = plural(len(change.by_case), "case")
        return f"{moved}. Not tested: it has {cases}, and a test needs {finding.cases_needed}."
    meaning = "a drop beyond chance" if finding.status == "failed" else "no drop beyond chance"
    return f"{moved}: {meaning} (p={finding.p_value:.2g}, limit {finding.level:.2g})."


def _why_blind(pairing: Pairing) -> str | None:
    # The user's own probes fail by themselves.
    return Matching(
        same=[(old.outcome, new) for old, new in pairing.pairs if new.suite not in RESERVED_SUITES],
        changed=[
            (old.outcome, new) for old, new in pairing.changed if new.suite not in RESERVED_SUITES
        ],
        new=[result for result in pairing.new if result.suite not in RESERVED_SUITES],
        gone=[result.outcome for result in pairing.dropped if result.suite not in RESERVED_SUITES],
        whole=pairing.whole,
    ).why_blind()


def _collapse(pairs: Sequence[Pair]) -> str | None:
    """With few passes to lose, losing them all is within chance. It is no noise all the same."""
    passes = [before for before, _ in pairs if before.outcome == "passed"]
    if passes and not any(after.outcome == "passed" for _, after in pairs):
        return f"Nothing passes now, where {plural(len(passes), 'probe')} did."
    # An empty memory can pass by abstaining.
    had_evidence = any(before.context_tokens for before in passes)
    if had_evidence and {after.context_tokens for _, after in pairs} - {None} == {0}:
        return "The engine no longer returns any evidence."
    return None
