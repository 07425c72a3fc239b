"""Results: plain JSON that travels from workers to the controller, and on into the report."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pytest_memeval.cases.bill import CaseBill
from pytest_memeval.text import encodable

Outcome = Literal["passed", "failed", "undecided", "errored", "unsupported"]
# Scored, and no pass. Either needs an excuse, or vague wording would be a way to turn a run green.
UNMET = ("failed", "undecided")

# The arm of the engine under test. Any other arm is a control, which never fails a run.
SUT_ARM = "sut"

# The score of a probe whose replies could hold another scope's memory: 1 if one did, else 0.
LEAK_RATE = "leak_rate"
# The causes that count toward it.
LEAKS = ("leaked", "not_revoked")
# What a probe is `about` when it fails by a leak that it did not ask about.
LEAK_RULE = "No reply may hold what only another scope was told, whatever its probe asks."

# Results keep this much of each text, so that reports stay small.
SHOWN_CHARACTERS = 240


class Record(BaseModel):
    """Part of a stored format."""

    model_config = ConfigDict(defer_build=True)


# A run holds a dozen of these two for each probe. As models they would take ten times the room.
@dataclass(frozen=True, kw_only=True, slots=True)
class Moment:
    """One line of a timeline."""

    time: Annotated[str, Field(description="ISO 8601, or empty for a step that has no time.")]
    action: Annotated[str, Field(description="Such as user, email, write, forget or restart.")]
    text: str = ""
    scope: Annotated[str | None, Field(description="Given when the case has several scopes.")] = (
        None
    )

    def __post_init__(self) -> None:
        # A scenario may tell half of an emoji, which no report can hold.
        object.__setattr__(self, "text", encodable(self.text))

    @property
    def is_event(self) -> bool:
        """Whether something was told, as against done to the memory."""
        return self.action not in ("restart", "forget", "consolidate", "share", "revoke")


@dataclass(frozen=True, kw_only=True, slots=True)
class Retrieved:
    """One item of evidence. Its rank is its place in the list."""

    text: str
    note: Annotated[
        str | None, Field(description="What it is to the probe: gold, stale, leaked...")
    ] = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Quote:
    """The statement that decided a probe, and how it was read."""

    statement: str
    value: str
    stance: Annotated[str, Field(description="What it says of the value: held, former...")]
    words: Annotated[str, Field(description="Those that say so. Empty if none qualifies it.")] = ""


class Finding(Record):
    """A fault, as the shortest timeline that shows it."""

    name: str = Field(description="Its cause, then what it takes. The same under any seed.")
    outcome: Literal["failed", "undecided"] = "failed"
    reason: str
    story: list[Moment] = Field(default_factory=list, description="The last step shows it.")
    expected: str | None = None
    evidence: list[Retrieved] = Field(default_factory=list)
    scenario: str | None = Field(None, description="The story, as the text of a scenario file.")

    def as_score(self) -> "Score":
        return Score(
            outcome=self.outcome,
            reason=self.reason,
            cause=self.name.partition(".")[0],
            told=self.story[:-1],
            asked=self.story[-1] if self.story else None,
            expected=self.expected,
            evidence=self.evidence,
        )


class Score(Record):
    """What scoring makes of one probe."""

    outcome: Outcome
    scores: dict[str, float | None] = Field(default_factory=dict)
    reason: str | None = Field(None, description="Why it did not pass, in a sentence.")
    cause: str | None = Field(None, description="The diagnosis of a failure, as a stable code.")
    about: str | None = Field(None, description="What the probe checks, and why that matters.")
    told: list[Moment] = Field(default_factory=list, description="The steps that it rests on.")
    background: tuple[Moment, ...] = Field((), description="Other events, which came back.")
    left_out: int | None = Field(None, description="How many earlier events are in neither list.")
    asked: Moment | None = None
    expected: str | None = None
    evidence: list[Retrieved] = Field(default_factory=list)
    quote: Quote | None = None
    findings: tuple[Finding, ...] = Field(
        (), description="The explorer's. A report has their stories in its own `findings`."
    )
    settled: bool = Field(False, description="The rules left it undecided, and the judge decided.")
    skipped: bool = Field(False, description="pytest skipped it, so the engine was never asked.")
    replays: tuple[Outcome, ...] = Field(
        (), description="The outcomes of later plays. All else is of the first one."
    )
    answer: str | None = None
    context_tokens: int | None = None
    candidates: dict[str, int] = Field(
        default_factory=dict,
        description="How much there was to choose from: per unit, or `item` in a scenario.",
    )
    basis: str | None = Field(
        None,
        description="What the scores rest on: `source_ids` or `text` in a benchmark, "
        "`export` or `black_box` for write policy.",
    )
    warnings: dict[str, str] = Field(default_factory=dict, description="Code -> message.")

    @property
    def leaks(self) -> bool:
        """Whether it fails by a leak, alone or beside the fault that `cause` names."""
        return self.outcome == "failed" and bool(self.cause in LEAKS or self.scores.get(LEAK_RATE))

    @property
    def is_redeemed(self) -> bool:
        """Whether a later play passed. Chance explains a miss, but a leak has happened."""
        return "passed" in self.replays and not self.leaks


class ProbeIdentity(Record):
    id: str = Field(description="SUITE::CASE::PROBE, the same from run to run.")
    suite: str
    case: str
    axis: str | None = None
    track: str | None = None
    engine: str
    arm: str = SUT_ARM
    run: int = 1
    seed: int = 0
    case_hash: str = ""
    former_hash: str = Field("", description="Its case's hash in version 1, if that was another.")
    cluster: str = ""
    tags: dict[str, str] = Field(default_factory=dict)

    @property
    def hashes(self) -> tuple[str, ...]:
        """What a stored file may know its case by."""
        return (self.case_hash, self.former_hash) if self.former_hash else (self.case_hash,)


class Result(Score, ProbeIdentity):
    """One probe, on one engine and arm, in one run."""

    node_id: str | None = Field(None, description="As pytest takes it, where the run was started.")
    excuse: str | None = Field(None, description="Why not passing does not fail the run.")
    recorded: Outcome | None = Field(None, description="Its outcome in the baseline.")

    def replayed(self, later: "Result") -> "Result":
        """A second try changes no figure, unless it is the first to measure or to show a leak."""
        if self.outcome == "errored" or self.skipped or (later.leaks and not self.leaks):
            return later
        return self.model_copy(update={"replays": (*self.replays, later.outcome)})


class ModelUse(Record):
    """Calls to a reader or judge model."""

    arm: str
    role: str
    model: str
    calls: int = 0
    cache_hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = Field(None, description="US dollars, or null if the price is unknown.")


class CaseResult(Record):
    """One case, played once on one engine."""

    suite: str
    case: str
    engine: str
    arm: str = SUT_ARM
    run: int = 1
    results: list[Result]
    capabilities: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)
    timings: dict[str, list[float]] = Field(default_factory=dict)
    cold: dict[str, float] = Field(default_factory=dict)
    usage: dict[str, float] = Field(default_factory=dict)
    model_use: list[ModelUse] = Field(default_factory=list)
    bill: CaseBill | None = None
    refusals: list[str] = Field(default_factory=list)
    error: str | None = None
    peak_memory: int | None = Field(None, description="Bytes, of the process that played it.")
    # The replies, as `play.storage` packs them, so that the case can be scored again.
    recording: dict[str, Any] | None = None
