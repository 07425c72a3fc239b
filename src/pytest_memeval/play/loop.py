"""The event loop on which async adapter methods run."""

import asyncio
import atexit
import threading
from collections.abc import Awaitable
from concurrent.futures import wait
from contextlib import suppress
from functools import cache
from typing import TypeVar

T = TypeVar("T")


def run_async(awaitable: Awaitable[T]) -> T:
    """Wait for `awaitable`. One loop serves the process, so connections outlive a case."""

    async def wrapped() -> T:
        return await awaitable

    if _loop_is_running():
        # As in a notebook, where this thread cannot run a second loop.
        future = asyncio.run_coroutine_threadsafe(wrapped(), _background_loop())
        try:
            while not future.done():
                wait([future], timeout=0.1)
            return future.result()
        finally:
            future.cancel()
    loop = _foreground_loop()
    task = loop.create_task(wrapped())
    try:
        return loop.run_until_complete(task)
    finally:
        if not task.done():
            task.cancel()
            loop.run_until_complete(asyncio.wait([task], timeout=1))
        if task.done() and not task.cancelled():
            task.exception()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@cache
def _foreground_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    atexit.register(_close, loop)
    return loop


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="memeval-loop", daemon=True).start()
    return loop


def _close(loop: asyncio.AbstractEventLoop) -> None:
    with suppress(RuntimeError):
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks, timeout=1))
        loop.close()
