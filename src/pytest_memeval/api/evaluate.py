"""A whole run without pytest."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.cases.result import CaseResult
from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.gates.requested import check_gate_settings
from pytest_memeval.run.engines import Engine, usable_adapter
from pytest_memeval.run.plan import Plan, make_plan
from pytest_memeval.run.runner import Runner, may_call_models
from pytest_memeval.run.summary import Stopwatch, summarise, write_outputs
from pytest_memeval.settings.load import settings_from
from pytest_memeval.suites.loading import SCENARIO_SUFFIXES


def evaluate(
    adapter: object,
    suite: str | Path | Sequence[str | Path] = "lifecycle",
    *,
    name: str | None = None,
    **settings: Any,
) -> Report:
    """Run `suite` on `adapter`, and give the report that pytest would write.

    `adapter` is an adapter, or what --memeval-sut takes for a built-in engine, a command or a
    URL. `suite` is NAME[:TIER] or a scenario file, or a list of those. `name` is what the report
    calls an adapter. `settings` are the keys of memeval.toml, such as `data`, `top_k` or
    `against`. No settings file or baseline is read, and no file is written unless `report` or
    `markdown` names one. Raises InputError for a bad setting or data file.
    """
    stopwatch = Stopwatch()
    root = Path.cwd()
    choices = [str(choice) for choice in ([suite] if isinstance(suite, str | Path) else suite)]
    files = dict.fromkeys(c for c in choices if c.lower().endswith(SCENARIO_SUFFIXES))
    names = [choice for choice in choices if choice not in files]
    chosen = settings_from({**settings, "suite": names}, root, "evaluate()")
    given = adapter if isinstance(adapter, str) else name or type(adapter).__name__
    plan = make_plan(chosen, [given], root)
    check_gate_settings(plan)
    jobs = plan.jobs()
    for file in files:
        jobs += plan.jobs_of(plan.load_scenarios(root / file))
    cases: list[CaseResult] = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="memeval-")))
        if may_call_models(chosen):
            from pytest_memeval.run.estimate import check_cost

            check_cost(chosen, plan.with_controls(jobs), folder)
        stack.enter_context(Gateway.for_run(chosen, folder).in_hand())
        adapters = {
            engine.name: _open(
                plan, engine, adapter if engine.given == given else engine.given, stack
            )
            for engine in plan.engines
        }
        runner = Runner(settings=chosen, folder=folder)
        for job in plan.with_controls(jobs):
            case = runner.run(job, adapters[job.engine])
            case.recording = None
            cases.append(case)
    report = summarise(plan, jobs, cases, run_id="", stopwatch=stopwatch)
    write_outputs(report, chosen.report, chosen.markdown)
    return report


def _open(plan: Plan, engine: Engine, source: object, stack: ExitStack) -> object:
    if isinstance(source, str):
        time_limit = plan.settings.timeout or None
        source = stack.enter_context(open_engine(source, plan.engine_options(engine), time_limit))
    return usable_adapter(source, "The first argument of evaluate()")
