"""One final result per probe, however often its case was played."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from pytest_memeval.cases.bill import CaseBill
from pytest_memeval.cases.job import JobKey
from pytest_memeval.cases.result import CaseResult, Result
from pytest_memeval.run.packed import slimmed


def key_of(played: CaseResult | Result) -> JobKey:
    return played.suite, played.case, played.engine, played.run


class Ledger:
    """A rerun plays a case again. A probe counts once, with the result that pytest showed."""

    def __init__(self) -> None:
        self._plays: dict[JobKey, dict[str, CaseResult]] = {}
        self._chosen: dict[tuple[JobKey, str], str] = {}

    def add(self, play: str, case: CaseResult) -> None:
        """Add one play of a case. Unless told otherwise, a probe's last play counts."""
        self._plays.setdefault(key_of(case), {})[play] = case.model_copy(update={"recording": None})

    def choose(self, key: JobKey, probe_id: str, play: str) -> None:
        self._chosen[key, probe_id] = play

    def cases(self) -> list[CaseResult]:
        return [self._merged(key, plays) for key, plays in self._plays.items()]

    def _merged(self, key: JobKey, plays: dict[str, CaseResult]) -> CaseResult:
        if len(plays) == 1:
            return next(iter(plays.values()))
        final = {result.id: play for play, case in plays.items() for result in case.results}
        final = {probe: self._chosen.get((key, probe), play) for probe, play in final.items()}
        used = [case for play, case in plays.items() if play in final.values()]
        # A rerun of one probe brings only its result.
        fullest = max(used, key=lambda case: len(case.results))
        main = fullest if fullest.capabilities else next(iter(plays.values()))
        # Nor does it bring those of the reader's controls.
        controls = {
            (result.id, result.arm): result
            for case in plays.values()
            for result in case.results
            if result.arm != case.arm
        }
        later = [case.bill for case in plays.values() if case is not main]
        return main.model_copy(
            update={
                "results": [
                    result
                    for play, case in plays.items()
                    for result in case.results
                    if final[result.id] == play and result.arm == case.arm
                ]
                + list(controls.values()),
                "error": next((case.error for case in used if case.error), None),
                # Every call was paid for, whichever play counts.
                "model_use": [use for case in plays.values() for use in case.model_use],
                "bill": main.bill and reduce(CaseBill.with_confirming, later, main.bill),
            }
        )


def latest_results(plays: Iterable[CaseResult]) -> list[CaseResult]:
    """One CaseResult per job, from its plays in the order that they happened."""
    ledger = Ledger()
    for number, case in enumerate(plays):
        shared: dict[object, Any] = {}
        case.results = [slimmed(result, shared) for result in case.results]
        ledger.add(str(number), case)
    return ledger.cases()
