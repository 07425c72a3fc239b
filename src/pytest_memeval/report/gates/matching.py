"""Whether enough of a yardstick still fits the run for a gate to mean anything."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_memeval.cases.result import Result
from pytest_memeval.text import plural

# What a baseline or an earlier report recorded for a probe, and the probe's result now.
Recorded = tuple[str, Result]


@dataclass(frozen=True, kw_only=True)
class Matching:
    """One suite on one engine, against a baseline or an earlier report."""

    same: Sequence[Recorded]
    # The probe is recorded, but its case has changed.
    changed: Sequence[Recorded]
    new: Sequence[Result]
    # What is recorded for the probes that no longer exist.
    gone: Sequence[str]
    # Whether all of the suite ran.
    whole: bool

    def why_blind(self) -> str | None:
        """Why a broken engine could go unseen, if it could."""
        unknown = [*(result for _, result in self.changed), *self.new]
        misses = [result for result in unknown if result.outcome != "passed"]
        if not (self.whole or misses):
            return None
        stale = len(self.changed) + self._renamed(len(self.gone), len(self.new))
        if stale > len(self.same):
            total = plural(stale + len(self.same), "probe")
            return f"{stale:,} of its {total} no longer match: their cases changed or are gone"
        held = sum(before == "passed" for before, _ in self.same)
        lost = sum(before == "passed" != now.outcome for before, now in self.changed)
        lost += self._renamed(self.gone.count("passed"), len(misses))
        if lost > held:
            total = plural(lost + held, "passing probe")
            return f"{lost:,} of its {total} no longer match: their cases changed or are gone"
        if not self.same and any(r.skipped or r.outcome != "unsupported" for r in misses):
            return "it records none of these probes"
        return None

    def _renamed(self, gone: int, new: int) -> int:
        """In a part of the suite, a probe that is gone counts only if another took its place."""
        return gone if self.whole else min(gone, new)
