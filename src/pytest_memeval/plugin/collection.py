"""Adding the suites' probes to what pytest has collected."""

from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.plugin.locating import Locator
from pytest_memeval.plugin.node_ids import ROOT, selects
from pytest_memeval.plugin.nodes import ProbeItem, Root, ScenarioFile
from pytest_memeval.plugin.state import RunState
from pytest_memeval.run.engines import Engine


class Collection:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self._folders: dict[Path, pytest.Collector] = {}
        self._roots: dict[Path | None, Root] = {}
        self._moved: dict[tuple[Path, pytest.Collector], ScenarioFile] = {}

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Directory):
            self._folders.setdefault(collector.path, collector)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        try:
            locator = Locator(session, self._folders)
            roots = self._roots_by_engine(locator)
            items[:] = [self._in_sight(item, roots) for item in items]
            if self._state.suites_are_wanted:
                added: list[pytest.Item | pytest.Collector] = [*self._items(roots)]
                items.extend(item for item in added if isinstance(item, ProbeItem))
                # This is how the terminal counts what was collected.
                session.ihook.pytest_collectreport(
                    report=pytest.CollectReport(ROOT, "passed", None, added)
                )
        except InputError as error:
            # Raised later by the controller, so that there is one message and not one per worker.
            self._state.usage_error = str(error)
            items.clear()
        yield
        items[:] = _with_jobs_together(items)

    def _roots_by_engine(self, locator: Locator) -> dict[str, Root]:
        plan = self._state.plan
        roots = {engine.name: self._root_for(engine, locator) for engine in plan.engines}
        # The first engine's probes also play the controls, and must see their fixtures.
        first = plan.suts[0].name
        for control in plan.controls:
            if roots[first].parent in roots[control.name].listchain():
                roots[first] = roots[control.name]
        return roots

    def _in_sight(self, item: pytest.Item, roots: dict[str, Root]) -> pytest.Item:
        """A scenario file may lie outside the folder of the engine's fixture."""
        if not isinstance(item, ProbeItem) or not (file := item.getparent(ScenarioFile)):
            return item
        folder = roots[item.job.engine].parent
        if folder in item.listchain() or not isinstance(folder, pytest.Collector):
            return item
        if (file.path, folder) not in self._moved:
            moved = ScenarioFile.from_parent(folder, path=file.path, nodeid=file.nodeid)
            moved.prepare()
            self._moved[file.path, folder] = moved
        groups = (self._state.node_ids.case_name(item.job),)
        return self._moved[file.path, folder].item(groups, item.job, item.probe)

    def _root_for(self, engine: Engine, locator: Locator) -> Root:
        fixture, folder = locator.home_of(engine)
        self._state.fixtures[engine.name] = fixture
        if folder not in self._roots:
            parent = locator.node_for(folder)
            # In a real folder, syrupy would take the snapshots there for unused, and delete them.
            path = parent.path / ".memeval-probes" / ROOT
            self._roots[folder] = Root.from_parent(parent, path=path, nodeid=ROOT)
            self._roots[folder].prepare()
        root = self._roots[folder]
        if _parameters(root, [fixture]) != _parameters(root, []):
            raise InputError(
                f"The fixture {fixture!r} is parametrized, or uses one that is. A report needs one "
                "name for each configuration: write a fixture for each, and give --memeval-sut "
                "once for each."
            )
        return root

    def _items(self, roots: dict[str, Root]) -> Iterator[ProbeItem]:
        node_ids, prefixes = self._state.node_ids, self._state.prefixes
        for job in node_ids.suite_jobs:
            groups = (job.suite.name, job.case.id)
            for probe in job.probes:
                node_id = "::".join([ROOT, *groups, node_ids.item_name(job, probe)])
                if not prefixes or any(selects(prefix, node_id) for prefix in prefixes):
                    item = roots[job.engine].item(groups, job, probe)
                    item.ihook.pytest_itemcollected(item=item)
                    yield item


def _parameters(root: Root, fixtures: list[str]) -> set[str]:
    callspec = getattr(root.trial_items(fixtures)[0], "callspec", None)
    return set(callspec.params) if callspec else set()


def _with_jobs_together(items: list[pytest.Item]) -> list[pytest.Item]:
    """Undo any shuffling that parted a job's probes, so that it can go to one worker."""
    groups: dict[object, list[pytest.Item]] = {}
    for place, item in enumerate(items):
        groups.setdefault(item.job.key if isinstance(item, ProbeItem) else place, []).append(item)
    return [item for group in groups.values() for item in group]
