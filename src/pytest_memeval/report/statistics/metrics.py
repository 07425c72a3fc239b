"""From results to the report's `metrics` and `counts`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import compress, repeat
from math import fsum, isfinite, sqrt
from operator import is_
from typing import Any

from pytest_memeval.cases.result import LEAK_RATE, SUT_ARM, ProbeIdentity, Result
from pytest_memeval.report.envelope.grouping import (
    cluster_of,
    grouped,
    natural_order,
    slice_fields,
    sliced,
)
from pytest_memeval.report.envelope.report import Claim, Counts, Interval, Metric, SuiteInfo, Tally
from pytest_memeval.report.statistics.intervals import Clusters

PASS_RATE = "pass_rate"
ANSWER_PREFIX = "answer."
ANSWER_ACCURACY = "answer.accuracy"
RETRIEVAL_METRIC = re.compile(r"(?P<unit>\w+)\.(?P<formula>\w+)@(?P<k>[0-9]{1,9})")

# The outcomes that count toward a pass rate, and what each counts as. To leave undecided
# probes out would raise the rate of an engine that words its faults vaguely.
SCORED = {"passed": 1.0, "failed": 0.0, "undecided": 0.0}

# Evidence is not untraceable at random: an engine that rewrites its memories can be measured just
# where it returns nothing. Past this share, a mean of the rest would mislead, so none is given.
_MOST_UNTRACED = 0.05


def lower_is_better(metric: str) -> bool:
    return metric in (LEAK_RATE, "write.duplicates") or ".stale_first@" in metric


def values_of(results: Sequence[Result], name: str) -> list[float | None]:
    """Each result's value of one metric, or None. An error is never a measurement."""
    if name == PASS_RATE:
        values = [SCORED.get(result.outcome) for result in results]
    else:
        values = [None if r.outcome == "errored" else r.scores.get(name) for r in results]
    if not isfinite(sum(filter(None, values))):
        values = [value if value is not None and isfinite(value) else None for value in values]
    if missing := values.count(None):
        gaps = list(compress(results, map(is_, values, repeat(None))))
        untraced = _untraced(gaps, name)
        if untraced > _MOST_UNTRACED * (untraced + len(values) - missing):
            return [None] * len(values)
    return values


def _untraced(results: Sequence[Result], name: str) -> int:
    """How many results have gold for this retrieval figure, yet could not be measured."""
    if name == PASS_RATE:
        skipped = (result for result in results if result.outcome == "unsupported")
        return sum("unattributed_evidence" in result.warnings for result in skipped)
    if RETRIEVAL_METRIC.fullmatch(name):
        return sum(r.scores.get(name, 0) is None for r in results if r.outcome != "errored")
    return 0


def measured_headline(suite: SuiteInfo, results: Sequence[Result]) -> str:
    """The suite's own, or the same for sessions if an engine under test cites nothing finer."""
    tested = [r for r in results if r.suite == suite.name and r.arm == SUT_ARM]
    coarse = [r for r in tested if "attributed_to_sessions" in r.warnings]
    by_session = f"session.{suite.headline.partition('.')[2]}"
    return by_session if any(by_session in r.scores for r in coarse) else suite.headline


def metric_names(results: Sequence[Result]) -> list[str]:
    names: set[str] = set().union(*(result.scores for result in results))
    return [PASS_RATE, *sorted(sorted(names - {PASS_RATE}), key=natural_order)]


def mean(values: Sequence[float]) -> float | None:
    return fsum(values) / len(values) if values else None


def at_most(scored: Sequence[Result]) -> float | None:
    """The pass rate if every undecided probe passed, or None if there is none."""
    outcomes = [result.outcome for result in scored]
    undecided = outcomes.count("undecided")
    return (outcomes.count("passed") + undecided) / len(outcomes) if undecided else None


def rounded(interval: Interval | None) -> Interval | None:
    """Outward, to six places."""
    return interval and (interval[0] * 1e6 // 1 / 1e6 + 0.0, -(-interval[1] * 1e6 // 1) / 1e6 + 0.0)


def clusters_of(results: Sequence[Result]) -> Clusters:
    """`results` must have those of one cluster side by side."""
    sizes = Counter(map(cluster_of, results))
    return Clusters(list(sizes.values()), len({result.id for result in results}))


def tally(probes: Sequence[ProbeIdentity]) -> Tally:
    """A probe that is no Result was not run."""
    results = [probe for probe in probes if isinstance(probe, Result)]
    outcomes = Counter(result.outcome for result in results)
    causes = Counter(r.cause for r in results if r.outcome == "failed" and r.cause)
    return Tally(
        planned=len(probes),
        passed=outcomes["passed"],
        failed=outcomes["failed"],
        undecided=outcomes["undecided"],
        errored=outcomes["errored"],
        unsupported=outcomes["unsupported"],
        not_run=len(probes) - len(results),
        settled=sum(result.settled for result in results),
        causes=dict(sorted(causes.items(), key=lambda cause: (-cause[1], cause[0]))),
    )


class _Measured:
    """The results behind a figure. Most metrics of a slice share them."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self.clusters = clusters_of(results)
        self._candidates: dict[str, Counter[int | None]] = {}

    @cached_property
    def basis(self) -> str | None:
        bases = {result.basis for result in self.results}
        if len(bases - {None}) > 1:
            return "mixed"
        return bases.pop() if len(bases) == 1 else None

    def bypassed(self, name: str) -> int:
        """How many of them had nothing to choose, because k covered every candidate."""
        if not (match := RETRIEVAL_METRIC.fullmatch(name)):
            return self._bypassed_scenarios
        unit, k = match["unit"], int(match["k"])
        if unit not in self._candidates:
            self._candidates[unit] = Counter(r.candidates.get(unit) for r in self.results)
        return sum(n for size, n in self._candidates[unit].items() if size and k >= size)

    @cached_property
    def _bypassed_scenarios(self) -> int:
        sizes = (result.candidates for result in self.results)
        return sum("item" in size and size.get("top_k", -1) >= size["item"] for size in sizes)

    def by_run(self, values: Sequence[float], runs: int) -> dict[str, Any]:
        if runs == 1:
            return {}
        means = [mean([values[i] for i in self._places.get(run + 1, ())]) for run in range(runs)]
        return {"by_run": means, "spread": _deviation([m for m in means if m is not None])}

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        return grouped(range(len(self.results)), lambda place: self.results[place].run)


def _deviation(values: Sequence[float]) -> float | None:
    if len(values) < 2:
        return None
    # Measured from the first value, so that equal runs give exactly 0.
    offsets = [value - values[0] for value in values]
    centre = fsum(offsets) / len(offsets)
    return sqrt(fsum((offset - centre) ** 2 for offset in offsets) / (len(offsets) - 1))


def count_rows(probes: Sequence[ProbeIdentity]) -> Iterator[Counts]:
    """For the probes of one suite, engine and arm."""
    for part, members in sliced(probes).items():
        yield Counts(**_arm(probes[0]), slice=slice_fields(part), **vars(tally(members)))


def metric_rows(
    probes: Sequence[ProbeIdentity], suite: SuiteInfo, protocols: Mapping[str, str], runs: int
) -> Iterator[Metric]:
    """For the probes of one suite, engine and arm."""
    arm = _arm(probes[0])
    always = {PASS_RATE, suite.headline}
    for part, members in sliced(sorted(probes, key=cluster_of)).items():
        results = [member for member in members if isinstance(member, Result)]
        shared: dict[bytes, _Measured] = {}
        for name in dict.fromkeys([suite.headline, *metric_names(results)]):
            column = values_of(results, name)
            present = bytes([value is not None for value in column])
            if part and name not in always and not any(present):
                continue
            if present not in shared:
                shared[present] = _Measured(list(compress(results, present)))
            measured = shared[present]
            values = [value for value in column if value is not None]
            claim = _claim(name, suite)
            yield Metric(
                **arm,
                name=name,
                slice=slice_fields(part),
                value=mean(values),
                at_most=at_most(measured.results) if name == PASS_RATE else None,
                n=len(values),
                interval=rounded(measured.clusters.interval(values)),
                clusters=measured.clusters.count,
                claim=claim,
                protocol=_protocol(name, protocols),
                basis=None if claim == "answer" else measured.basis,
                bypassed=0 if name == LEAK_RATE else measured.bypassed(_formula(name, suite)),
                **measured.by_run(values, runs),
            )


def _arm(probe: ProbeIdentity) -> dict[str, Any]:
    return {"suite": probe.suite, "engine": probe.engine, "arm": probe.arm}


def _claim(name: str, suite: SuiteInfo) -> Claim:
    if name.startswith(ANSWER_PREFIX):
        return "answer"
    return "retrieval" if RETRIEVAL_METRIC.fullmatch(name) else suite.claim


def _formula(name: str, suite: SuiteInfo) -> str:
    """With no judge, a question passes when all its gold is found in the headline's unit."""
    if (name, suite.claim) != (PASS_RATE, "retrieval"):
        return name
    return f"{suite.headline.partition('.')[0]}.recall_all@{suite.top_k}"


def _protocol(name: str, protocols: Mapping[str, str]) -> str:
    patterns = (protocol for pattern, protocol in protocols.items() if fnmatchcase(name, pattern))
    return protocols.get(name) or next(patterns, "ours")
