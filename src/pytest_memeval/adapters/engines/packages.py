"""Importing an engine that runs in this process."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module, metadata
from typing import Any

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.errors import InputError
from pytest_memeval.redact import redact
from pytest_memeval.text import one_line


def import_for(engine: str, module: str) -> Any:
    """Import a module that `engine` needs, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"The engine {engine} cannot be imported ({one_line(str(error), 200)}). "
            f"Install it with: {BUILTIN_ENGINES[engine].install}"
        ) from None


def version_of(*distributions: str) -> str:
    """The name and version of the first of these that is installed."""
    for name in distributions:
        try:
            return f"{name} {metadata.version(name)}"
        except metadata.PackageNotFoundError:
            continue
    return "unknown"


def is_one_of(engine: object, package: str, classes: Collection[str]) -> bool:
    """Whether it is of one of a package's own classes. A subclass may behave otherwise."""
    return type(engine).__module__.startswith(package) and type(engine).__name__ in classes


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for a while. The user's other tests share this process."""
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def starting(engine: str) -> Iterator[None]:
    """Whatever stops an engine from starting is one error, before any case runs."""
    try:
        yield
    except Exception as error:
        reason = one_line(redact(f"{type(error).__name__}: {error}"), 400)
        raise InputError(
            f"The engine {engine} did not start ({reason}). Check [engines.{engine}]."
        ) from None
