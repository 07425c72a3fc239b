"""Reading memeval.toml or [tool.memeval], and laying options over it."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.redact import is_secret_name, remember_environment_secrets
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.project import find_project
from pytest_memeval.settings.toml import MOST_DEPTH, parse_toml, read_toml, too_deep, tool_table
from pytest_memeval.settings.variables import expanded, remember_secrets, templates
from pytest_memeval.tables import read_table

_PATH_KEYS = ("sample_from", "baselines", "compare", "report", "markdown")
_NAMED_DATA = re.compile(r"([a-z][a-z0-9_]*)=(.+)", re.IGNORECASE | re.DOTALL)


def load_settings(
    root: Path,
    options: Mapping[str, Any] | None = None,
    engine_tables: Collection[str] | None = None,
) -> Settings:
    """The settings of the project in `root`, with `options` laid over them.

    A variable that is not set is an error only in a table that is used: `engine_tables` and those
    of the control engines.
    """
    remember_environment_secrets()
    path, values = _read_file(root)
    written = with_absolute_paths(_top_keys(values, str(path)), root)
    options = options or {}
    if "labels" not in options:
        # Only `memeval construct` reads this table, so nothing else needs its variables.
        written.pop("labels", None)
    idle = _idle_engine_tables(written, options, engine_tables)
    offline = str(options.get("replay", written.get("replay"))).strip().lower() == "only"
    values = expanded(written, str(path), idle, offline=offline)
    used = _merged(values, options)
    remember_secrets(used, written)
    # Checked apart first, so that an error names the place where the mistake is.
    read_table(Settings, _merged(values, _nested_only(options)), _places(path, options))
    settings = read_table(Settings, used, "A --memeval option")
    settings.keep_templates(templates(written, used))
    return _rooted(settings, root)


def settings_from(values: Mapping[str, Any], root: Path, where: str) -> Settings:
    """Settings from `values` alone, with no file."""
    remember_environment_secrets()
    remember_secrets(values)
    return _rooted(read_table(Settings, values, where), root)


def project_root(start: Path) -> Path:
    """Outside pytest: the nearest folder that holds settings or earlier runs, or else `start`."""
    marks = ("memeval.toml", "pyproject.toml", ".memeval")
    folders = (start, *start.parents)
    return find_project([start]) or next(
        (f for f in folders if any((f / mark).exists() for mark in marks)), start
    )


def assign(values: dict[str, Any], assignment: str, option: str = "--memeval-set") -> None:
    """Put KEY=VALUE into `values`. Dots in the key name tables; the value is TOML, or else text."""
    key, equals, text = assignment.partition("=")
    if not (key and equals):
        raise InputError(f"{option}: give KEY=VALUE, such as answer.mode=harness.")
    *tables, last = _key_parts(key.strip())
    if len(tables) >= MOST_DEPTH:
        raise too_deep(option)
    for table in tables:
        values = values.setdefault(table, {})
        if not isinstance(values, dict):
            raise InputError(f"{option}: {table} is set both as a value and as a table.")
    try:
        values[last] = text if is_secret_name(last) else parse_toml(f"v = {text}", option)["v"]
    except (ValueError, InputError):
        values[last] = text


def _key_parts(key: str) -> list[str]:
    """The names of metrics and of models have dots of their own."""
    if priced := re.fullmatch(
        r"""models\.prices\.["']?(.+?)["']?\.(cached_input|cache_write|input|output)""", key
    ):
        return ["models", "prices", *priced.groups()]
    return key.split(".", 1 if key.startswith(("fail_under.", "fail_over.")) else -1)


def split_data(entry: str) -> tuple[str | None, str]:
    """A `data` entry, PATH or SUITE=PATH, as (suite, path)."""
    named = _NAMED_DATA.fullmatch(entry)
    if named and not Path(entry).exists():
        return named[1].lower(), named[2]
    return None, entry


def with_absolute_paths(values: Mapping[str, Any], start: Path) -> dict[str, Any]:
    """Paths in options start from the current folder, not from the project's root."""
    result = dict(values)
    for key in _PATH_KEYS:
        if isinstance(result.get(key), str | Path) and "${" not in str(result[key]):
            result[key] = start / Path(result[key]).expanduser()
    data = result.get("data")
    if isinstance(data, list) and all(isinstance(entry, str) for entry in data):
        result["data"] = [entry if "${" in entry else _data_from(start, entry) for entry in data]
    return result


def _data_from(start: Path, entry: str) -> str:
    suite, path = split_data(entry)
    return f"{suite + '=' if suite else ''}{os.path.normpath(start / Path(path).expanduser())}"


def _rooted(settings: Settings, root: Path) -> Settings:
    paths = {key: getattr(settings, key) for key in (*_PATH_KEYS, "data")}
    answer, judge = settings.answer, settings.judge
    prompts = {name: root / path for name, path in judge.prompts.items()}
    recordings = settings.gateway.folder and root / settings.gateway.folder.expanduser()
    return settings.model_copy(
        update={
            **with_absolute_paths(paths, root),
            "answer": answer.model_copy(update={"prompt": answer.prompt and root / answer.prompt}),
            "judge": judge.model_copy(update={"prompts": prompts}),
            "gateway": settings.gateway.model_copy(update={"folder": recordings}),
        }
    )


def _read_file(root: Path) -> tuple[Path, dict[str, Any]]:
    own, project = root / "memeval.toml", root / "pyproject.toml"
    shared = tool_table(read_toml(project)) if project.is_file() else None
    if not own.exists():
        return project, shared or {}
    if shared is not None:
        raise InputError(
            f"{own} and [tool.memeval] in {project.name} both hold settings. Keep one of them."
        )
    values = read_toml(own)
    nested = tool_table(values)
    return own, nested if nested is not None and len(values) == 1 else values


def _top_keys(values: Mapping[str, Any], where: str) -> dict[str, Any]:
    """Accepts `top-k` and `Top_K` for `top_k`."""
    result: dict[str, Any] = {}
    for key, value in values.items():
        name = key.lower().replace("-", "_")
        if name in result:
            raise InputError(f"{where}: {name} is set twice. Keep one.")
        if name == "sut":
            raise InputError(
                f"{where}: the engine is not a setting, since choosing one turns the plugin on. "
                "Give --memeval-sut=NAME, on the command line or in pytest's `addopts`."
            )
        result[name] = value
    return result


def _idle_engine_tables(
    values: Mapping[str, Any], options: Mapping[str, Any], used: Collection[str] | None
) -> set[tuple[str, ...]]:
    engines = values.get("engines")
    if not isinstance(engines, Mapping):
        return set()
    controls = re.findall(r"\w+", str(options.get("against", values.get("against", ""))))
    return {("engines", name) for name in engines if name not in (*(used or ()), *controls)}


def _nested_only(options: Mapping[str, Any]) -> dict[str, Any]:
    # A table may be complete only once --memeval-set has added to it.
    return {
        key: options[key]
        for key in ("answer", "judge", "labels", "models", "gateway")
        if key in options
    }


def _places(path: Path, options: Mapping[str, Any]) -> str:
    if not _nested_only(options):
        return str(path)
    return f"{path} or --memeval-set" if path.exists() else "--memeval-set"


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = _merged(result[key], value) if both_tables else value
    return result
