"""What a run's model calls will cost, worked out before any is made."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import chain
from pathlib import Path

from pytest_memeval.cases.job import Job
from pytest_memeval.errors import InputError
from pytest_memeval.models.access import access_of
from pytest_memeval.models.bill import Bill, dollars
from pytest_memeval.models.calls import Load
from pytest_memeval.models.prices import cost_of, require_price
from pytest_memeval.play.padding import Padding
from pytest_memeval.run.runner import ENGINES_WITH_MODELS
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import ModelSettings, judge_model, reader_model
from pytest_memeval.suites.loading import definition_of
from pytest_memeval.suites.prompts import judge_prompts
from pytest_memeval.text import one_line, plural

_REMEDY = "Raise the limit with --memeval-max-cost, or ask less with --memeval-sample."
_IDLE_JUDGE = 'The judge has no answers to judge. For those, set mode = "harness" under [answer].'
_ROLES = ("extractor", "embedder", "reader", "judge")


@dataclass
class Row:
    arm: str
    role: str
    model: ModelSettings
    load: Load


def check_cost(
    settings: Settings,
    jobs: Sequence[Job],
    folder: Path,
    *,
    roles: Collection[str] = _ROLES,
    remedy: str = _REMEDY,
) -> str | None:
    """The estimate to print, if any call is planned. Raises InputError past the cost limit."""
    rows = [row for row in estimate(settings, jobs) if row.role in roles and row.load.calls]
    if not rows:
        # In a scenario it still settles what is undecided, which cannot be foreseen.
        unused = jobs and all(job.suite.kind == "benchmark" for job in jobs)
        idle = unused and settings.answer.mode == "none" and judge_model(settings.judge)
        return _IDLE_JUDGE if idle else None
    return check_rows(settings, rows, folder, remedy)


def check_rows(settings: Settings, rows: Sequence[Row], folder: Path, remedy: str) -> str:
    """The same for any calls."""
    for row in rows:
        if settings.replay != "only":
            access_of(row.model)
            require_price(row.model, settings.models.prices, settings.max_cost)
    costs = [price(settings, row.model, row.load) for row in rows]
    known = sum(cost or 0 for cost in costs)
    total = f"about {dollars(known)}"
    if None in costs:
        total = f"{total} and an unknown amount" if known else "cost unknown"
    calls = plural(round(sum(row.load.calls for row in rows)), "model call")
    lines = [f"Estimate, before the cache: {calls}, {total} (limit {dollars(settings.max_cost)})"]
    lines += _table(rows, costs)
    for name in sorted({row.model.model for row, c in zip(rows, costs, strict=True) if c is None}):
        lines.append(
            f"The limit cannot cover {name!r}, whose price is unknown. Set it in [models.prices]."
        )
    spent = Bill(folder).spent()
    if spent:
        lines.append(f"This run has already spent {dollars(spent)}.")
    if known and known + spent > settings.max_cost and settings.replay != "only":
        raise InputError("\n".join(["The run would pass its cost limit.", *lines, remedy]))
    return "\n".join(lines)


def price(settings: Settings, model: ModelSettings, load: Load) -> float | None:
    # Some prices rise with the size of a call, so the total must not be priced as one.
    sizes = round(load.input_tokens / load.calls), round(load.output_tokens / load.calls)
    each = cost_of(model, settings.models.prices, *sizes)
    return None if each is None else each * load.calls


def estimate(settings: Settings, jobs: Sequence[Job]) -> list[Row]:
    groups: dict[tuple[str, str], list[Job]] = defaultdict(list)
    for job in jobs:
        groups[job.suite.name, job.engine].append(job)
    models = {"reader": reader_model(settings.answer), "judge": judge_model(settings.judge)}
    totals: dict[tuple[str, str, str], Row] = {}
    prompts, with_controls = judge_prompts(settings.judge), set()
    for (suite, _), group in groups.items():
        # Beside a second engine, the controls come from the cache.
        controls = not (settings.models.cache and suite in with_controls)
        with_controls.add(suite)
        playing = definition_of(suite).playing
        count = min(len(group), playing.cases_read or len(group))
        read = [group[n * len(group) // count] for n in range(count)]
        scale = sum(len(job.probes) for job in group) / sum(len(job.probes) for job in read)
        for job in read:
            answering = (
                Row(arm, role, model, load)
                for arm, role, load in playing.expected_loads(
                    job, settings, prompts, controls=controls
                )
                if (model := models[role])
            )
            for row in chain(_engine_rows(settings, job), answering):
                key = row.arm, row.role, row.model.model
                totals.setdefault(key, replace(row, load=Load())).load.add(row.load, scale)
    return list(totals.values())


def _engine_rows(settings: Settings, job: Job) -> Iterator[Row]:
    """The calls of a built-in engine that has models of its own."""
    if job.engine not in ENGINES_WITH_MODELS:
        return
    from pytest_memeval.adapters.rag.estimate import planned_calls

    steps = definition_of(job.suite.name).playing.expected_steps(job)
    if settings.padding == "facts":
        steps = Padding(job.case.load().padding).applied(steps)
    for part in planned_calls(job.engine, settings.engines.get(job.engine, {}), steps):
        load = Load(part.calls, part.input_tokens, part.output_tokens)
        yield Row(job.arm, part.role, part.model, load)


def _table(rows: Sequence[Row], costs: Sequence[float | None]) -> list[str]:
    cells = [["arm", "role", "model", "calls", "tokens in", "out", "cost"]]
    for row, cost in zip(rows, costs, strict=True):
        amounts = [f"{amount:,.0f}" for amount in astuple(row.load)]
        names = [one_line(row.arm, 20), row.role, one_line(row.model.model, 24)]
        cells.append([*names, *amounts, dollars(cost)])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    layout = "".join(f"  {{:{side}{width}}}" for side, width in zip("<<<>>>>", widths, strict=True))
    return [layout.format(*line) for line in cells]
