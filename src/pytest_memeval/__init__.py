"""Test the long-term memory of AI agents with pytest.

The names here are the public Python API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pytest_memeval.version import __version__ as __version__

if TYPE_CHECKING:
    from pytest_memeval.api.evaluate import evaluate
    from pytest_memeval.api.memory import Memory, Reply
    from pytest_memeval.contract import (
        Event,
        Evidence,
        Fact,
        Grant,
        Query,
        Refused,
        Request,
        Scope,
        Unsupported,
    )
    from pytest_memeval.errors import InputError

__all__ = [
    "Event",
    "Evidence",
    "Fact",
    "Grant",
    "InputError",
    "Memory",
    "Query",
    "Refused",
    "Reply",
    "Request",
    "Scope",
    "Unsupported",
    "evaluate",
]

_HOMES = {
    "InputError": "errors",
    "Memory": "api.memory",
    "Reply": "api.memory",
    "evaluate": "api.evaluate",
}


def __getattr__(name: str) -> object:
    # pytest imports this package in every run, so nothing loads until it is used.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'contract')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
