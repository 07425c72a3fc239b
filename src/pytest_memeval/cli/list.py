"""`memeval list`: how large each suite is, and what each engine still needs."""

import argparse
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES, Builtin, find_program
from pytest_memeval.cases.case import Ingest, Step, Write, one_by_one
from pytest_memeval.cases.suite import Suite
from pytest_memeval.run.plan import make_plan
from pytest_memeval.settings.load import load_settings, project_root, with_absolute_paths
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.loading import all_definitions
from pytest_memeval.text import count_tokens

_ROW = "{:<24}{:>8}{:>9}{:>11}{:>13}"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="*",
        metavar="WHAT",
        help="`suites`, `engines`, or suites as NAME[:TIER] (default: all that need no download)",
    )
    parser.add_argument(
        "--data", action="append", metavar="[SUITE=]PATH", help="a benchmark's data"
    )


def run(arguments: argparse.Namespace) -> int:
    root = project_root(Path.cwd())
    options = {"data": arguments.data} if arguments.data else {}
    settings = load_settings(root, with_absolute_paths(options, Path.cwd()))
    what = [word.lower() for word in arguments.what] or ["suites", "engines"]
    if named := [word for word in what if word not in ("suites", "engines")]:
        _print_suites(make_plan(settings.model_copy(update={"suite": named}), [], root).suites)
    elif "suites" in what:
        _print_suites(_bundled_suites(root))
        print("\nFor a whole benchmark: `memeval fetch NAME`, then `memeval list NAME`.")
    if "engines" in what:
        if len(what) > 1:
            print()
        _print_engines(settings)
    return 0


def _bundled_suites(root: Path) -> Iterator[Suite]:
    for name, definition in all_definitions().items():
        for tier in definition.bundled_tiers:
            yield from make_plan(Settings(suite=[f"{name}:{tier}"]), [], root).suites


def _print_suites(suites: Iterable[Suite]) -> None:
    print(_ROW.format("suite", "cases", "probes", "events", "tokens"))
    for suite in suites:
        events = tokens = 0
        for case in suite.cases:
            for text in _texts(case.load().steps):
                events, tokens = events + 1, tokens + count_tokens(text)
        counts = (len(suite.cases), sum(len(case.probes) for case in suite.cases), events, tokens)
        print(_ROW.format(f"{suite.name}:{suite.tier}", *(f"{n:,}" for n in counts)), flush=True)


def _texts(steps: Iterable[Step]) -> Iterator[str]:
    """The text of each event and each fact."""
    for step in one_by_one(steps):
        if isinstance(step, Ingest):
            yield from (event.text for event in step.events)
        elif isinstance(step, Write):
            yield step.fact.text


def _print_engines(settings: Settings) -> None:
    print(f"{'engine':<15}what it is, and what it still needs")
    for name, engine in BUILTIN_ENGINES.items():
        print(f"{name:<15}{engine.summary}")
        for need in _needs(name, engine, settings.engines.get(name, {})):
            print(f"{'':<17}needs {need}")


def _needs(name: str, engine: Builtin, table: Mapping[str, Any]) -> Iterator[str]:
    where = f"under [engines.{name}]"
    if engine.module and engine.unless not in table and not _is_installed(engine.module):
        yield engine.install + (f", or `{engine.unless}` {where}" if engine.unless else "")
    if engine.program and not find_program(str(table.get("program", engine.program))):
        yield f"the program {engine.program} on the PATH, or its path as `program` {where}"
    for keys in (setting.split(" or ") for setting in engine.settings):
        if table.keys().isdisjoint(keys):
            yield f"`{'` or `'.join(keys)}` {where}"
    if engine.infers and "llm" not in table and table.get("infer") is not False:
        yield f"`llm`, or `infer = false`, {where}"


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:
        # Not even the package that would hold it is there.
        return False
