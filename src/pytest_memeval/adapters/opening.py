"""Opening a built-in engine or a transport by name."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES, opener_path
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.models.gateway.gateway import Gateway, current_gateway
from pytest_memeval.settings.model import Settings


@dataclass(frozen=True, kw_only=True)
class EngineRequest:
    # As the user gave it: a built-in name, "stdio:COMMAND" or a URL.
    name: str
    # Its settings table: [engines.NAME], [engines.stdio] or [engines.http].
    options: Mapping[str, Any]
    # An empty folder for the engine's state. It is removed afterwards.
    scratch: Path
    # Seconds per call, or None.
    time_limit: float | None
    # For the engine's model calls.
    gateway: Gateway


# Gives an adapter that is ready for use, or raises InputError: a missing extra, a server that is
# down, a refused key. Leaving the context releases all that it holds.
EngineOpener = Callable[[EngineRequest], AbstractContextManager[object]]


def settings_table(name: str) -> str:
    """Which table under [engines] holds the settings of this engine."""
    return name.partition(":")[0].replace("https", "http")


@contextmanager
def open_engine(
    name: str,
    options: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    gateway: Gateway | None = None,
) -> Iterator[object]:
    path = opener_path(name)
    if path is None:
        raise InputError(f"Unknown engine {name!r}. {suggest(name, BUILTIN_ENGINES)}")
    module, _, function = path.partition(":")
    opener: EngineOpener = getattr(import_module(f"pytest_memeval.adapters.{module}"), function)
    with (
        TemporaryDirectory(prefix="memeval-", ignore_cleanup_errors=True) as scratch,
        nullcontext(gateway) if gateway else _gateway(Path(scratch)) as gateway,
    ):
        request = EngineRequest(
            name=name,
            options=options or {},
            scratch=Path(scratch),
            time_limit=time_limit,
            gateway=gateway,
        )
        with opener(request) as adapter:
            yield adapter


def _gateway(scratch: Path) -> AbstractContextManager[Gateway]:
    """The run's. Outside a run, one with no cost limit."""
    if gateway := current_gateway():
        return nullcontext(gateway)
    return closing(Gateway.for_run(Settings().model_copy(update={"max_cost": inf}), scratch))
