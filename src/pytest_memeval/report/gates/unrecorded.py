"""Probes for which an engine has no baseline: whether one was meant to gate them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pytest_memeval.cases.result import Result
from pytest_memeval.errors import InputError
from pytest_memeval.report.gates.baseline_file import Baseline, entry_name, read_baseline


def other_baselines(folder: Path, engines: Sequence[str]) -> Iterator[tuple[str, Baseline]]:
    """Those of the engines that are not in this run."""
    for path in sorted(folder.glob("*.ambr")):
        if path.stem not in engines:
            with suppress(InputError):
                yield path.stem, read_baseline(path)


def would_gate(baseline: Baseline, results: Sequence[Result], *, measured: bool) -> bool:
    """Whether `baseline` has a say on `results`. They are `measured` if a miss is no failure."""
    recorded = ((baseline.entries.get(entry_name(result)), result) for result in results)
    return any(
        entry and (measured or entry.outcome == "passed" != result.outcome)
        for entry, result in recorded
    )


def former_suite(
    baseline: Baseline, results: Sequence[Result], running: Sequence[str]
) -> str | None:
    """The suite under whose name `baseline` has these very cases, if that one is not running."""
    cases = {(result.id.partition("::")[2], hash) for result in results for hash in result.hashes}
    for name, entry in baseline.entries.items():
        suite, _, probe = name.partition("::")
        if suite not in running and (probe, entry.case_hash) in cases:
            return suite
    return None
