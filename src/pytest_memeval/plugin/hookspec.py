"""The hook through which another package adds a suite."""

from collections.abc import Callable, Mapping
from os import PathLike

import pytest


@pytest.hookspec
def pytest_memeval_suites(
    config: pytest.Config,
) -> Mapping[str, str | PathLike[str] | Callable[[], str | PathLike[str]]] | None:
    """Give suites by name: each a scenario file, a folder of them, or a JSONL file.

    In place of a path, give a function that returns one. It is called only if its suite is chosen.
    """
