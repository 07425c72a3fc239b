"""The report as it is stored: flat lists, so that jq and pandas read it directly."""

from datetime import datetime
from typing import Any, Final, Literal

from pydantic import Field

from pytest_memeval.cases.bill import Amounts
from pytest_memeval.cases.result import Finding, ModelUse, Outcome, Record, Result
from pytest_memeval.report.envelope.gate import Gate

SCHEMA_VERSION: Final = 2

Status = Literal["final", "preliminary"]
Claim = Literal["retrieval", "lifecycle", "answer"]
Interval = tuple[float, float]

_AT_MOST = "A pass rate counts no undecided probe as a pass. This counts them all. Null with none."


class Verdict(Record):
    """Whether the run passed. The screen and the exit code follow it."""

    passed: bool
    reasons: list[str] = Field(default_factory=list, description="Why not, a sentence each.")


class Caveat(Record):
    """Something to know before trusting a figure."""

    code: str = Field(description="Stable from release to release.")
    message: str


class RunInfo(Record):
    """When, where and how the figures were made."""

    id: str
    started: datetime
    elapsed: float = Field(description="Seconds.")
    peak_memory: int | None = Field(description="Bytes, of the largest pytest process.")
    plugin_version: str
    contract_version: int
    editable_install: bool
    python: str
    platform: str
    commit: str | None = Field(description="Of the project that ran the tests.")
    uncommitted_changes: bool | None
    seed: int
    runs: int
    profile: str
    selection: dict[str, str] = Field(description="pytest's options that selected the probes.")
    options: list[str] | None = Field(None, description="Those that play a probe again as it was.")
    folder: str = Field(".", description="Where in the project pytest was started.")
    models: dict[str, Any] = Field(description="The reader and the judge, with prompt hashes.")
    settings: dict[str, Any] = Field(description="Without secrets and absolute paths.")
    interrupted: bool = Field(False, description="By Ctrl-C, or by something that stopped pytest.")
    settings_hash: str = Field(description="Covers every setting that can change a result.")


class SuiteInfo(Record):
    """One suite, and what its figures may claim."""

    name: str
    kind: Literal["lifecycle", "benchmark"]
    claim: Claim
    headline: str = Field(description="The metric that stands for the suite.")
    status: Status = "preliminary"
    status_reasons: list[str] = Field(default_factory=list)
    tier: str | None = None
    split: str | None = None
    version: str | None = None
    hash: str | None = None
    seeded: bool = Field(default=False, description="Whether another seed gives other cases.")
    whole: bool = Field(default=False, description="The whole published file, or a full tier.")
    has_findings: bool = Field(default=False, description="Whether it is gated by its findings.")
    top_k: int | None = None
    budget: int | None = Field(default=None, description="Tokens of evidence.")
    stratum: str | None = Field(default=None, description="The tag that gives a question's type.")
    probes: int = Field(description="How many it holds, before any sample or selection.")
    selected: int = Field(description="How many of them this run set out to ask.")
    sample: list[str] | None = Field(default=None, description="The probe ids that a sample chose.")
    departures: list[str] = Field(
        default_factory=list, description="From the benchmark's own protocol."
    )
    details: dict[str, Any] = Field(default_factory=dict)

    @property
    def deciding_metric(self) -> str:
        """Once questions are answered, the outcomes follow the answers and not the retrieval."""
        answered = self.claim == "answer" and "@" in self.headline
        return "pass_rate" if answered else self.headline


class EngineInfo(Record):
    """One engine, as it describes itself."""

    engine: str
    arm: str
    capabilities: list[str]
    metadata: dict[str, Any]


class Row(Record):
    """A figure for one suite, engine and arm."""

    suite: str
    engine: str
    arm: str = Field(description="`sut`, or the name of a control.")


class Metric(Row):
    """The mean of one score over one slice, weighted by probe."""

    name: str
    slice: dict[str, str] = Field(description="Empty for the whole suite.")
    value: float | None = Field(description="Null if nothing was measured.")
    at_most: float | None = Field(default=None, description=_AT_MOST)
    n: int = Field(description="How many results the mean is taken over.")
    interval: Interval | None = Field(description="95%. Null with fewer than two clusters.")
    clusters: int = Field(description="How many conversations or scenarios they come from.")
    claim: Claim
    protocol: str = Field(description="Whose formula it follows.")
    basis: str | None = Field(default=None, description="What the scores rest on, or `mixed`.")
    bypassed: int = Field(default=0, description="Results for which k covered every candidate.")
    by_run: list[float | None] | None = Field(default=None, description="Given with several runs.")
    spread: float | None = Field(default=None, description="The standard deviation of `by_run`.")


class Tally(Record):
    """What became of the planned probes. The six counts after `planned` add up to it."""

    planned: int
    passed: int
    failed: int
    undecided: int = 0
    errored: int
    unsupported: int
    not_run: int
    settled: int = Field(default=0, description="Passes and failures that the judge decided.")
    causes: dict[str, int] = Field(description="Failures by diagnosis, commonest first.")

    @property
    def scored(self) -> int:
        return self.passed + self.failed + self.undecided


class Counts(Tally, Row):
    """The outcomes in one slice."""

    slice: dict[str, str]


class AxisFigure(Record):
    """One line of the scorecard. The user's own scenarios and tests count with `lifecycle`."""

    suites: list[str]
    engine: str
    arm: str
    axis: str | None
    pass_rate: float | None
    at_most: float | None = Field(default=None, description=_AT_MOST)
    interval: Interval | None
    baseline: float | None = Field(description="The pass rate that the baseline records for them.")
    counts: Tally


class Latency(Row):
    """Seconds per call of one adapter method, without the first call in each process."""

    operation: str
    calls: int
    p50: float | None
    p95: float | None
    p99: float | None
    total: float
    cold: float | None = Field(description="The slowest of the first calls.")


class Usage(Row):
    """What an engine handed back and spent."""

    context_tokens_mean: float | None
    context_tokens_max: int | None
    refusals: int = Field(description="Writes that the engine declined.")
    totals: dict[str, float] = Field(description="The growth of each number in its `usage()`.")


class EngineBill(Amounts, Row):
    """An engine's own model calls through the gateway. Only `spent` counts later plays."""

    slice: dict[str, str] = Field(description="Empty for the whole suite, or an axis or a case.")
    models: list[str]
    writes: int = Field(description="Events ingested, and facts written.")
    queries: int
    calls_per_write: float | None = Field(description="Of all calls but those of a read.")
    tokens_per_write: float | None
    tokens_per_query: float | None


class Flaky(Row):
    """A probe that both passed and failed."""

    id: str
    outcomes: list[Outcome] = Field(description="Of each play, in the order of the runs.")
    rate: float | None = Field(default=None, description="The share of them that did not pass.")


class Group(Finding, Row):
    """One fault that the explorer found, however often it did."""

    count: int = Field(description="How many probes showed it.")
    example: str = Field(description="The id of the probe that this story is from.")
    excuse: str | None = Field(None, description="Why it does not fail the run, if it does not.")
    file: str | None = Field(None, description="Where its scenario was saved.")


class CaseError(Row):
    """Why a case could not be played."""

    case: str
    run: int
    error: str


class Report(Record):
    """The result of one pytest-memeval run."""

    schema_version: Literal[1, 2]
    status: Status = Field(description="`final` means that the protocol was followed.")
    status_reasons: list[str]
    verdict: Verdict
    warnings: list[Caveat]
    run: RunInfo
    suites: list[SuiteInfo]
    engines: list[EngineInfo]
    gates: list[Gate]
    axes: list[AxisFigure]
    metrics: list[Metric]
    counts: list[Counts]
    latency: list[Latency]
    usage: list[Usage]
    model_use: list[ModelUse]
    engine_bill: list[EngineBill] = Field(default_factory=list)
    flaky: list[Flaky]
    errors: list[CaseError]
    findings: list[Group] = Field(default_factory=list)
    probes: list[Result]

    def __repr__(self) -> str:
        # A notebook would otherwise print every probe.
        verdict = "passed" if self.verdict.passed else "failed"
        return f"<Report {self.run.id}: {verdict}, {self.status}, {len(self.probes):,} results>"

    __str__ = __repr__


def report_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Report.model_json_schema(),
        "title": "pytest-memeval report",
    }
