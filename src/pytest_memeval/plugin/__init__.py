"""The pytest plugin. Every pytest run imports this module, so it loads next to nothing."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_memeval.plugin import hookspec, marks, options

if TYPE_CHECKING:
    from pytest_memeval.api.memory import Memory
    from pytest_memeval.models.gateway.gateway import Gateway

SCENARIO_FILE_ENDINGS = (".memeval.yaml", ".memeval.yml")


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspec)


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    marks.register_marks(config)
    asked_for_help = any(config.getoption(name, False) for name in ("help", "markers"))
    if asked_for_help:
        return
    if config.getoption("memeval_sut"):
        from pytest_memeval.plugin.imports import import_plainly

        import_plainly(config)
        from pytest_memeval.plugin.activation import activate

        activate(config)
    elif gate := options.typed(config, *options.GATES):
        raise pytest.UsageError(f"{gate} would have no effect, since {options.NO_ENGINE}.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.lower().endswith(SCENARIO_FILE_ENDINGS):
        return None
    if parent.config.getoption("memeval_sut"):
        from pytest_memeval.plugin.nodes import ScenarioFile

        return ScenarioFile.from_parent(parent, path=file_path)
    from pytest_memeval.plugin.idle import IdleScenarioFile

    return IdleScenarioFile.from_parent(parent, path=file_path)


def pytest_itemcollected(item: pytest.Item) -> None:
    if "memeval" in getattr(item, "fixturenames", ()):
        item.add_marker("memeval")


@pytest.fixture
def memeval(request: pytest.FixtureRequest) -> Iterator["Memory"]:
    """A fresh memory of the engine under test, to tell things and ask questions."""
    __tracebackhide__ = True
    if not request.config.getoption("memeval_sut"):
        pytest.skip(options.NO_ENGINE)
    from pytest_memeval.plugin.own_tests import memory_for

    yield from memory_for(request)


@pytest.fixture(scope="session")
def memeval_gateway(pytestconfig: pytest.Config) -> Iterator["Gateway"]:
    """A server that records and replays model calls. Give a client its base_url and api_key."""
    __tracebackhide__ = True
    from pytest_memeval.plugin.gateway import gateway_for

    yield from gateway_for(pytestconfig)
