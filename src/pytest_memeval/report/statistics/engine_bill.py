"""The engines' own model calls, summed for each suite, axis and case."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from pytest_memeval.cases.bill import CONFIRMING, READS, Amounts, BillLine
from pytest_memeval.cases.result import CaseResult
from pytest_memeval.report.envelope.grouping import arm_key, grouped
from pytest_memeval.report.envelope.report import EngineBill


def engine_bill_rows(cases: Sequence[CaseResult]) -> Iterator[EngineBill]:
    for played in grouped((case for case in cases if case.bill), arm_key).values():
        if not any(case.bill and case.bill.lines for case in played):
            continue
        yield _row(played, {})
        for axis, own in grouped(played, _axis_of).items():
            if axis:
                yield _row(own, {"axis": axis})
        for name, own in grouped(played, lambda case: case.case).items():
            yield _row(own, {"case": name})


def _axis_of(case: CaseResult) -> str | None:
    """A benchmark's conversation serves many axes, and belongs to none."""
    axes = {result.axis for result in case.results}
    return axes.pop() if len(axes) == 1 else None


def _row(cases: Sequence[CaseResult], slice: dict[str, str]) -> EngineBill:
    bills = [case.bill for case in cases if case.bill]
    every = [line for bill in bills for line in bill.lines]
    lines = [line for line in every if line.operation != CONFIRMING]
    reading = _total(line for line in lines if line.operation in READS)
    writing = _total(line for line in lines if line.operation not in READS)
    writes, queries = sum(b.events + b.facts for b in bills), sum(b.queries for b in bills)
    return EngineBill(
        suite=cases[0].suite,
        engine=cases[0].engine,
        arm=cases[0].arm,
        slice=slice,
        models=sorted({line.model for line in every}),
        **_total(lines).model_dump() | {"spent": _total(every).spent},
        writes=writes,
        queries=queries,
        calls_per_write=writing.calls / writes if writes else None,
        tokens_per_write=writing.tokens / writes if writes else None,
        tokens_per_query=reading.tokens / queries if queries else None,
    )


def _total(lines: Iterable[BillLine]) -> Amounts:
    return reduce(Amounts.plus, lines, Amounts())
