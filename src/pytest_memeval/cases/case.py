"""A case is one timeline of steps against one fresh memory; a probe is a question on it.

Ids, sessions and scopes here are the suite's own. The player swaps them for opaque ones on the
way to an adapter, and back. A scope's names survive as a suffix, so they must carry no label.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import Score
from pytest_memeval.contract import Event, Fact, Grant, Query, Request


@dataclass(frozen=True, slots=True)
class Ingest:
    """Events of one session and one scope."""

    events: tuple[Event, ...]


@dataclass(frozen=True, slots=True)
class Write:
    fact: Fact


@dataclass(frozen=True, slots=True)
class Consolidate:
    request: Request


@dataclass(frozen=True, slots=True)
class Forget:
    request: Request


@dataclass(frozen=True, slots=True)
class Share:
    grant: Grant


@dataclass(frozen=True, slots=True)
class Revoke:
    grant: Grant


@dataclass(frozen=True, slots=True)
class Restart:
    pass


@dataclass(frozen=True, slots=True)
class Reset:
    """A reset in mid-case. Scopes keep their names, so whatever it leaves behind shows."""


@dataclass(frozen=True, slots=True)
class Pause:
    """Real time, in which an engine's background work can finish."""

    seconds: float


@dataclass(frozen=True, slots=True)
class Together:
    """Writes that overlap on a `concurrent` engine, and go in order on any other."""

    steps: tuple[Ingest | Write, ...]


@dataclass(frozen=True, slots=True)
class Ask:
    """A read. Its reply is recorded under `id`."""

    id: str
    query: Query


@dataclass(frozen=True, slots=True)
class Export:
    """A read of all that a scope holds. Its reply is recorded under `id`."""

    id: str
    request: Request


Step = (
    Ingest
    | Write
    | Consolidate
    | Forget
    | Share
    | Revoke
    | Restart
    | Reset
    | Pause
    | Together
    | Ask
    | Export
)


def one_by_one(steps: Iterable[Step]) -> Iterator[Step]:
    """With each `Together` replaced by its writes."""
    for step in steps:
        yield from step.steps if isinstance(step, Together) else (step,)


@dataclass(frozen=True, kw_only=True, slots=True)
class ProbeRef:
    """What collection knows of a probe. `id` is unique in its case, and part of the node id."""

    id: str
    axis: str | None = None
    track: str | None = None
    # Further ways to break results down, such as {"question_type": "temporal"}.
    tags: Mapping[str, str] = field(default_factory=dict)
    # In place of its case's cluster, where one case holds independent histories.
    cluster: str | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Probe:
    ref: ProbeRef
    # Ids of the reads that it judges. The first is its question.
    reads: tuple[str, ...]
    # Whatever its case's scorer judges by.
    expect: object
    # Optional methods and features without which it is unsupported.
    needs: frozenset[str] = frozenset()


class Scorer(Protocol):
    def score(
        self, case: "Case", recording: Recording, probes: Sequence[Probe]
    ) -> dict[str, Score]:
        """Probe id -> its score. The engine has replied to each probe's question."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Case:
    id: str
    # May be lazy, but must give the same steps each time it is iterated.
    steps: Iterable[Step]
    probes: tuple[Probe, ...]
    # Needed as soon as a probe is scored.
    scorer: Scorer | None = None
    # In a public benchmark, a read that no selected probe judges is left out.
    independent_reads: bool = False
    # For each unit of retrieval, such as "session": event id -> the id of its unit.
    units: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Ids of the events that are only there to fill the memory.
    padding: frozenset[str] = frozenset()
