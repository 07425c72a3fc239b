"""Giving an item the parameters that pytest would give a test that names a fixture.

Our items ask for the engine only when they need it, so pytest does not parametrize them.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, Protocol

import pytest

from pytest_memeval.errors import InputError

# anyio's fixture. Its parameters are event loops, not engines.
BACKEND = "anyio_backend"


class Trials(Protocol):
    def trial_items(self, fixtures: Sequence[str]) -> list[pytest.Item]: ...


@dataclass(frozen=True)
class Variant:
    # As pytest shows it in brackets.
    id: str
    # The parameters that tell it from the fixture's other variants.
    values: Mapping[str, object]
    # A test that pytest made for it.
    trial: pytest.Item

    def give_to(self, item: pytest.Item) -> None:
        callspec = callspec_of(self.trial)
        add_parameters(item, callspec, over=self.values.keys())
        for mark in callspec.marks:
            # Whether a failure is excused is for baselines and waivers to say.
            if mark.name != "xfail":
                item.add_marker(getattr(pytest.mark, mark.name)(*mark.args, **mark.kwargs))

    def lend_definitions(self, node: pytest.Item) -> None:
        """A parameter that `pytest_generate_tests` gives directly is no fixture for others."""
        for name in self.values:
            _definitions(node).setdefault(name, _definitions(self.trial)[name])


def variants_of(root: Trials, fixture: str) -> list[Variant]:
    """One for each combination of the parameters that `fixture` has or depends on."""
    trials = root.trial_items([fixture])
    names = set(_values(trials[0]))
    if not names:
        return []
    # An autouse fixture gets its first parameter, and anyio its asyncio.
    fixed = with_asyncio(root.trial_items([BACKEND] if BACKEND in names else []))
    if not (own := [name for name in _values(trials[0]) if name not in _values(fixed)]):
        return []
    variants = []
    for trial in trials:
        if all(is_same(_values(trial)[name], value) for name, value in _values(fixed).items()):
            parts = callspec_of(trial).id.split("-")
            for part in callspec_of(fixed).id.split("-") if _values(fixed) else ():
                with suppress(ValueError):
                    parts.remove(part)
            variants.append(Variant("-".join(parts), {n: _values(trial)[n] for n in own}, trial))
    if not variants or "NOTSET" in variants[0].id.split("-"):
        raise InputError(f"The fixture {fixture!r} has an empty list of parameters. Give it one.")
    return variants


def with_asyncio(trials: Sequence[pytest.Item]) -> pytest.Item:
    """The first that would run on asyncio, or else the first."""
    backends = ((trial, _values(trial).get(BACKEND)) for trial in trials)
    named = ((trial, b[0] if isinstance(b, tuple) else b) for trial, b in backends)
    return next((trial for trial, name in named if name == "asyncio"), trials[0])


def add_parameters(item: Any, callspec: Any, over: Collection[str] = ()) -> None:
    """Those that the item has already stay, unless they are named in `over`."""
    if (own := callspec_of(item)) is None:
        item.callspec = callspec
        return
    merged = {}
    for field in fields(own):
        old, new = getattr(own, field.name), getattr(callspec, field.name)
        if isinstance(old, Mapping):
            merged[field.name] = {**new, **old, **{name: new[name] for name in over}}
    item.callspec = replace(own, **merged)


def callspec_of(item: object) -> Any:
    return getattr(item, "callspec", None)


def is_same(one: object, other: object) -> bool:
    # An array compares to an array.
    return one is other or (one == other) is True


def _values(item: pytest.Item) -> dict[str, object]:
    return getattr(callspec_of(item), "params", {})


def _definitions(node: pytest.Item) -> dict[str, object]:
    return getattr(getattr(node, "_fixtureinfo", None), "name2fixturedefs", {})
