"""A suite as collection sees it: names and labels, with each case loaded only to be played."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pytest_memeval.cases.case import Case, ProbeRef

TIERS = ("smoke", "mini", "full", "stress")
SPLITS = ("dev", "validation", "held_out")
# In a suite's details: the names of the models that labelled its data, if any did.
LABELLED_BY = "labelled_by"

# A missed `benchmark` question is a measurement. A missed `lifecycle` probe is a failure.
SuiteKind = Literal["lifecycle", "benchmark"]


@dataclass(frozen=True, kw_only=True)
class SuiteRequest:
    """What the user asked of one suite. `None` leaves the choice to the suite."""

    name: str
    tier: str | None = None
    data: Path | None = None
    split: str = "dev"
    seed: int = 0
    top_k: int | None = None
    budget: int | None = None
    profile: str = "default"
    # The settings table [suites.NAME].
    options: Mapping[str, Any] = field(default_factory=dict)
    # What relative paths in `options` start from.
    root: Path = field(default_factory=Path)


@dataclass(frozen=True, kw_only=True, slots=True)
class CaseRef:
    # Unique in its suite, and part of the node id: letters, digits, "_", "." and "-".
    id: str
    # Changes whenever the steps or the expectations do.
    hash: str
    # Cases that are not independent evidence, such as variants of a scenario, share a cluster.
    cluster: str
    probes: tuple[ProbeRef, ...]
    load: Callable[[], Case]
    # Takes many times as long as its neighbours, so workers should start on it early.
    large: bool = False
    # What files of version 1 have for its hash, if that was made in another way.
    former_hash: str = ""


@dataclass(frozen=True, kw_only=True)
class Suite:
    name: str
    kind: SuiteKind
    tier: str
    version: str
    hash: str
    cases: Sequence[CaseRef]
    top_k: int
    budget: int | None
    # See `CaseRef`.
    former_hash: str = ""
    # The metric that stands for the suite, such as "turn.recall@10".
    headline: str = "pass_rate"
    # Set by suites that have splits.
    split: str | None = None
    # Whether another seed gives other cases. Their ids stay the same.
    seeded: bool = False
    # Whether this is all of it: the whole published file, or the `full` or `stress` tier.
    whole: bool = False
    # Whether the user wrote its scenarios. A new one that fails then has no excuse.
    own: bool = False
    # Whether its failures come as named findings. Baselines and waivers then know those, under any
    # seed and options, in place of its probes.
    has_findings: bool = False
    # The tag that a sample is stratified by. Without one, it is the axis.
    stratum: str | None = None
    # Metric name, or a pattern with "*" -> whose formula it follows: "ours" or a protocol.
    protocols: Mapping[str, str] = field(default_factory=dict)
    # Each way in which this run departs from the benchmark's own protocol.
    departures: tuple[str, ...] = ()
    # The same for the way in which the run's settings have questions answered.
    answering_departures: tuple[str, ...] = ()
    # Stable code -> message.
    warnings: Mapping[str, str] = field(default_factory=dict)
    # Anything else for the report, as plain JSON: resolved options, licence, credit.
    details: Mapping[str, Any] = field(default_factory=dict)
