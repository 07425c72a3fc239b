"""Choosing a seeded sample of a suite's probes."""

from collections import defaultdict
from hashlib import blake2b

from pytest_memeval.cases.suite import Suite


def probe_ids(suite: Suite) -> list[str]:
    return [f"{suite.name}::{case.id}::{probe.id}" for case in suite.cases for probe in case.probes]


def stratified_sample(suite: Suite, size: int, seed: int) -> list[str]:
    """`size` probe ids in suite order, with each stratum in proportion to its size."""
    ids = probe_ids(suite)
    probes = (probe for case in suite.cases for probe in case.probes)
    strata: dict[str, list[str]] = defaultdict(list)
    for probe_id, probe in zip(ids, probes, strict=True):
        strata[(probe.tags.get(suite.stratum) if suite.stratum else probe.axis) or ""].append(
            probe_id
        )

    def draw(name: str) -> bytes:
        # A hash, not a generator: the same on every Python, and for any order of the file.
        return blake2b(f"{seed}\0{name}".encode(), digest_size=8).digest()

    sizes = {name: len(strata[name]) for name in sorted(strata, key=draw)}
    chosen = {
        probe_id
        for name, share in _shares(sizes, min(size, len(ids))).items()
        for probe_id in sorted(strata[name], key=draw)[:share]
    }
    return [probe_id for probe_id in ids if probe_id in chosen]


def _shares(sizes: dict[str, int], total: int) -> dict[str, int]:
    """One for each stratum if there are enough, then each to whichever is furthest behind."""
    shares = dict.fromkeys(sizes, 1 if total >= len(sizes) else 0)
    population = sum(sizes.values())
    for _ in range(total - sum(shares.values())):
        unfilled = (name for name in sizes if shares[name] < sizes[name])
        shares[max(unfilled, key=lambda n: sizes[n] * total - shares[n] * population)] += 1
    return shares
