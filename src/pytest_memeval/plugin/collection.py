"""Adding the suites' probes to what pytest has collected."""

from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.plugin.locating import Locator
from pytest_memeval.plugin.node_ids import ROOT, selects
from pytest_memeval.plugin.nodes import ProbeItem, Root, ScenarioFile
from pytest_memeval.plugin.parameters import Variant, variants_of
from pytest_memeval.plugin.state import RunState
from pytest_memeval.run.engines import Engine

_NO_FOLDER = ".memeval-probes"


class Collection:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self._folders: dict[Path, pytest.Collector] = {}
        self._early: dict[Path, pytest.Collector] = {}
        self._locator: Locator | None = None
        self._roots: dict[Path | None, Root] = {}
        self._moved: dict[tuple[Path, pytest.Collector], ScenarioFile] = {}

    def early_variants(self, engine: Engine, session: pytest.Session) -> list[Variant] | None:
        """Before collection. None if no fixture is found: collection may bring it, or will say."""
        locator = self._locator_for(session)
        try:
            home = locator.home_of(engine)
            if home.is_builtin:
                return []
            parent = locator.node_for(home.folder)
        except InputError:
            return None
        finally:
            self._early = dict(self._folders)
        # Only a node in a real folder gets the hooks of its conftests, and one of those may not
        # cope with a test that it does not know.
        for path in (parent.path, parent.path / _NO_FOLDER / ROOT):
            root = Root.from_parent(parent, path=path, nodeid=ROOT)
            try:
                root.prepare()
                return variants_of(root, home.fixture)
            except InputError:
                raise
            except (Exception, pytest.fail.Exception, pytest.skip.Exception):
                continue
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path) -> pytest.Collector | None:
        # A conftest's fixtures belong to the first node that was made for its folder.
        return self._early.get(path)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Directory):
            self._folders.setdefault(collector.path, collector)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        try:
            roots = self._roots_by_engine(session)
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

    def _roots_by_engine(self, session: pytest.Session) -> dict[str, Root]:
        plan = self._state.plan
        roots = {engine.name: self._root_for(engine, session) for engine in plan.engines}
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

    def _root_for(self, engine: Engine, session: pytest.Session) -> Root:
        fixture, folder, _ = self._locator_for(session).home_of(engine)
        self._state.fixtures[engine.name] = fixture
        root = self._root_in(folder, session)
        self._state.async_fixtures.add(fixture, root)
        if engine.name not in self._state.variants and variants_of(root, fixture):
            raise InputError(
                f"The fixture {fixture!r} has parameters that were not known before collection. "
                "Define it and them in a conftest.py below `testpaths`, or in a plugin."
            )
        return root

    def _root_in(self, folder: Path | None, session: pytest.Session) -> Root:
        if folder not in self._roots:
            parent = self._locator_for(session).node_for(folder)
            # In a real folder, syrupy would take the snapshots there for unused, and delete them.
            path = parent.path / _NO_FOLDER / ROOT
            self._roots[folder] = Root.from_parent(parent, path=path, nodeid=ROOT)
            self._roots[folder].prepare()
        return self._roots[folder]

    def _locator_for(self, session: pytest.Session) -> Locator:
        self._locator = self._locator or Locator(session, self._folders)
        return self._locator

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


def _with_jobs_together(items: list[pytest.Item]) -> list[pytest.Item]:
    """Undo any shuffling that parted a job's probes, so that it can go to one worker."""
    groups: dict[object, list[pytest.Item]] = {}
    for place, item in enumerate(items):
        groups.setdefault(item.job.key if isinstance(item, ProbeItem) else place, []).append(item)
    return [item for group in groups.values() for item in group]
