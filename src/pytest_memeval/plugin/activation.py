"""Turning the plugin on, once an engine is chosen."""

from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.adapters.opening import settings_table
from pytest_memeval.errors import InputError
from pytest_memeval.plugin import arguments, own_tests
from pytest_memeval.plugin.builtin_engines import builtin_fixtures
from pytest_memeval.plugin.collection import Collection
from pytest_memeval.plugin.gateway import RunGateway
from pytest_memeval.plugin.marks import register_suite_mark
from pytest_memeval.plugin.node_ids import NodeIds, take_prefixes
from pytest_memeval.plugin.playing import Playing
from pytest_memeval.plugin.state import STATE, RunState
from pytest_memeval.plugin.variants import Variants
from pytest_memeval.redact import redact
from pytest_memeval.report.gates.baselines import Baselines
from pytest_memeval.report.gates.excuses import Excuses
from pytest_memeval.run.plan import Plan, make_plan
from pytest_memeval.settings.load import load_settings
from pytest_memeval.settings.project import find_project
from pytest_memeval.suites.loading import SuiteSource, check_added_name
from pytest_memeval.text import printable


def activate(config: pytest.Config) -> None:
    with _as_usage_error():
        plan, prefixes = _plan(config), take_prefixes(config)
        state = config.stash[STATE] = RunState(
            plan=plan,
            node_ids=NodeIds(plan, config.rootpath),
            prefixes=prefixes,
            suites_are_wanted=arguments.suites_are_wanted(config, prefixes),
            excuses=Excuses(_baselines(config, plan)),
        )
        plugins = config.pluginmanager
        plugins.register(builtin_fixtures(plan), "memeval-engines")
        plugins.register(collection := Collection(state), "memeval-collection")
        plugins.register(variants := Variants(state, collection), "memeval-variants")
        plugins.register(state.async_fixtures, "memeval-async-fixtures")
        plugins.register(_Start(state, variants), "memeval-start")
        plugins.register(RunGateway(state), "memeval-gateway")
        plugins.register(Playing(state), "memeval-playing")
        plugins.register(own_tests.OwnTests(state), own_tests.PLUGIN_NAME)
        if hasattr(config, "workerinput"):
            from pytest_memeval.plugin.worker import Worker

            plugins.register(Worker(state), "memeval-worker")
        else:
            _start_controller(config, state)


class _Start:
    """What needs the engines' names. Parametrized fixtures are known once there is a session."""

    def __init__(self, state: RunState, variants: Variants) -> None:
        self._state = state
        self._variants = variants

    # After pytest has set up its fixtures, and before xdist starts its workers.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        with _as_usage_error():
            self._variants.find(session)
            self._state.node_ids.check_prefixes(self._state.prefixes)
            if controller := session.config.pluginmanager.get_plugin("memeval-controller"):
                controller.begin()


def _plan(config: pytest.Config) -> Plan:
    suts = config.getoption("memeval_sut")
    options = arguments.option_settings(config)
    # Without an ini file, pytest's root follows the working folder. The gates must not.
    root = find_project([config.rootpath, *arguments.named_paths(config)]) or config.rootpath
    settings = load_settings(root, options, [settings_table(sut) for sut in suts])
    added: dict[str, SuiteSource] = {}
    for suites in config.hook.pytest_memeval_suites(config=config):
        for name, source in suites.items():
            check_added_name(name, added)
            register_suite_mark(config, name)
            added[name] = source
    return make_plan(settings, suts, root, added)


def _baselines(config: pytest.Config, plan: Plan) -> Baselines:
    return Baselines(
        plan=plan,
        recording=arguments.records_baseline(config),
        command=arguments.update_command(config),
        asked_for=config.getoption("memeval_baselines") is not None,
        built_in=BUILTIN_ENGINES,
    )


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise pytest.UsageError(printable(redact(str(error)))) from None


def _start_controller(config: pytest.Config, state: RunState) -> None:
    # A worker needs none of these.
    from pytest_memeval.plugin.controller import Controller
    from pytest_memeval.plugin.terminal import Terminal

    terminal = Terminal(state)
    controller = Controller(config, state, terminal)
    config.pluginmanager.register(terminal, "memeval-terminal")
    config.pluginmanager.register(controller, "memeval-controller")
    if config.getoption("dist", "no") != "no":
        from pytest_memeval.plugin.scheduling import Distribution

        config.pluginmanager.register(Distribution(config, state, controller), "memeval-xdist")
