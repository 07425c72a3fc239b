"""Finding the Python object that `MODULE:NAME` or `FILE.py:NAME` stands for."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.play.calls import describe_error

_PLUMBING = ("pytest_memeval.", "contextlib", "importlib", "_frozen_importlib")


def find_target(target: str) -> Any:
    where, _, name = target.rpartition(":")
    if not where or not name:
        raise InputError(
            f"{target!r} is not MODULE:NAME or FILE.py:NAME, such as engine.py:Memory."
        )
    with _blamed(f"Importing {where}"):
        module = _import_file(Path(where)) if where.endswith(".py") else _import_module(where)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [key for key in vars(module) if not key.startswith("_")]
        raise InputError(f"{where} has no {name!r}. {suggest(name, public)}") from None


def is_factory(found: object) -> bool:
    """Whether it makes an object, and is not that object already."""
    return inspect.isclass(found) or (callable(found) and not hasattr(found, "ingest"))


@contextmanager
def built(found: Any, target: str, arguments: Mapping[str, Any]) -> Iterator[object]:
    """An instance of a class, what a function returns or yields, or else `found` itself."""
    if not is_factory(found):
        yield found
        return
    # A fixture cannot be called, but the function in it can.
    if type(found).__module__.startswith("_pytest."):
        found = inspect.unwrap(found)
    if inspect.iscoroutinefunction(found) or inspect.isasyncgenfunction(found):
        raise InputError(
            f"{target} is async. Name a class or a plain function; methods may be async."
        )
    if missing := _needed(found) - set(arguments):
        raise InputError(
            f"{target} needs the argument {min(missing)!r}, and no fixtures are given here. "
            "Name a function or class that can be called without it."
        )
    with ExitStack() as stack:
        with _blamed(f"{target}()"):
            if inspect.isgeneratorfunction(found):
                made = stack.enter_context(contextmanager(found)(**arguments))
            else:
                made = found(**arguments)
        yield made


def _needed(factory: Any) -> set[str]:
    try:
        parameters = inspect.signature(factory).parameters.values()
    except (TypeError, ValueError):
        return set()
    named = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    return {p.name for p in named if p.default is p.empty}


@contextmanager
def _blamed(what: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(_PLUMBING):
            frames = frames.tb_next
        raise InputError(describe_error(what, error.with_traceback(frames))) from None


def _import_module(name: str) -> ModuleType:
    # As with `python -m`.
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    return import_module(name)


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path, from {Path.cwd()}.")
    # As with `python FILE.py`.
    sys.path.insert(0, str(path.resolve().parent))
    name = f"memeval_target_{path.stem}" if path.stem in sys.modules else path.stem
    spec = spec_from_file_location(name, path.resolve())
    assert spec is not None and spec.loader is not None
    sys.modules[name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
