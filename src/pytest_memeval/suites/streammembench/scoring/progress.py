"""What has been said and judged about one anchor. Checkpoints store these."""

from pytest_memeval.cases.result import Record, Retrieved
from pytest_memeval.suites.streammembench.stream import FidelityMode


class Verdict(Record):
    affirmed: bool
    # The only part that an engine may see.
    feedback: str
    reason: str
    # Whether a judge model's feedback gave away a label, and was replaced.
    replaced: bool = False


class Turn(Record):
    answer: str
    verdict: Verdict
    # The start of what the engine retrieved, for the report.
    evidence: list[Retrieved]
    context_tokens: int
    # Whether the evidence held the fact, by overlap. For diagnosis alone.
    retrieved: bool


class Exchange(Record):
    """The part that goes into the memory, so that later anchors depend on it."""

    initial: Turn
    revised: Turn | None = None


class Fidelity(Record):
    mode: FidelityMode
    preserved: bool


class Progress(Record):
    fidelity: Fidelity | None = None
    exchange: Exchange | None = None
    followup: Turn | None = None

    @property
    def complete(self) -> bool:
        return bool(self.fidelity and self.exchange and self.followup)
