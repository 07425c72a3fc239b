"""Holding results against a baseline."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from pytest_memeval.cases.result import Result
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.gates.baseline_file import Baseline, entry_name
from pytest_memeval.text import plural

Standing = Literal["same", "regressed", "newly_passing", "changed", "new", "errored"]


def standing(baseline: Baseline, result: Result) -> Standing:
    if result.outcome == "errored":
        return "errored"
    entry = baseline.entries.get(entry_name(result))
    if entry is None:
        return "new"
    if entry.case_hash != result.case_hash:
        return "changed"
    if (entry.outcome == "passed") == (result.outcome == "passed"):
        return "same"
    return "regressed" if entry.outcome == "passed" else "newly_passing"


def baseline_gate(baseline: Baseline, results: Sequence[Result], name: str, command: str) -> Gate:
    """`results` are one engine's. `command` is what would record them."""
    groups: dict[str, list[str]] = defaultdict(list)
    for result in results:
        groups[standing(baseline, result)].append(entry_name(result))
    compared = sum(len(groups[key]) for key in ("same", "regressed", "newly_passing"))
    listed = {
        key: sorted(groups[key])
        for key in ("regressed", "newly_passing", "changed", "new")
        if groups[key]
    }
    message = f"{len(groups['regressed']):,} of {plural(compared, 'probe')} regressed"
    if ungated := len(groups["changed"]) + len(groups["new"]):
        message += f"; {ungated:,} new or changed, and not gated"
    # After an upgrade every case may have changed. Failures that were never recorded are not that.
    unrecorded = not (compared or groups["changed"]) and any(r.outcome == "failed" for r in results)
    if unrecorded:
        message = "Nothing to measure: it records none of these probes"
    failed = unrecorded or groups["regressed"]
    return Gate(
        kind="baseline",
        name=name,
        engine=results[0].engine,
        status="failed" if failed else "passed" if compared else "underpowered",
        message=message,
        probes=listed,
        advice=f"To record these results: {command}" if listed else None,
    )
