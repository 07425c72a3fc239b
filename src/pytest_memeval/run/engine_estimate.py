"""What an engine's own model calls will cost. Only its earlier bills can tell, so they are kept."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.cases.bill import CONFIRMING, READS, CaseBill
from pytest_memeval.cases.case import Ask, Ingest, Together, Write
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import CaseResult, Record
from pytest_memeval.errors import InputError
from pytest_memeval.files import RUNS_FOLDER, runs_folder, write_atomic
from pytest_memeval.play.padding import Padding
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.run.plan import Plan
from pytest_memeval.run.runner import ENGINES_WITH_MODELS
from pytest_memeval.settings.gateway import GatewaySettings
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.suites.loading import definition_of
from pytest_memeval.text import plural

BILLS = "engine-bills-v1.json"

# With no earlier bill: the tokens in and out of one call, which each event is taken to cause.
_GUESS = (1000, 150)
_GUESSES = {"mem0": (8500, 150)}
_UNITS = ("events", "facts", "queries")


class History(Record):
    capabilities: list[str]
    # By `_key`.
    cases: dict[str, CaseBill]


@dataclass
class _Sum:
    calls: float = 0
    tokens: float = 0
    cost: float = 0
    unpriced: set[str] = field(default_factory=set)

    def add(self, bill: CaseBill, times: dict[str, float] | None = None) -> None:
        """`times` scales the calls that each unit caused."""
        for line in (line for line in bill.lines if line.operation != CONFIRMING):
            writes = "events" if bill.events and line.operation != "write" else "facts"
            factor = times["queries" if line.operation in READS else writes] if times else 1
            self.calls += line.calls * factor
            self.tokens += line.tokens * factor
            self.cost += (line.cost or 0) * factor
            if line.cost is None:
                self.unpriced.add(line.model)

    def __str__(self) -> str:
        from pytest_memeval.models.bill import dollars

        cost = f"about {dollars(self.cost)}"
        if self.unpriced:
            cost = f"{cost} and an unknown amount" if self.cost else "cost unknown"
        return f"{plural(round(self.calls), 'model call')}, {self.tokens:,.0f} tokens, {cost}"


def remember_bills(plan: Plan, jobs: Sequence[Job], cases: Sequence[CaseResult]) -> None:
    histories = _histories(plan)
    billed = {case.engine for case in cases if case.bill and case.bill.lines} | histories.keys()
    if not billed:
        return
    keys = {job.key: _key(plan, job) for job in jobs}
    for case in cases:
        key = keys.get((case.suite, case.case, case.engine, case.run))
        if key and case.engine in billed and case.bill and not case.error:
            history = histories.setdefault(case.engine, History(capabilities=[], cases={}))
            history.capabilities, history.cases[key] = case.capabilities, case.bill
    with suppress(OSError):
        text = json.dumps({engine: one.model_dump() for engine, one in histories.items()})
        write_atomic(runs_folder(plan.root) / BILLS, text)


def estimate_engines(plan: Plan, jobs: Sequence[Job], folder: Path) -> str | None:
    """The lines to print. Raises InputError if what was never played would pass the cost limit."""
    settings, histories = plan.settings, _histories(plan)
    lines, coming = [], 0.0
    for engine, own in grouped(jobs, lambda job: job.engine).items():
        if engine in ENGINES_WITH_MODELS:
            continue
        if history := histories.get(engine):
            whole, new = _from_history(plan, own, history)
            coming += whole.cost if settings.replay == "off" else new
            if whole.calls:
                lines.append(f"Estimate for {engine} from its earlier runs, before replay: {whole}")
        elif guess := _guess(plan, engine, own):
            lines.append(f"A first guess for {engine}, at one call for each event: {guess}")
    if not lines:
        return None
    # Every run comes here, and most need not import this.
    from pytest_memeval.models.bill import Bill, dollars

    if settings.replay != "only" and coming and coming + Bill(folder).spent() > settings.max_cost:
        start = f"The run would pass its cost limit of {dollars(settings.max_cost)}."
        remedy = (
            "Raise it with --memeval-max-cost, or ask less, such as with --memeval-padding=facts."
        )
        raise InputError("\n".join([start, *lines, remedy]))
    return "\n".join(lines)


def _key(plan: Plan, job: Job) -> str:
    return f"{job.case.hash} {len(job.probes)} {job.run} {plan.settings.padding}"


def _histories(plan: Plan) -> dict[str, History]:
    try:
        stored = json.loads((plan.root / RUNS_FOLDER / BILLS).read_bytes())
        return {engine: History.model_validate(one) for engine, one in stored.items()}
    except (OSError, ValueError, AttributeError, RecursionError):
        return {}


def _from_history(plan: Plan, jobs: Sequence[Job], history: History) -> tuple[_Sum, float]:
    """With the dollars of the cases that have no recordings yet."""
    whole, new = _Sum(), []
    for job in jobs:
        if bill := history.cases.get(_key(plan, job)):
            whole.add(bill)
        else:
            new.append(job)
    known, planned = whole.cost, _units(plan, new, set(history.capabilities))
    bills = history.cases.values()
    times = {u: planned[u] / max(sum(getattr(bill, u) for bill in bills), 1) for u in _UNITS}
    for bill in bills if new else ():
        whole.add(bill, times)
    return whole, whole.cost - known


def _guess(plan: Plan, engine: str, jobs: Sequence[Job]) -> _Sum | None:
    options = plan.engine_options(plan.engine(engine))
    llm = options.get("llm") if options.get("infer", True) else None
    is_own = engine not in BUILTIN_ENGINES and plan.settings.gateway != GatewaySettings()
    if not (is_own or llm or options.get("gateway")):
        return None
    from pytest_memeval.models.prices import cost_of

    sizes, each = _GUESSES.get(engine, _GUESS), None
    # A mistake in that table is reported when the engine starts.
    with suppress(ValueError):
        each = cost_of(ModelSettings.model_validate(llm), plan.settings.models.prices, *sizes)
    calls = _units(plan, jobs, None)["events"]
    return _Sum(calls, calls * sum(sizes), calls * (each or 0), {engine} if each is None else set())


def _units(plan: Plan, jobs: Sequence[Job], can: set[str] | None) -> dict[str, float]:
    """What an engine with these capabilities, or else with all, will be given."""
    totals: dict[str, float] = defaultdict(float)
    for suite, group in grouped(jobs, lambda job: job.suite.name).items():
        # Scenarios differ too much in size for a few to stand for all.
        most = (
            definition_of(suite).playing.cases_read if group[0].suite.kind == "benchmark" else 300
        )
        count = min(len(group), most or len(group))
        for job in (group[n * len(group) // count] for n in range(count)):
            for unit, amount in _units_of(plan, job, can):
                totals[unit] += amount * len(group) / count
    return totals


def _units_of(plan: Plan, job: Job, can: set[str] | None) -> Iterator[tuple[str, int]]:
    case, wanted = job.case.load(), {probe.id for probe in job.probes}
    asked = [p for p in case.probes if p.ref.id in wanted and (can is None or p.needs <= can)]
    if case.probes and not asked:
        return
    reads = {read for probe in asked for read in probe.reads}
    writes = can is None or "write" in can
    steps = definition_of(job.suite.name).playing.expected_steps(job)
    if writes and plan.settings.padding == "facts":
        steps = Padding(case.padding).applied(steps)
    for step in (one for s in steps for one in (s.steps if isinstance(s, Together) else [s])):
        if isinstance(step, Ingest):
            yield "events", len(step.events)
        elif isinstance(step, Write) and writes:
            yield "facts", 1
        elif isinstance(step, Ask) and (step.id in reads or not case.independent_reads):
            yield "queries", 1
