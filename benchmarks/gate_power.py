"""How often the paired gate fails an unchanged noisy engine, and how large a drop it finds.

    python -m benchmarks.gate_power [TRIALS]

The simulated engine passes 70% of probes. Some probes are flaky, and each play of one is a toss
at that rate. The others always come out the same. Besides, a play of a case can go badly as a
whole, as when an ingest does, and then loses each of its passes by the same chance. A drop makes
probes fail that would have passed, spread over the suite or within its largest axis.
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np

from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.report.statistics.significance import SCORES_LEVEL, find_drops
from pytest_memeval.suites.loading import load_suite

RATE = 0.7
POWER = 0.8
LOCOMO_QUESTIONS = (150, 81, 152, 199, 178, 123, 150, 191, 156, 156)


@dataclass(frozen=True)
class Noise:
    flaky: float
    bad_plays: float = 0.05
    lost_in_bad_play: float = 0.1


NOISES = {"10% flaky": Noise(0.1), "30% flaky": Noise(0.3), "all flaky": Noise(1.0)}


class Shape:
    """A suite, as the axis of each probe of each case."""

    def __init__(self, cases):
        self.case = np.array([number for number, axes in enumerate(cases) for _ in axes])
        names = np.array([axis or "" for axes in cases for axis in axes])
        self.axes = {name: names == name for name in sorted(set(names) - {""})}
        self.members = {name: np.unique(self.case[mask]) for name, mask in self.axes.items()}
        self.largest = max(self.members, key=lambda name: len(self.members[name]), default=None)


def lifecycle(tier):
    suite = load_suite(SuiteRequest(name="lifecycle", tier=tier), {})
    return Shape([[probe.axis for probe in case.probes] for case in suite.cases])


def locomo():
    mix = ["multi_hop", "temporal", None, None, None]
    return Shape([[mix[n % 5] for n in range(size)] for size in LOCOMO_QUESTIONS])


def longmemeval():
    sizes = Counter(multi_hop=121, temporal=127, correction=72)
    return Shape([[axis] for axis in sizes.elements()] + [[None]] * 150)


def trips(shape, noise, rng, loss=0.0, axis=None):
    """Whether the gate fails, if the later run loses each pass by the chance `loss`."""
    size, cases = len(shape.case), shape.case[-1] + 1
    chance = np.where(rng.random(size) < noise.flaky, RATE, rng.random(size) < RATE)

    def play():
        spoiled = (rng.random(cases) < noise.bad_plays)[shape.case] * noise.lost_in_bad_play
        return (rng.random(size) < chance * (1 - spoiled)).astype(float)

    kept = rng.random(size) >= loss * (shape.axes[axis] if axis else 1)
    change = play() * kept - play()
    by_axis = {
        name: np.bincount(shape.case, change * mask)[shape.members[name]].tolist()
        for name, mask in shape.axes.items()
    }
    whole, axes = find_drops(np.bincount(shape.case, change).tolist(), by_axis, SCORES_LEVEL)
    return any(finding.status == "failed" for finding in (whole, *axes.values()))


def trip_rate(shape, noise, trials, loss=0.0, axis=None):
    rng = np.random.default_rng(0)
    return sum(trips(shape, noise, rng, loss, axis) for _ in range(trials)) / trials


def smallest_drop(shape, noise, trials, axis=None):
    """The fewest points of pass rate that the gate finds with POWER, or None if no drop will do."""
    low, high = 0, round(RATE * 100)

    def is_found(points):
        return trip_rate(shape, noise, trials, points / 100 / RATE, axis) >= POWER

    if not is_found(high):
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_found(middle) else (middle, high)
    return high


def main(trials=2000):
    shapes = {
        "lifecycle:mini": lifecycle("mini"),
        "lifecycle:full": lifecycle("full"),
        "LoCoMo": locomo(),
        "LongMemEval": longmemeval(),
    }
    print("| Suite | Cases | Noise | False alarms | Drop found | In one axis |")
    print("|---|--:|---|--:|--:|--:|")
    for name, shape in shapes.items():
        for label, noise in NOISES.items():
            drops = (smallest_drop(shape, noise, trials // 10, a) for a in (None, shape.largest))
            cells = [name, shape.case[-1] + 1, label, f"{trip_rate(shape, noise, trials):.1%}"]
            cells += [drop or "none" for drop in drops]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
