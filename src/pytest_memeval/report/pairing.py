"""Lining up two reports probe by probe, and refusing those that measure different things."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_memeval.report.envelope import Report, SuiteInfo
from pytest_memeval.report.grouping import cluster_of, grouped
from pytest_memeval.scoring.result import SUT_ARM, Result

Pair = tuple[Result, Result]


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What must agree for two runs of a suite to be comparable."""

    suite: SuiteInfo
    seed: int
    profile: str
    models: Mapping[str, Any]

    @classmethod
    def of(cls, report: Report, suite: SuiteInfo) -> "Conditions":
        run = report.run
        return cls(suite=suite, seed=run.seed, profile=run.profile, models=run.models)

    def differences(self, later: "Conditions") -> list[str]:
        before, after = self._named(), later._named()
        return [
            f"{name} was {before.get(name, 'not set')} and is now {after.get(name, 'not set')}"
            for name in before | after
            if before.get(name) != after.get(name)
        ]

    def _named(self) -> dict[str, object]:
        suite = self.suite
        named = {
            "split": suite.split,
            "top_k": suite.top_k,
            "budget": suite.budget,
            "profile": self.profile,
            "seed": self.seed if suite.seeded else None,
            **dict(_flattened(self.models if suite.kind == "benchmark" else {})),
        }
        return {name: value for name, value in named.items() if value is not None}


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """One suite on one engine, before and after."""

    suite: SuiteInfo
    engine: str
    # None if the earlier report has nothing to set against it.
    earlier_engine: str | None
    # The same probe of the same case in the same run. Those of a cluster are side by side.
    pairs: Sequence[Pair]
    # Ids of the later probes that have no partner: they are new, or their case changed.
    unpaired: Sequence[str]


def pair_reports(earlier: Report, later: Report) -> Iterator[Pairing]:
    """One pairing for each suite and each engine under test in `later`."""
    before, after = _tested(earlier), _tested(later)
    for suite in later.suites:
        old, new = before.get(suite.name, {}), after.get(suite.name, {})
        for engine, results in new.items():
            # A lone earlier engine is the yardstick whatever its name.
            partner = engine if engine in old else next(iter(old)) if len(old) == 1 else None
            known = {_key(result): result for result in old.get(partner or "", ())}
            pairs = [(known[_key(r)], r) for r in results if _key(r) in known]
            paired = {result.id for _, result in pairs}
            yield Pairing(
                suite=suite,
                engine=engine,
                earlier_engine=partner,
                pairs=sorted(pairs, key=lambda pair: cluster_of(pair[1])),
                unpaired=sorted({result.id for result in results} - paired),
            )


def _tested(report: Report) -> dict[str, dict[str, list[Result]]]:
    suites = grouped((r for r in report.probes if r.arm == SUT_ARM), lambda result: result.suite)
    return {name: grouped(results, lambda r: r.engine) for name, results in suites.items()}


def _key(result: Result) -> tuple[str, int, str]:
    return result.id, result.run, result.case_hash
