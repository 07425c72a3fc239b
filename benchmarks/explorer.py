"""The figures of docs/explorer.md.

Usage, from the project's root: python -m benchmarks.explorer speed|faults|alarms [NAME...]
"""

import sys
from statistics import median
from time import process_time

from pytest_memeval import evaluate
from tests.suites.explore.correct import CORRECT
from tests.suites.explore.independent.engine import FAULTS, Engine
from tests.suites.explore.support import first_failure

MOST_SECONDS, LEAST_FOUND, MOST_STEPS = 30, 0.9, 5


def speed(_):
    """The default tier on `reference`."""
    start = process_time()
    report = evaluate("reference", "explore")
    seconds = process_time() - start
    print(f"{len(report.probes)} timelines in {seconds:.1f} CPU-s (target {MOST_SECONDS})")
    return report.verdict.passed and seconds < MOST_SECONDS


def faults(names):
    """The default tier on each planted fault, up to the first timeline that fails."""
    steps, names = [], names or FAULTS
    for name in names:
        result = first_failure(Engine(name))
        steps += [len(result.findings[0].story)] if result and result.findings else []
        print(name, result and (result.case, [one.name for one in result.findings]), flush=True)
    print(f"found {len(steps)} of {len(names)}, in a median of {median(steps)} steps")
    return len(steps) >= LEAST_FOUND * len(names) and median(steps) <= MOST_STEPS


def alarms(names):
    """The tier `full` on each correct engine."""
    engines, passed = CORRECT | {"independent": Engine}, True
    for name in names or engines:
        report = evaluate(engines[name](), "explore:full")
        passes = sum(probe.outcome == "passed" for probe in report.probes)
        found = [(group.name, group.example) for group in report.findings]
        print(f"{name}: {passes:,} of {len(report.probes):,} passed {found}", flush=True)
        passed &= passes == len(report.probes)
    return passed


if __name__ == "__main__":
    measure = {"speed": speed, "faults": faults, "alarms": alarms}[sys.argv[1]]
    sys.exit(not measure(sys.argv[2:]))
