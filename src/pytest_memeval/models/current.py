"""The models of the job in hand, for engines that call a model and know nothing of the run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_memeval.settings.models import ModelsSettings

if TYPE_CHECKING:
    from pytest_memeval.models.client import Models

_in_hand: list[tuple[Callable[[], Models], int]] = []


@contextmanager
def sharing(models: Callable[[], Models], run: int) -> Iterator[None]:
    _in_hand.append((models, run))
    try:
        yield
    finally:
        _in_hand.pop()


def current_models(scratch: Path) -> tuple[Models, int]:
    """The run's models, and the number of the repeat. Outside a run, ones with no cost limit."""
    if _in_hand:
        models, run = _in_hand[-1]
        return models(), run
    from pytest_memeval.models.client import Models

    return Models(ModelsSettings(), scratch, float("inf")), 1
