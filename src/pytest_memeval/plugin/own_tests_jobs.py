"""Which job a test of the user's own stands for: its name, its marks, its engine and its run."""

import inspect
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_memeval.cases.axes import AXES, TRACKS
from pytest_memeval.cases.case import Case, ProbeRef
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.own import OWN_TESTS
from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.cases.suite import CaseRef, Suite
from pytest_memeval.errors import InputError
from pytest_memeval.run.engines import Engine
from pytest_memeval.run.plan import Plan, digest

FIXTURE = "memeval"


class OwnTestJob(Job):
    """A test is both a case and its one probe."""

    def probe_id(self, probe: ProbeRef) -> str:
        return f"{self.suite.name}::{self.case.id}"


@dataclass(frozen=True)
class Turn:
    """One of the times that a test runs."""

    engine: Engine
    run: int
    # What it adds to the test's parameters. Empty if it adds nothing.
    label: str

    def __repr__(self) -> str:
        return f"{self.engine.name}, run {self.run}"


def turns_of(plan: Plan) -> list[Turn]:
    """Labelled as probes are, so that adding a control renames no test."""
    turns = []
    for run in range(1, plan.settings.runs + 1):
        for engine in plan.engines:
            parts = [engine.name] if len(plan.suts) > 1 or engine.arm != SUT_ARM else []
            parts += [f"run{run}"] if plan.settings.runs > 1 else []
            turns.append(Turn(engine, run, "-".join(parts).encode("ascii", "replace").decode()))
    return turns


def turn_of(item: pytest.Item, plan: Plan) -> Turn:
    turn = getattr(getattr(item, "callspec", None), "params", {}).get(FIXTURE)
    return turn if isinstance(turn, Turn) else Turn(plan.suts[0], 1, "")


def check_parametrized(item: pytest.Item, plan: Plan) -> None:
    turns = turns_of(plan)
    if turn_of(item, plan) not in turns:
        raise InputError(
            "This test cannot be repeated for each engine and run. Name `memeval` among the "
            "arguments of a plain test function or of its fixtures, or choose one engine and run."
        )


def job_of(item: pytest.Item, plan: Plan) -> Job:
    from pytest_memeval.suites.scenarios.cases import BUDGET, TOP_K

    settings, turn = plan.settings, turn_of(item, plan)
    parent = item.parent.nodeid if item.parent else ""
    if plan.root != item.config.rootpath:
        # A baseline knows a test by its place in the project, wherever pytest starts.
        file = Path(os.path.relpath(item.path, plan.root)).as_posix()
        parent = "::".join([file, *parent.split("::")[1:]])
    name = f"{parent}::{_without(turn.label, item.name)}"
    marks = [mark.name for mark in item.iter_markers()]
    probe = ProbeRef(
        id="test",
        axis=next((mark for mark in marks if mark in AXES), None),
        track=next((mark for mark in marks if mark in TRACKS), None),
    )
    case = CaseRef(
        id=name,
        hash=digest([_source(item), settings.top_k, settings.budget]),
        cluster=f"{parent}::{getattr(item, 'originalname', item.name)}",
        probes=(probe,),
        # Its steps are known only once it has run.
        load=lambda: Case(id=name, steps=(), probes=()),
    )
    suite = Suite(
        name=OWN_TESTS,
        kind="lifecycle",
        tier="full",
        version="1",
        hash=case.hash,
        cases=[case],
        top_k=settings.top_k or TOP_K,
        budget=settings.budget or BUDGET,
    )
    return OwnTestJob(
        suite=suite,
        case=case,
        probes=(probe,),
        engine=turn.engine.name,
        arm=turn.engine.arm,
        run=turn.run,
        seed=settings.seed + turn.run - 1,
    )


def _without(label: str, name: str) -> str:
    """Our parameter is the last one."""
    if not label:
        return name
    if name.endswith(f"[{label}]") and name.count("[") == 1:
        return name.removesuffix(f"[{label}]")
    return name.removesuffix(f"-{label}]") + "]"


def _source(item: pytest.Item) -> str:
    """The function from its `def` on. A baseline excuses a failure only while this is the same."""
    try:
        source = inspect.getsource(getattr(item, "function", item.runtest))
    except (OSError, TypeError):
        return ""
    return "".join(source[source.find("def ") :].split())
