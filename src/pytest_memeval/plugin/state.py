"""What the parts of the plugin share in one process."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from pytest_memeval.cases.job import JobKey
from pytest_memeval.cases.result import CaseResult
from pytest_memeval.plugin.async_fixtures import AsyncFixtures
from pytest_memeval.plugin.node_ids import NodeIds
from pytest_memeval.plugin.parameters import Variant
from pytest_memeval.report.gates.excuses import Excuses
from pytest_memeval.run.engines import Engine, usable_adapter
from pytest_memeval.run.plan import Plan


@dataclass(kw_only=True)
class RunState:
    plan: Plan
    node_ids: NodeIds
    # The arguments that name our items.
    prefixes: list[str]
    suites_are_wanted: bool
    excuses: Excuses
    # The run's own folder. It is set once the session has started.
    folder: Path = field(default_factory=Path)
    # What an earlier, unfinished run has played.
    resumed: dict[JobKey, CaseResult] = field(default_factory=dict)
    # Engine name -> the fixture that gives its adapter.
    fixtures: dict[str, str] = field(default_factory=dict)
    # Engine name -> the parameters of its fixture, if it has any.
    variants: dict[str, Variant] = field(default_factory=dict)
    async_fixtures: AsyncFixtures = field(default_factory=AsyncFixtures)
    # Why the run ends early: bad input, or a limit that was reached.
    usage_error: str | None = None
    stopped: str | None = None

    def adapter(self, engine: Engine, request: pytest.FixtureRequest) -> object:
        fixture = self.fixtures[engine.name]
        value = self.async_fixtures.value_of(fixture, request)
        adapter = usable_adapter(value, f"The fixture {fixture!r}")
        self.async_fixtures.bind(adapter, fixture, request)
        return adapter

    def use_engines(self, engines: Sequence[Engine]) -> None:
        self.plan = self.excuses.baselines.plan = replace(self.plan, engines=engines)
        self.node_ids = NodeIds(self.plan, self.node_ids.rootpath)


STATE = pytest.StashKey[RunState]()
