"""Ceilings on an engine's model calls: the `fail_over` setting."""

from collections.abc import Iterator, Sequence
from math import fsum

from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.cases.suite import Suite
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.grouping import grouped, pool_of
from pytest_memeval.report.envelope.report import EngineBill, Report
from pytest_memeval.settings.model import Settings

# Name -> what it is a mean over, if it is one.
FIGURES = {
    "calls": None,
    "tokens": None,
    "cost": None,
    "calls_per_write": "writes",
    "tokens_per_write": "writes",
    "tokens_per_query": "queries",
}


def check_ceilings(settings: Settings, suites: Sequence[Suite]) -> None:
    names = {suite.name for suite in suites} | set(RESERVED_SUITES) | set(AXES)
    for key, ceiling in settings.fail_over.items():
        only, name = _split(key)
        if name not in FIGURES:
            problem = f"{name!r} is no figure of an engine's bill. {suggest(name, FIGURES)}"
        elif only and only not in names:
            problem = f"this run has no suite or axis {only!r}. {suggest(only, names)}"
        elif ceiling < 0:
            problem = "a ceiling cannot be below 0."
        else:
            continue
        raise InputError(f"--memeval-fail-over={key}={ceiling:g}: {problem}")


def ceiling_gates(report: Report, key: str, ceiling: float) -> Iterator[Gate]:
    """One for each engine under test and each pool of suites."""
    only, name = _split(key)
    part = {"axis": only} if only in AXES else {}
    rows = [
        row
        for row in report.engine_bill
        if row.arm == SUT_ARM and row.slice == part and (part or only in ("", row.suite))
    ]
    engines = dict.fromkeys(probe.engine for probe in report.probes if probe.arm == SUT_ARM)
    for engine in engines or [None]:
        pools = grouped((r for r in rows if r.engine == engine), lambda row: pool_of(row.suite))
        for pool in pools.values() or [[]]:
            passed, message = _judged(pool, name, ceiling)
            yield Gate(
                kind="ceiling",
                name=key,
                suite="+".join(row.suite for row in pool) or None,
                engine=engine,
                status="passed" if passed else "failed",
                message=message,
            )


def _split(key: str) -> tuple[str, str]:
    """[SUITE:]NAME or [AXIS:]NAME"""
    only, _, name = key.strip().lower().rpartition(":")
    return only, name.replace("-", "_")


def _judged(rows: Sequence[EngineBill], name: str, ceiling: float) -> tuple[bool, str]:
    if not rows:
        return False, "Nothing to measure: no model call went through the gateway."
    if name == "cost" and any(row.cost is None for row in rows):
        return False, "Nothing to measure: a model's price is unknown. Set it in [models.prices]."
    if (unit := FIGURES[name]) is None:
        value = fsum(getattr(row, name) for row in rows)
    elif count := sum(getattr(row, unit) for row in rows):
        value = fsum((getattr(row, name) or 0) * getattr(row, unit) for row in rows) / count
    else:
        return False, f"Nothing to measure: there were no {unit}."
    value = round(value, 9)
    where = "within" if value <= ceiling else "over"
    # Enough digits that the figure on screen never seems to contradict the verdict.
    shown = next(
        s for n in range(2, 10) if ((s := round(value, n)) <= ceiling) == (value <= ceiling)
    )
    return value <= ceiling, f"{shown:,.12g} is {where} the ceiling of {ceiling:,.12g}."
