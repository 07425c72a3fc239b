"""What a run cost: time, tokens and money."""

from collections.abc import Iterator, Sequence
from math import ceil, fsum

from pytest_memeval.cases.result import CaseResult, ModelUse, Result
from pytest_memeval.report.envelope.grouping import arm_key, grouped
from pytest_memeval.report.envelope.report import Latency, Usage
from pytest_memeval.report.statistics.metrics import mean


def percentile(ordered: Sequence[float], percent: int) -> float | None:
    """By nearest rank, so it is always a time that was seen."""
    return ordered[ceil(len(ordered) * percent / 100) - 1] if ordered else None


def latency_rows(cases: Sequence[CaseResult]) -> Iterator[Latency]:
    for (suite, engine, arm), played in grouped(cases, arm_key).items():
        for operation in sorted({name for case in played for name in (*case.timings, *case.cold)}):
            seconds = sorted(time for case in played for time in case.timings.get(operation, ()))
            cold = [case.cold[operation] for case in played if operation in case.cold]
            yield Latency(
                suite=suite,
                engine=engine,
                arm=arm,
                operation=operation,
                calls=len(seconds),
                p50=percentile(seconds, 50),
                p95=percentile(seconds, 95),
                p99=percentile(seconds, 99),
                total=fsum(seconds),
                cold=max(cold, default=None),
            )


def usage_rows(cases: Sequence[CaseResult], results: Sequence[Result]) -> Iterator[Usage]:
    cases_by_arm = grouped(cases, arm_key)
    for (suite, engine, arm), on_arm in grouped(results, arm_key).items():
        played = cases_by_arm.get((suite, engine, arm), [])
        sizes = [r.context_tokens for r in on_arm if r.context_tokens is not None]
        names = sorted({name for case in played for name in case.usage})
        yield Usage(
            suite=suite,
            engine=engine,
            arm=arm,
            context_tokens_mean=mean(sizes),
            context_tokens_max=max(sizes, default=None),
            refusals=sum(len(case.refusals) for case in played),
            totals={name: fsum(case.usage.get(name, 0) for case in played) for name in names},
        )


def model_use_rows(cases: Sequence[CaseResult]) -> Iterator[ModelUse]:
    every = (use for case in cases for use in case.model_use)
    for (arm, role, model), uses in sorted(
        grouped(every, lambda use: (use.arm, use.role, use.model)).items()
    ):
        costs = [use.cost for use in uses if use.cost is not None]
        yield ModelUse(
            arm=arm,
            role=role,
            model=model,
            calls=sum(use.calls for use in uses),
            cache_hits=sum(use.cache_hits for use in uses),
            input_tokens=sum(use.input_tokens for use in uses),
            output_tokens=sum(use.output_tokens for use in uses),
            # A sum with a part missing would understate the bill.
            cost=fsum(costs) if len(costs) == len(uses) else None,
        )
