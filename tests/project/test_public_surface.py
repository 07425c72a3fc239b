"""What users may depend on. A release may add lines to the snapshot, and never remove one."""

import argparse
import dataclasses
import inspect
import typing
from importlib import import_module

import pytest
from pydantic import BaseModel

import pytest_memeval
from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.cli.main import COMMANDS
from pytest_memeval.contract import FEATURES
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.catalog import BUILTIN_SUITES


def signature(function):
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values()]
    return str(found.replace(parameters=bare, return_annotation=found.empty))


def python_names():
    for name in pytest_memeval.__all__:
        value = getattr(pytest_memeval, name)
        is_called = inspect.isfunction(value) or dataclasses.is_dataclass(value)
        yield name + (signature(value) if is_called else "")
        for member, attribute in vars(value).items():
            if not member.startswith("_") and isinstance(attribute, property):
                yield f"{name}.{member}"
            elif not member.startswith("_") and inspect.isfunction(attribute):
                yield f"{name}.{member}{signature(attribute)}"


def keys_of(model, prefix=""):
    for name, field in model.model_fields.items():
        yield prefix + name
        for kind in (field.annotation, *typing.get_args(field.annotation)):
            if inspect.isclass(kind) and not typing.get_args(kind) and issubclass(kind, BaseModel):
                yield from keys_of(kind, f"{prefix}{name}.")


def commands():
    for name in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"pytest_memeval.cli.{name}").configure(parser)
        yield name
        for action in parser._actions:
            yield from (f"{name} {word}" for word in action.option_strings or [action.dest.upper()])


@pytest.mark.parametrize(
    "names",
    [
        python_names,
        commands,
        pytest.param(lambda: keys_of(Settings), id="settings"),
        pytest.param(lambda: BUILTIN_ENGINES, id="engines"),
        pytest.param(lambda: BUILTIN_SUITES, id="suites"),
        pytest.param(lambda: FEATURES, id="features"),
    ],
)
def test_names(names, snapshot):
    assert "\n".join(sorted(names())) == snapshot


def test_options_and_marks(pytester, snapshot):
    def listed(option, start):
        lines = (line.strip() for line in pytester.runpytest("-p", "no:asyncio", option).outlines)
        return {line.split()[0] for line in lines if line.startswith(start) and "memeval" in line}

    options = {option.partition("=")[0] for option in listed("--help", "--memeval")}
    assert "\n".join(sorted(options | listed("--markers", "@pytest.mark."))) == snapshot
