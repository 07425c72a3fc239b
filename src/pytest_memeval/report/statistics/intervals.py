"""95% intervals for a mean over probes that come in clusters.

They are closed-form, so the same results always give the same interval. docs/claims.md has the
method, and benchmarks/interval_coverage.py measures how often they cover the truth.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import fsum, sqrt
from operator import mul

from pytest_memeval.report.envelope.report import Interval

_Z = 1.959963984540054


def student_t(freedom: float) -> float:
    """The 97.5th percentile of Student's t, to 0.1% from three degrees of freedom up."""
    if freedom < 3:
        # The series below falls short here. A chord between exact values errs on the wide side.
        one, two, three = 12.706205, 4.302653, 3.182446
        return two + (2 - freedom) * (one - two if freedom < 2 else two - three)
    # Fisher's expansion in powers of 1 / freedom.
    terms = (_Z, 2.3722712, 2.8224986, 2.5558497, 1.5895341, 0.7328982)
    return fsum(term / freedom**power for power, term in enumerate(terms))


class Clusters:
    """How a list of values divides into consecutive clusters.

    `probes` is how many distinct probes the values come from: asking the same ones again must
    not pass for more evidence.
    """

    def __init__(self, sizes: Sequence[int], probes: int) -> None:
        self.count = len(sizes)
        self._sizes = sizes
        self._probes = probes
        self._n = n = sum(sizes)
        self._spans = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        if self.count < 2:
            return
        squares = sum(map(mul, sizes, sizes))
        # The sample size if the probes of a cluster always agreed.
        self._fewest = n * n / squares
        # A large cluster pulls the mean toward itself, so its residual understates its error.
        self._inflation = [n / (n - size) for size in sizes]
        # Satterthwaite's degrees of freedom, which fall when a few clusters dominate.
        weights = [size * size * more for size, more in zip(sizes, self._inflation, strict=True)]
        cross = (fsum(weights) ** 2 - fsum(map(mul, weights, weights))) / (n * n)
        self._t = student_t(max(1.0, n * n / (squares + cross)))

    def interval(self, values: Sequence[float]) -> Interval | None:
        """For the mean of scores."""
        if self.count < 2:
            return None
        mean = fsum(values) / self._n
        variance = self._variance(values, mean)
        if min(values) < 0 or max(values) > 1:
            reach = self._t * sqrt(variance)
            return (mean - reach, mean + reach) if min(values) < max(values) else None
        # Near 0 or 1 the data cannot show how much a cluster's probes agree. So the estimate is
        # blended with the worst case, which counts as much as one contrary probe.
        contrary = self._probes * mean * (1 - mean)
        estimated = self._probes * variance * (self._t / _Z) ** 2
        size = (contrary + 1) / (estimated + 1 / self._fewest)
        return _wilson(mean, max(size, self._fewest))

    def change_interval(self, changes: Sequence[float]) -> Interval | None:
        """For the mean of paired differences."""
        if self.count < 2:
            return None
        mean = fsum(changes) / self._n
        # As if one more probe had risen and one had fallen: no change is not no doubt.
        reach = self._t * sqrt(self._variance(changes, mean) + 2 / self._probes**2)
        limit = 1.0 if max(map(abs, changes)) <= 1 else float("inf")
        return max(mean - reach, -limit), min(mean + reach, limit)

    def _variance(self, values: Sequence[float], mean: float) -> float:
        """Of the mean: cluster-robust (CR2), and no less than if the probes were independent."""
        totals = map(fsum, map(values.__getitem__, self._spans))
        errors = [total - mean * size for total, size in zip(totals, self._sizes, strict=True)]
        clustered = fsum(map(mul, map(mul, errors, errors), self._inflation)) / self._n**2
        independent = (fsum(map(mul, values, values)) / self._n - mean * mean) / self._probes
        return max(clustered, independent)


def _wilson(share: float, size: float) -> Interval:
    """Wilson's score interval, corrected for continuity."""

    def lower(observed: float) -> float:
        share = observed - 0.5 / size
        if share <= 0:
            return 0.0
        pull = _Z * _Z / size
        reach = sqrt(pull * share * (1 - share) + pull * pull / 4)
        return max(0.0, (share + pull / 2 - reach) / (1 + pull))

    return lower(share), 1 - lower(1 - share)
