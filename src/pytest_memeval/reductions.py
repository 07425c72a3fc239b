"""Delta debugging: the search for a list from which no one item can be left out."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def reductions(items: Sequence[T], holds: Callable[[Sequence[T]], bool]) -> Iterator[Sequence[T]]:
    """Ever shorter parts of `items` for which `holds`, so that the caller may stop at any time."""
    size = len(items)
    while items:
        size, count = min(size, len(items)), len(items)
        # From the end, where leaving out a run does not move the runs still to be tried.
        for end in range(len(items), 0, -size):
            rest = (*items[: max(0, end - size)], *items[end:])
            if holds(rest):
                items = rest
                yield items
        if size == 1 and len(items) == count:
            return
        size = (size + 1) // 2
