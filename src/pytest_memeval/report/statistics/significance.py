"""Whether scores fell by more than chance: an exact sign-flip test, and its correction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, fsum, gcd, log2
from typing import Literal

# How often an unchanged engine may fail a run: for lower scores, and for fewer probes scored.
# Together they make 5%.
SCORES_LEVEL = 0.045
COVERAGE_LEVEL = 0.005

# Changes are rounded to this many steps in all. The test is exact for the rounded changes.
_STEPS = 20_000


@dataclass(frozen=True)
class Finding:
    status: Literal["passed", "failed", "underpowered"]
    p_value: float
    # What the p-value had to reach.
    level: float

    @property
    def cases_needed(self) -> int:
        return cases_needed(self.level)


def cases_needed(level: float) -> int:
    """With fewer, even a drop in every case could be chance."""
    return ceil(-log2(level))


def drop_p_value(changes: Sequence[float]) -> float:
    """The chance of a total this low, if each change was as likely to go the other way."""
    import numpy

    moved = [rounded for change in changes if (rounded := round(change, 9))]
    if not moved:
        return 1.0
    scale = _STEPS / fsum(map(abs, moved))
    # Whole changes, and recall's halves and thirds, stay exact, so that ties stay ties.
    scale = scale // 60 * 60 or scale // 1 or scale
    steps = [max(1, round(abs(change) * scale)) for change in moved]
    common = gcd(*steps)
    steps = [step // common for step in steps]
    gained = sum(step for step, change in zip(steps, moved, strict=True) if change > 0)
    # chances[total] is the chance that the changes that go up add to `total`.
    chances = numpy.zeros(gained + 1)
    chances[0] = 1.0
    for step in sorted(steps):
        chances[step:] = chances[step:] + chances[:-step]
        chances *= 0.5
    return min(1.0, float(chances.sum()))


def find_drops(
    pooled: Sequence[float], axes: Mapping[str, Sequence[float]], level: float
) -> tuple[Finding, dict[str, Finding]]:
    """Test a suite and its axes, given the change in each case, at `level` in all.

    The suite gets half. The axes share the rest (Bonferroni), but those too small to reach their
    share take none (Tarone). Sizes alone decide that, so it cannot favour any result.
    """
    sizes = [len(changes) for changes in axes.values()]
    shares = (level / 2 / count for count in range(1, len(sizes) + 1))
    share = next(
        (s for n, s in enumerate(shares, 1) if sum(size >= cases_needed(s) for size in sizes) <= n),
        level / 2,
    )
    findings = {axis: _find(changes, share) for axis, changes in axes.items()}
    tested = any(finding.status != "underpowered" for finding in findings.values())
    return _find(pooled, level / 2 if tested else level), findings


def _find(changes: Sequence[float], level: float) -> Finding:
    p_value = drop_p_value(changes)
    if len(changes) < cases_needed(level):
        return Finding("underpowered", p_value, level)
    return Finding("failed" if p_value <= level else "passed", p_value, level)
