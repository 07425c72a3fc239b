"""A parametrized fixture is one engine for each parameter, named FIXTURE-ID."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pytest

from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.plugin.collection import Collection
from pytest_memeval.plugin.nodes import ProbeItem
from pytest_memeval.plugin.own_tests_jobs import FIXTURE, turn_of
from pytest_memeval.plugin.parameters import Variant, is_same
from pytest_memeval.plugin.state import RunState
from pytest_memeval.redact import redact
from pytest_memeval.run.engines import Engine, slug

_CHOICE = re.compile(r"(\w+)\[(.+)\]")


class Variants:
    def __init__(self, state: RunState, collection: Collection) -> None:
        self._state = state
        self._collection = collection

    def find(self, session: pytest.Session) -> None:
        """Before collection, since baselines and node ids need the engines' names by then."""
        found = [pair for e in self._state.plan.engines for pair in self._expanded(e, session)]
        if not any(variant for _, variant in found):
            return
        engines: dict[str, Engine] = {}
        for engine, variant in found:
            # Each name is also that of a file.
            known = engines.setdefault(engine.name.casefold(), engine)
            earlier = self._state.variants.get(known.name)
            if known is not engine and not (
                known == engine and variant and earlier and variant.id == earlier.id
            ):
                raise InputError(
                    f"Two engines would be named {engine.name!r}, and share a baseline. Give the "
                    "fixture's parameters other `ids`."
                )
            if variant:
                self._state.variants[engine.name] = variant
        self._state.use_engines(list(engines.values()))

    def _expanded(
        self, engine: Engine, session: pytest.Session
    ) -> Iterator[tuple[Engine, Variant | None]]:
        choice = _CHOICE.fullmatch(engine.given)
        whole = replace(engine, given=choice[1], name=slug(choice[1])) if choice else engine
        variants = self._collection.early_variants(whole, session)
        if variants is None or not (variants or choice):
            yield engine, None
            return
        if engine.arm != SUT_ARM and variants:
            raise InputError(
                f"The fixture {whole.given!r} is parametrized, so it cannot be a control. Give it "
                "with --memeval-sut, or write a fixture with no parameters."
            )
        chosen = _chosen(whole.given, variants, choice[2]) if choice else variants
        for variant in chosen:
            yield replace(whole, name=f"{whole.name}-{slug(redact(variant.id))}"), variant

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if FIXTURE in metafunc.fixturenames:
            for variant in self._state.variants.values():
                variant.lend_definitions(metafunc.definition)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Iterator[None]:
        if self._state.variants:
            items[:] = [item for item in items if self._give_parameters(item)]
        yield

    def _give_parameters(self, item: pytest.Item) -> bool:
        """To a test that uses `memeval`. False if it is a repeat that should not run."""
        if isinstance(item, ProbeItem) or FIXTURE not in getattr(item, "fixturenames", ()):
            return True
        variants = self._state.variants
        if (variant := variants.get(turn_of(item, self._state.plan).engine.name)) is None:
            return True
        # A test that also names the fixture has been made for each pair of parameter and engine.
        given = getattr(getattr(item, "callspec", None), "params", {})
        for name, value in variant.values.items():
            others = [other.values.get(name) for other in variants.values()]
            differs = name in given and not is_same(given[name], value)
            if differs and any(is_same(given[name], other) for other in others):
                return False
        variant.give_to(item)
        return True


def _chosen(fixture: str, variants: Sequence[Variant], id: str) -> list[Variant]:
    if not variants:
        raise InputError(f"The fixture {fixture!r} is not parametrized. Leave out [{id}].")
    if chosen := [variant for variant in variants if variant.id == id]:
        return chosen
    advice = suggest(id, (variant.id for variant in variants))
    raise InputError(f"The fixture {fixture!r} has no parameter {id!r}. {advice}")
