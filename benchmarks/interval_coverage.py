"""How often a report's 95% intervals hold the true pass rate, by simulation.

    python -m benchmarks.interval_coverage [TRIALS]

Each cluster draws its own pass rate from a beta distribution. `agreement` is the intraclass
correlation: 0 when the probes of a cluster are independent, and 1 when they always agree.
"""

import sys
from itertools import product

import numpy as np

from pytest_memeval.report.statistics.intervals import Clusters

SHAPES = {
    "2 x 6": [6] * 2,
    "3 x 4": [4] * 3,
    "8 x 8": [8] * 8,
    "LoCoMo": [150, 81, 152, 199, 178, 123, 150, 191, 156, 156],
    "lopsided": [60, 20, 5, 5, 5, 5],
    "60 x 6": [6] * 60,
    "500 x 1": [1] * 500,
}
RATES = (0.5, 0.8, 0.95)
AGREEMENTS = (0.01, 0.1, 0.5)


def coverage(sizes, rate, agreement, trials, rng):
    """The share of intervals that hold `rate`, and their mean width."""
    clusters = Clusters(sizes, sum(sizes))
    weight = 1 / agreement - 1
    held = width = 0
    for _ in range(trials):
        rates = np.repeat(rng.beta(rate * weight, (1 - rate) * weight, len(sizes)), sizes)
        low, high = clusters.interval((rng.random(len(rates)) < rates).astype(float).tolist())
        held += low <= rate <= high
        width += high - low
    return held / trials, width / trials


def main(trials=2000):
    rng = np.random.default_rng(0)
    print(f"Lowest coverage over true rates of {RATES}, and the mean width at {RATES[0]}.")
    print(f"{'agreement':10}" + "".join(f"{agreement:>16}" for agreement in AGREEMENTS))
    for name, sizes in SHAPES.items():
        found = {key: coverage(sizes, *key, trials, rng) for key in product(RATES, AGREEMENTS)}
        cells = [
            f"{min(found[rate, a][0] for rate in RATES):.1%} ({found[RATES[0], a][1]:.2f})"
            for a in AGREEMENTS
        ]
        print(f"{name:10}" + "".join(f"{cell:>16}" for cell in cells))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
