"""A job is one case, on one engine, in one run: the unit of play, scheduling and resuming."""

from dataclasses import dataclass
from typing import Any

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.result import SUT_ARM, CaseResult, Result, Score
from pytest_memeval.cases.suite import CaseRef, Suite

# (suite, case, engine, run)
JobKey = tuple[str, str, str, int]


@dataclass(frozen=True, kw_only=True)
class Job:
    suite: Suite
    case: CaseRef
    # The selected probes of the case.
    probes: tuple[ProbeRef, ...]
    engine: str
    arm: str = SUT_ARM
    run: int = 1
    seed: int = 0

    @property
    def key(self) -> JobKey:
        return self.suite.name, self.case.id, self.engine, self.run

    def probe_id(self, probe: ProbeRef) -> str:
        return f"{self.suite.name}::{self.case.id}::{probe.id}"

    def result(self, probe: ProbeRef, score: Score, arm: str | None = None) -> Result:
        result = Result(
            id=self.probe_id(probe),
            suite=self.suite.name,
            case=self.case.id,
            axis=probe.axis,
            track=probe.track,
            engine=self.engine,
            arm=arm or self.arm,
            run=self.run,
            seed=self.seed,
            case_hash=self.case.hash,
            former_hash=self.case.former_hash,
            cluster=probe.cluster or self.case.cluster,
            tags=dict(probe.tags),
            **vars(score),
        )
        # With every field in it, this set is half of a result's size.
        result.model_fields_set.clear()
        return result

    def has_case_of(self, stored: Result) -> bool:
        return stored.case_hash in (self.case.hash, self.case.former_hash)

    def case_result(self, results: list[Result], **fields: Any) -> CaseResult:
        return CaseResult(
            suite=self.suite.name,
            case=self.case.id,
            engine=self.engine,
            arm=self.arm,
            run=self.run,
            results=results,
            **fields,
        )

    def errored(self, error: str) -> CaseResult:
        """The result of a job that could not be played, or whose worker died."""
        score = Score(outcome="errored", reason=error.partition("\n")[0])
        return self.case_result([self.result(probe, score) for probe in self.probes], error=error)
