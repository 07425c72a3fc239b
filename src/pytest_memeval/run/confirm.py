"""Playing a case again where its result differs from the baseline: the `confirm` setting."""

from collections.abc import Callable
from dataclasses import replace

from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import SUT_ARM, UNMET, CaseResult, Result
from pytest_memeval.report.gates.baseline import LOSSES, standing
from pytest_memeval.report.gates.baselines import Baselines


def confirmed(
    first: CaseResult, job: Job, baselines: Baselines, play: Callable[[Job, int], CaseResult]
) -> CaseResult:
    """`first`, with the outcomes of later plays. `play` is given the number of each, from 1."""
    most = baselines.plan.settings.confirm
    results = {result.id: result for result in first.results if result.arm == SUT_ARM}
    case = first.model_copy()
    for take in range(1, most + 1):
        doubted = {id for id, result in results.items() if _in_doubt(result, baselines, most)}
        if not doubted:
            break
        probes = tuple(probe for probe in job.probes if job.probe_id(probe) in doubted)
        again = play(replace(job, probes=probes), take)
        for later in again.results:
            if later.arm == SUT_ARM and later.id in doubted:
                results[later.id] = results[later.id].replayed(later)
        case.model_use = [*case.model_use, *again.model_use]
        case.bill = case.bill and case.bill.with_confirming(again.bill)
    case.results = [results[r.id] if r.arm == SUT_ARM else r for r in first.results]
    return case


def _in_doubt(result: Result, baselines: Baselines, most: int) -> bool:
    if result.leaks or result.outcome not in ("passed", *UNMET):
        return False
    baseline = baselines.by_engine.get(result.engine)
    if not baselines.recording:
        # One play that agrees with the baseline settles it.
        return baseline is not None and standing(baseline, result) in (*LOSSES, "newly_passing")
    unconfirmed = result.model_copy(update={"replays": ()})
    newly_passing = baseline is not None and standing(baseline, unconfirmed) == "newly_passing"
    # An update asks more: to be recorded as a pass, it must pass half of the later plays.
    return (result.outcome != "passed" or newly_passing) and (
        2 * result.replays.count("passed") < most
    )
