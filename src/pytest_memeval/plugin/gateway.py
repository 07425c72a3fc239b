"""The gateway of a pytest run, and the user's own tests that call a model through it."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.plugin import arguments
from pytest_memeval.plugin.state import STATE, RunState
from pytest_memeval.redact import redact
from pytest_memeval.settings.load import load_settings
from pytest_memeval.text import printable

_GATEWAY = pytest.StashKey[Gateway]()


class RunGateway:
    """Engines are opened later, by fixtures, and find it in hand."""

    def __init__(self, state: RunState) -> None:
        self._state = state

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        stack = ExitStack()
        session.config.add_cleanup(stack.close)
        gateway = Gateway.for_run(self._state.plan.settings, self._state.folder)
        session.config.stash[_GATEWAY] = stack.enter_context(gateway.in_hand())


class _PlainTests:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        # The player watches over those that play a case.
        if item.get_closest_marker("memeval") and STATE in item.config.stash:
            return (yield)
        with self._gateway.on(Tab(item.nodeid)) as tab:
            try:
                return (yield)
            finally:
                if problem := tab.take_problem():
                    raise pytest.fail.Exception(str(problem), pytrace=False) from None


def gateway_for(config: pytest.Config) -> Iterator[Gateway]:
    with ExitStack() as stack:
        try:
            gateway = config.stash.get(_GATEWAY, None) or _without_an_engine(config, stack)
            gateway.start()
        except InputError as error:
            raise pytest.fail.Exception(printable(redact(str(error))), pytrace=False) from None
        config.pluginmanager.register(plain_tests := _PlainTests(gateway))
        stack.callback(config.pluginmanager.unregister, plain_tests)
        yield gateway


def _without_an_engine(config: pytest.Config, stack: ExitStack) -> Gateway:
    settings = load_settings(config.rootpath, arguments.option_settings(config))
    folder = Path(stack.enter_context(TemporaryDirectory(prefix="memeval-")))
    # Workers share an id, so that pruning sees one run.
    run_id = getattr(config, "workerinput", {}).get("testrunuid", "")
    return stack.enter_context(Gateway.for_run(settings, folder, run_id).in_hand())
