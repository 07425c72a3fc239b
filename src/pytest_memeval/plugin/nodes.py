"""Our nodes in pytest's tree: a module, a class per suite and per case, a function per probe.

They are Python nodes, not plain ones, so that fixtures of every scope work.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.job import Job
from pytest_memeval.errors import InputError
from pytest_memeval.plugin.node_ids import ROOT
from pytest_memeval.plugin.state import STATE
from pytest_memeval.text import printable


class _WholeNameId(pytest.Item):
    def __init__(self, name: str, parent: Any, **keywords: Any) -> None:
        # From pytest 9.2, --lf finds a name with brackets only if its id was parsed from text.
        super().__init__(name, parent, **{**keywords, "nodeid": f"{parent.nodeid}::{name}"})


class ProbeItem(pytest.Function, _WholeNameId):
    job: Job
    probe: ProbeRef

    def reportinfo(self) -> tuple[Path, int, str]:
        parent_name = self.parent.name if self.parent else ""
        return self.path, 0, f"{parent_name}::{self.name}"


class Group(pytest.Class):
    def collect(self) -> list[pytest.Item | pytest.Collector]:
        return []

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Root(pytest.Module):
    """A module that is never imported."""

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        return []

    def prepare(self) -> None:
        self.obj = ModuleType(ROOT)
        self._groups: dict[tuple[str, ...], Group] = {}
        # By engine.
        self._fixture_info: dict[str, Any] = {}
        # A parametrized autouse fixture must have a parameter. It gets its first.
        self._callspec = getattr(self.trial_items([])[0], "callspec", None)

    def trial_items(self, fixtures: Sequence[str]) -> list[pytest.Item]:
        """What pytest would make here of a test that uses `fixtures`."""

        def test_trial() -> None:
            pass

        trial = pytest.mark.usefixtures(*fixtures)(test_trial) if fixtures else test_trial
        self.obj.test_trial = trial
        made = self.ihook.pytest_pycollect_makeitem(collector=self, name="test_trial", obj=trial)
        return made if isinstance(made, list) and made else [made]

    def item(self, groups: tuple[str, ...], job: Job, probe: ProbeRef) -> ProbeItem:
        parent = self._group(groups)
        name = self.config.stash[STATE].node_ids.item_name(job, probe)
        marks = (ROOT, job.suite.name, probe.track, probe.axis)
        function = _probe_function(marks, self.config.pluginmanager.hasplugin("timeout"))
        setattr(parent.obj, name, staticmethod(function))
        variant = self.config.stash[STATE].variants.get(job.engine)
        make = partial(ProbeItem.from_parent, parent, name=name, callobj=function)
        if job.engine not in self._fixture_info:
            # An engine's probes here use the same fixtures, like the cases of a parametrized test.
            first = make()
            if variant:
                variant.lend_definitions(first)
            self._fixture_info[job.engine] = getattr(first, "_fixtureinfo", None)
        item: ProbeItem = make(fixtureinfo=self._fixture_info[job.engine])
        item.job, item.probe = job, probe
        if self._callspec is not None:
            item.callspec = self._callspec
        if variant:
            variant.give_to(item)
        if self.config.getoption("loadgroup", False):
            item.add_marker(pytest.mark.xdist_group("-".join(map(str, job.key))))
        return item

    def _group(self, names: tuple[str, ...]) -> Group:
        if names not in self._groups:
            parent = self._group(names[:-1]) if len(names) > 1 else self
            group = self._groups[names] = Group.from_parent(parent, name=names[-1])
            group.obj = type(names[-1], (), {"__module__": ROOT})
        return self._groups[names]


class ScenarioFile(Root):
    """One of the user's own *.memeval.yaml files."""

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        node_ids = self.config.stash[STATE].node_ids
        try:
            jobs = node_ids.file_jobs(self.nodeid, self.path)
        except InputError as error:
            raise self.CollectError(printable(str(error))) from None
        self.prepare()
        for case in dict.fromkeys(map(node_ids.case_name, jobs)):
            group = self._groups[case,] = _Case.from_parent(self, name=case)
            group.obj = type(case, (), {"__module__": ROOT})
            yield group


class _Case(Group):
    def collect(self) -> list[pytest.Item | pytest.Collector]:
        assert isinstance(self.parent, ScenarioFile)
        node_ids = self.config.stash[STATE].node_ids
        return [
            self.parent.item((self.name,), job, probe)
            for job in node_ids.file_jobs(self.parent.nodeid, self.path)
            if node_ids.case_name(job) == self.name
            for probe in job.probes
        ]


@cache
def _probe_function(marks: tuple[str | None, ...], with_timeout: bool) -> Callable[..., None]:
    def probe(request: pytest.FixtureRequest) -> None:
        playing = request.config.pluginmanager.get_plugin("memeval-playing")
        playing.run_probe(request)  # type: ignore[union-attr]

    for mark in filter(None, marks):
        getattr(pytest.mark, mark)(probe)
    if with_timeout:
        # pytest-timeout would charge a whole case to its first probe. We limit each call instead.
        pytest.mark.timeout(0)(probe)
    return probe
