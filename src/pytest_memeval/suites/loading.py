"""Loading a suite by name: a built-in one, or one that another package adds."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.catalog import BUILTIN_SUITES
from pytest_memeval.suites.definition import Definition

# A file or folder of scenarios, or a JSONL file of conversations; or a function that gives one.
SuiteSource = str | os.PathLike[str] | Callable[[], str | os.PathLike[str]]
AddedSuites = Mapping[str, SuiteSource]

SCENARIO_SUFFIXES = (".yaml", ".yml")


def parse_choice(choice: str, added: AddedSuites) -> tuple[str, str | None]:
    """NAME[:TIER] as (name, tier). Each suite checks its own tiers."""
    name, _, tier = (part.strip() for part in choice.lower().partition(":"))
    if name not in BUILTIN_SUITES and name not in added:
        raise InputError(f"Unknown suite {name!r}. {suggest(name, [*BUILTIN_SUITES, *added])}")
    return name, tier or None


def check_added_name(name: str, added: AddedSuites) -> None:
    if name in (*BUILTIN_SUITES, *RESERVED_SUITES, *added):
        raise InputError(f"A plugin adds the suite {name!r}, but that name is taken.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(
            f"A plugin adds the suite {name!r}. "
            "The name is also a mark: use lower-case letters, digits and underscores."
        )


def definition_of(name: str) -> Definition:
    """Any suite that is not built in is made of files, and played in the plain way."""
    if name not in BUILTIN_SUITES:
        return _FILES
    definition: Definition = import_module(BUILTIN_SUITES[name]).SUITE
    return definition


def all_definitions() -> dict[str, Definition]:
    return {name: definition_of(name) for name in BUILTIN_SUITES}


def load_suite(request: SuiteRequest, added: AddedSuites) -> Suite:
    if request.name not in BUILTIN_SUITES:
        if request.tier not in (None, "full"):
            raise InputError(
                f"The suite {request.name!r} has no tiers. Leave out ':{request.tier}'."
            )
        source = added[request.name]
        path = request.data or Path(source() if callable(source) else source)
        request = replace(request, data=path)
    try:
        return definition_of(request.name).load(request)
    except InputError:
        if request.data is not None and request.name in BUILTIN_SUITES:
            from pytest_memeval.suites.likeness import refuse_other_data

            refuse_other_data(request.data, request.name)
        raise


def _load_files(request: SuiteRequest) -> Suite:
    path = request.data
    assert path is not None
    if path.is_dir() or path.suffix.lower() in SCENARIO_SUFFIXES:
        from pytest_memeval.suites.scenarios.files import load_files

        files = [p for p in path.rglob("*") if p.suffix.lower() in SCENARIO_SUFFIXES] or [path]
        suite = load_files(sorted(files), replace(request, data=None))
        suite = replace(suite, own={"site-packages", "dist-packages"}.isdisjoint(path.parts))
    else:
        suite = definition_of("custom").load(request)
    return replace(suite, name=request.name)


_FILES = Definition(load=_load_files)
