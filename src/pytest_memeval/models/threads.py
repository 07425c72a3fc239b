"""Running calls side by side."""

import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """Results in order. After an exception, work in hand is finished and no more is begun.

    Unlike those of an executor, the threads are daemons: Ctrl-C does not wait on a hung server.
    """
    waiting = list(enumerate(items))[::-1]
    if threads == 1 or len(waiting) <= 1:
        return [work(item) for _, item in reversed(waiting)]
    results: dict[int, R] = {}
    errors: list[BaseException] = []

    def drain() -> None:
        while True:
            try:
                place, item = waiting.pop()
            except IndexError:
                return
            try:
                results[place] = work(item)
            except BaseException as error:
                errors.append(error)
                waiting.clear()

    pool = [threading.Thread(target=drain, daemon=True) for _ in range(min(threads, len(waiting)))]
    try:
        for thread in pool:
            thread.start()
        for thread in pool:
            thread.join()
    finally:
        waiting.clear()
    if errors:
        raise errors[0]
    return [results[place] for place in range(len(results))]
