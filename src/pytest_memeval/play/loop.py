"""The event loop on which async adapter methods run."""

import asyncio
import atexit
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import TypeVar

from pytest_memeval.clock import ticks
from pytest_memeval.errors import EngineError

T = TypeVar("T")

# The id of an adapter -> the adapter, which keeps that id in use, and the loop that it was made on.
_bound: dict[int, tuple[object, asyncio.AbstractEventLoop]] = {}


def bind(adapter: object, loop: asyncio.AbstractEventLoop) -> Callable[[], object]:
    """Run this adapter's methods on `loop`, until the function that is returned is called."""
    _bound[id(adapter)] = adapter, loop
    return lambda: _bound.pop(id(adapter), None)


def run_async(awaitable: Awaitable[T], adapter: object = None) -> T:
    """Wait for `awaitable`, on the adapter's own loop if it is bound to one.

    Otherwise one loop serves the process, so connections outlive a case.
    """

    async def wrapped() -> T:
        return await awaitable

    loop = _bound[id(adapter)][1] if id(adapter) in _bound else _loop()
    if id(adapter) in _bound and loop.is_running():
        getattr(awaitable, "close", lambda: None)()
        raise EngineError(
            "The engine's fixture is async, and this test holds its event loop, so the call could "
            "never end. Make the test a plain `def`."
        )
    task = loop.create_task(wrapped())
    try:
        _run_until_done(loop, task)
        return task.result()
    finally:
        if not task.done() and not loop.is_running():
            task.cancel()
            _run_until_done(loop, task, timeout=1)
            # A thread that is stuck would keep its place in the pool.
            loop.set_default_executor(ThreadPoolExecutor(thread_name_prefix="asyncio"))
        if task.done() and not task.cancelled():
            task.exception()


def _run_until_done(
    loop: asyncio.AbstractEventLoop, task: asyncio.Task[T], timeout: float | None = None
) -> None:
    waiting = loop.create_task(asyncio.wait([task], timeout=timeout))
    if not _loop_is_running():
        loop.run_until_complete(waiting)
        return
    # In a notebook or an async test, this thread cannot run a second loop.
    ended = threading.Event()

    def drive() -> None:
        # Whatever the task raised is kept in it.
        with suppress(BaseException):
            loop.run_until_complete(waiting)
        ended.set()

    threading.Thread(target=drive, name="memeval-loop", daemon=True).start()
    try:
        while not ended.wait(0.1):
            pass
    finally:
        if not ended.is_set():
            loop.call_soon_threadsafe(waiting.cancel)
            if not ended.wait(1):
                # A blocking call holds this loop for good.
                _loop.cache_clear()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    # On a frozen clock, no sleep or timeout would ever end.
    loop.time = ticks  # type: ignore[method-assign]
    atexit.register(_close, loop)
    return loop


def _close(loop: asyncio.AbstractEventLoop) -> None:
    if loop.is_running():
        return
    with suppress(RuntimeError):
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks, timeout=1))
        loop.close()
