"""An adapter's async methods run on the event loop of the async fixtures that made it."""

import inspect
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Generator
from contextlib import aclosing, suppress
from functools import wraps
from typing import TYPE_CHECKING, Any

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.plugin.parameters import (
    BACKEND,
    Trials,
    add_parameters,
    callspec_of,
    with_asyncio,
)

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_NOT_ASYNCIO = "not asyncio"


class AsyncFixtures:
    def __init__(self) -> None:
        # An engine's fixture -> a node from which it can be seen.
        self._roots: dict[str, Trials] = {}
        # Those that name anyio's backend, or use a fixture that does.
        self._on_anyio: set[str] = set()
        # A fixture's name -> for each that is set up, its loop or that of a fixture that it uses.
        self._loops: dict[str, list[AbstractEventLoop | str]] = defaultdict(list)
        self._asking: tuple[str, pytest.FixtureRequest] | None = None

    def add(self, fixture: str, root: Trials) -> None:
        self._roots[fixture] = root
        if BACKEND in getattr(root.trial_items([fixture])[0], "fixturenames", ()):
            self._on_anyio.add(fixture)

    def value_of(self, fixture: str, request: pytest.FixtureRequest) -> object:
        self._asking = fixture, request
        try:
            if fixture in self._on_anyio:
                self._call_in_anyio(fixture, request)
            return request.getfixturevalue(fixture)
        except pytest.fail.Exception as error:
            if "ScopeMismatch" in str(error) and f"fixture {BACKEND} " in str(error):
                raise InputError(
                    f"The fixture {fixture!r} needs an event loop that outlasts anyio's. Add a "
                    f'session fixture `{BACKEND}` that returns "asyncio", or use '
                    '@pytest_asyncio.fixture(scope="session", loop_scope="session").'
                ) from None
            raise
        finally:
            self._asking = None

    def bind(self, adapter: object, fixture: str, request: pytest.FixtureRequest) -> None:
        """For as long as `request` lasts."""
        for loop in self._loops[fixture][-1:]:
            if isinstance(loop, str):
                raise InputError(
                    f"The fixture {fixture!r} runs on Trio, and adapters run on asyncio. Let the "
                    f'fixture `{BACKEND}` offer "asyncio".'
                )
            from pytest_memeval.play.loop import bind

            request.addfinalizer(bind(adapter, loop))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_fixture_setup(
        self, fixturedef: Any, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        function = fixturedef.func
        loops = [loop for name in fixturedef.argnames for loop in self._loops[name][-1:]]
        # A method of a test class is bound anew for each test, and makes no engine.
        of_test = isinstance(request.instance, type(getattr(function, "__self__", self)))
        if is_async(function) and not of_test:
            if self._asking and not _is_for_pytest_asyncio(function, request.config):
                self._call_in_anyio(*self._asking)
            fixturedef.func = _noting(function, loops.insert)
        try:
            value = yield
        finally:
            fixturedef.func = function
        if not is_async(function) and is_async(inspect.unwrap(function)) and _is_marked(function):
            # Before 1.1, pytest-asyncio wraps fixtures at collection, and leaves its loop current.
            import asyncio

            with suppress(RuntimeError):
                loops.insert(0, asyncio.get_event_loop())
        if loops:
            self._loops[fixturedef.argname].append(loops[0])
            request.addfinalizer(self._loops[fixturedef.argname].pop)
        return value

    def _call_in_anyio(self, fixture: str, request: pytest.FixtureRequest) -> None:
        """anyio runs the fixtures of a test that uses its backend, as a marked test does."""
        if not request.config.pluginmanager.has_plugin("anyio"):
            return
        if BACKEND not in request.fixturenames:
            trial = with_asyncio(self._roots[fixture].trial_items([BACKEND]))
            if callspec := callspec_of(trial):
                add_parameters(request.node, callspec)
            request.getfixturevalue(BACKEND)


def is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def _is_for_pytest_asyncio(function: object, config: pytest.Config) -> bool:
    if not config.pluginmanager.has_plugin("asyncio"):
        return False
    mode = config.getoption("asyncio_mode", None) or config.getini("asyncio_mode")
    return mode == "auto" or _is_marked(function)


def _is_marked(function: object) -> bool:
    """By @pytest_asyncio.fixture."""
    return getattr(function, "_force_asyncio_fixture", False)


def _noting(function: Any, insert: Callable[[int, Any], None]) -> object:
    def note() -> None:
        import asyncio

        try:
            insert(0, asyncio.get_running_loop())
        except RuntimeError:
            insert(0, _NOT_ASYNCIO)

    @wraps(function)
    async def returning(*arguments: object, **keywords: object) -> object:
        note()
        return await function(*arguments, **keywords)

    @wraps(function)
    async def yielding(*arguments: object, **keywords: object) -> AsyncIterator[object]:
        note()
        async with aclosing(function(*arguments, **keywords)) as values:
            async for value in values:
                yield value

    return yielding if inspect.isasyncgenfunction(function) else returning
