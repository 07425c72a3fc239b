"""Lining up two reports probe by probe, and telling when they measure different things."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_memeval.cases.result import SUT_ARM, Result
from pytest_memeval.report.envelope.differences import differences
from pytest_memeval.report.envelope.grouping import cluster_of, grouped, pool_of
from pytest_memeval.report.envelope.report import Report, SuiteInfo

Pair = tuple[Result, Result]


def conditions(
    suite: SuiteInfo, settings: Mapping[str, Any], models: Mapping[str, Any]
) -> dict[str, Any]:
    """What must agree for two runs of a suite to be comparable. The engine is free to differ."""
    answer = {key: value for key, value in models.get("answer", {}).items() if key != "controls"}
    return {
        "split": suite.split,
        "seed": settings.get("seed") if suite.seeded else None,
        "top_k": suite.top_k,
        "budget": suite.budget,
        "profile": settings.get("profile") if suite.kind == "benchmark" else None,
        "padding": settings.get("padding", "events") if suite.kind == "lifecycle" else None,
        "suites": {suite.name: settings.get("suites", {}).get(suite.name, {})},
        "answer": answer,
        "judge": models.get("judge"),
    }


def incomparable(earlier: Report, later: Report) -> Iterator[str]:
    """How the conditions differ, for each suite that both reports ran."""
    before = {suite.name: suite for suite in earlier.suites if suite.selected}
    for suite in later.suites:
        if suite.selected and suite.name in before:
            then = conditions(before[suite.name], earlier.run.settings, earlier.run.models)
            now = conditions(suite, later.run.settings, later.run.models)
            if changed := differences(then, now):
                yield f"in {suite.name}, {'; '.join(changed)}"


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """One suite on one engine, before and after."""

    suite: SuiteInfo
    engine: str
    # None if the earlier report has nothing to set against it.
    earlier_engine: str | None
    pairs: Sequence[Pair]
    # The same probe, in a case that has changed.
    changed: Sequence[Pair]
    # The later probes that the earlier run did not ask, and the other way round.
    new: Sequence[Result]
    dropped: Sequence[Result]
    # Whether the later run asked all of the earlier one's tier, so that what it dropped is gone.
    whole: bool
    # The optional methods and features that only the earlier engine had.
    lost_capabilities: Sequence[str]

    @property
    def unpaired(self) -> list[str]:
        """Ids of the later probes that have no partner in any run."""
        lone = {result.id for result in (*self.new, *(later for _, later in self.changed))}
        return sorted(lone.difference(later.id for _, later in self.pairs))


def pair_reports(earlier: Report, later: Report) -> Iterator[Pairing]:
    """One pairing for each pool of suites and each engine under test in `later`."""
    before, after = _tested(earlier), _tested(later)
    suites = {suite.name: suite for suite in later.suites}
    tiers = {suite.name: suite.tier for suite in earlier.suites}
    for pool, engines in after.items():
        old = before.get(pool, {})
        for engine, results in engines.items():
            partner = partner_of(engine, old)
            known = {_key(result): result for result in old.get(partner or "", ())}
            found = [(known[_key(r)], r) for r in results if _key(r) in known]
            asked, known_ids = {result.id for result in results}, {id for id, _ in known}
            suite = suites[results[0].suite]
            yield Pairing(
                suite=suite,
                engine=engine,
                earlier_engine=partner,
                pairs=pair_results(known.values(), results),
                changed=[pair for pair in found if not same_case(pair)],
                new=[result for result in results if result.id not in known_ids],
                dropped=[result for result in known.values() if result.id not in asked],
                whole=suite.selected == suite.probes and suite.tier == tiers.get(suite.name),
                lost_capabilities=sorted(
                    _capabilities(earlier, partner) - _capabilities(later, engine)
                ),
            )


def partner_of(engine: str, earlier: Collection[str]) -> str | None:
    """A lone earlier engine is the yardstick whatever its name."""
    return engine if engine in earlier else next(iter(earlier)) if len(earlier) == 1 else None


def pair_results(earlier: Iterable[Result], later: Iterable[Result]) -> list[Pair]:
    """The same probe of the same case in the same run. Those of a cluster are side by side."""
    known = {_key(result): result for result in earlier}
    found = ((known[_key(result)], result) for result in later if _key(result) in known)
    return sorted(filter(same_case, found), key=lambda pair: cluster_of(pair[1]))


def _tested(report: Report) -> dict[str, dict[str, list[Result]]]:
    pools = grouped((r for r in report.probes if r.arm == SUT_ARM), lambda r: pool_of(r.suite))
    return {name: grouped(results, lambda r: r.engine) for name, results in pools.items()}


def _capabilities(report: Report, engine: str | None) -> set[str]:
    rows = (row for row in report.engines if (row.engine, row.arm) == (engine, SUT_ARM))
    return {name for row in rows for name in row.capabilities}


def _key(result: Result) -> tuple[str, int]:
    return result.id, result.run


def same_case(pair: Pair) -> bool:
    return pair[0].case_hash in pair[1].hashes or pair[1].case_hash in pair[0].hashes
