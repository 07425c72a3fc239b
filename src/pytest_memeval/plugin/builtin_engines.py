"""A session fixture, `memeval_NAME`, for each built-in engine and each transport in use."""

from collections.abc import Iterator
from contextlib import ExitStack, chdir
from types import ModuleType

import pytest

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES, opener_path
from pytest_memeval.adapters.opening import open_engine, settings_table
from pytest_memeval.run.plan import Plan


def builtin_fixture_name(engine_name: str) -> str:
    return f"memeval_{engine_name}"


def builtin_fixtures(plan: Plan) -> ModuleType:
    """A plugin that holds the fixtures."""
    plugin = ModuleType("memeval_engines")
    engines = {name: name for name in BUILTIN_ENGINES}
    engines |= {engine.name: engine.given for engine in plan.engines if opener_path(engine.given)}
    for name, given in engines.items():
        fixture_name = builtin_fixture_name(name)
        setattr(plugin, fixture_name, _fixture(fixture_name, given, plan))
    return plugin


def _fixture(fixture_name: str, given: str, plan: Plan) -> object:
    def engine(pytestconfig: pytest.Config) -> Iterator[object]:
        options = plan.settings.engines.get(settings_table(given), {})
        with ExitStack() as stack:
            # An autouse fixture may have left the folder that a command's paths start from.
            with chdir(pytestconfig.invocation_params.dir):
                time_limit = plan.settings.timeout or None
                adapter = stack.enter_context(open_engine(given, options, time_limit))
            yield adapter

    engine.__doc__ = BUILTIN_ENGINES[given].summary if given in BUILTIN_ENGINES else "a transport"
    return pytest.fixture(engine, scope="session", name=fixture_name)
