"""Importing our own modules without pytest's rewriting of `assert`.

pytest would compile each of them anew, and again in every run where it may not write bytecode,
as in most containers. That takes longer than scoring a whole benchmark.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

import pytest


class _PlainFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_memeval.") else None


def import_plainly(config: pytest.Config) -> None:
    finder = _PlainFinder()
    sys.meta_path.insert(0, finder)

    def remove() -> None:
        sys.meta_path[:] = [other for other in sys.meta_path if other is not finder]

    config.add_cleanup(remove)
