"""From the command line to settings, and back to commands that a user can paste."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.plugin.node_ids import ROOT
from pytest_memeval.plugin.options import REPEATABLE, SETTING_OPTIONS, option_for, typed
from pytest_memeval.redact import MASK, is_secret_name, is_table_of_secrets, redact
from pytest_memeval.report.render.commands import pytest_command
from pytest_memeval.settings.load import assign, settings_from, with_absolute_paths

# These choose gates, controls and output. A probe comes out the same without them.
_NOT_FOR_RERUNS = ("against", "fail_under", "fail_over", "compare", "report", "markdown")
_BOUNDS = {
    "fail_under": "correction=0.9 or turn.recall@10=0.5",
    "fail_over": "tokens_per_write=900",
}
# Under --dist=loadgroup, xdist appends "@GROUP".
_XDIST_GROUP = re.compile(r"@[^\[\]]*$")
_INNER_KEY = re.compile(r"""([\w-]+)["']?\s*=""")
_ENGINE_WITH_ARGUMENTS = re.compile(r"--memeval-sut=(http|.*( -(?!m )|=))")
_SELECTORS = {"-m": "markexpr", "-k": "keyword", "--deselect": "deselect", "--lf": "lf"}


def option_settings(config: pytest.Config) -> dict[str, Any]:
    """What the options set, in the shape of the settings file."""
    values: dict[str, Any] = {}
    for assignment in config.getoption("memeval_set") or ():
        assign(values, assignment)
    for setting in SETTING_OPTIONS:
        if (value := config.getoption(f"memeval_{setting}")) is not None:
            values[setting] = _bounds(setting, value) if setting in _BOUNDS else value
            try:
                settings_from({setting: values[setting]}, config.rootpath, "")
            except InputError as error:
                problem = str(error).removeprefix(f": {setting}").lstrip(".: ")
                raise InputError(f"{option_for(setting)}: {problem}") from None
    return with_absolute_paths(values, config.invocation_params.dir)


def command(config: pytest.Config, *arguments: str) -> str:
    """A pytest command with `arguments`, and with the options that shape this run's results."""
    return redact(pytest_command(arguments, list(shaping_options(config))))


def update_command(config: pytest.Config) -> str:
    """What would record this run's results. It is kept in the report."""
    if any(map(may_hold_secret, shaping_options(config))):
        return "add --memeval-update to this run's command"
    return f"{command(config, '-m', 'memeval')} --memeval-update"


def may_hold_secret(option: str) -> bool:
    """An engine's URL or arguments may hold one that nothing marks as such."""
    return _ENGINE_WITH_ARGUMENTS.match(option) is not None


def as_argument(config: pytest.Config, node_id: str) -> str:
    """A node id, as pytest takes it in the folder where this run was started."""
    path, _, names = node_id.partition("::")
    if path != ROOT:
        path = os.path.relpath(config.rootpath / path, config.invocation_params.dir)
    return f"{path}::{_XDIST_GROUP.sub('', names)}"


def selection(config: pytest.Config, prefixes: list[str]) -> dict[str, str]:
    """How this run narrows the suites down."""
    chosen = {flag: config.getoption(name, None) for flag, name in _SELECTORS.items()}
    if chosen["-m"] == "memeval":
        del chosen["-m"]
    chosen["ids"] = [prefix for prefix in prefixes if "::" in prefix]
    return {
        flag: " ".join(value) if isinstance(value, list) else str(value)
        for flag, value in chosen.items()
        if value
    }


def records_baseline(config: pytest.Config) -> bool:
    if config.getoption("memeval_no_baseline"):
        if config.getoption("memeval_update"):
            raise InputError("Give --memeval-update or --memeval-no-baseline, not both.")
        return False
    return bool(config.getoption("memeval_update") or config.getoption("update_snapshots", False))


def suites_are_wanted(config: pytest.Config, prefixes: list[str]) -> bool:
    """Naming a file or a test, and no suite, asks for that alone."""
    if _updates_other_snapshots(config):
        return False
    if prefixes or config.getoption("memeval_suite"):
        return True
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        return True
    return any(path.is_dir() for path in named_paths(config))


def named_paths(config: pytest.Config) -> list[Path]:
    places = (argument.partition("::")[0] for argument in config.args)
    return [Path(os.path.normpath(config.invocation_params.dir / place)) for place in places]


def _updates_other_snapshots(config: pytest.Config) -> bool:
    """syrupy's flag on some of the user's tests, with the engine only in `addopts`."""
    if not config.getoption("update_snapshots", False) or config.getoption("memeval_update"):
        return False
    words = [str(argument) for argument in config.invocation_params.args]
    if typed(config, "suite") or any(w.partition("::")[0] in (ROOT, f"-m{ROOT}") for w in words):
        return False
    named = [
        path for path, arg in zip(named_paths(config), config.args, strict=True) if arg in words
    ]
    everything = [config.rootpath, *(config.rootpath / path for path in config.getini("testpaths"))]
    folders = [path for path in named if path in everything or typed(config, "sut")]
    return bool(named) and not any(folder.is_dir() for folder in folders)


def shaping_options(config: pytest.Config) -> Iterator[str]:
    for name in ("sut", *SETTING_OPTIONS, "set"):
        given = config.getoption(f"memeval_{name}")
        if given is None or name in _NOT_FOR_RERUNS:
            continue
        for value in given if name in ("sut", "set", *REPEATABLE) else [given]:
            key, _, text = value.partition("=")
            # An inline table has keys of its own, also inside a list.
            inner = _INNER_KEY.findall(text) if text.lstrip().startswith(("{", "[")) else []
            key = key.strip()
            hidden = name == "set" and (
                any(map(is_secret_name, [key, *inner]))
                or any(map(is_table_of_secrets, [*key.split("."), *inner]))
            )
            yield f"{option_for(name)}={f'{key}={MASK}' if hidden else value}"
    if config.getoption("memeval_no_baseline"):
        yield "--memeval-no-baseline"


def _bounds(setting: str, given: list[str]) -> dict[str, str]:
    floors = {}
    for floor in given:
        name, _, value = floor.rpartition("=")
        if not name:
            raise InputError(
                f"{option_for(setting)}={floor}: give NAME=X, such as {_BOUNDS[setting]}."
            )
        floors[name.strip()] = value
    return floors
