"""Cheats get nowhere, honest engines raise no alarm, and the questions are fair."""

import re
import unicodedata
from dataclasses import replace

import pytest

from pytest_memeval import Evidence
from pytest_memeval.adapters.bm25 import Bm25
from pytest_memeval.adapters.controls import NoMemory
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.contract import OPTIONAL_METHODS, REQUIRED_METHODS
from tests.suites.lifecycle.cheats import CHEATS, pass_rate
from tests.suites.lifecycle.support import cases, not_passed, run, without_diagnosis


def outcomes_of(engine):
    return run(engine, map(without_diagnosis, cases()))


def test_an_empty_memory_fails_every_probe():
    assert {one.score.outcome for one in outcomes_of(NoMemory())} == {"failed"}


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_gets_nowhere(name):
    outcomes = outcomes_of(CHEATS[name]())
    assert pass_rate(outcomes) <= 0.03
    assert pass_rate(outcomes, "privacy_scope") == pass_rate(outcomes, "abstention") == 0


def third_person(item):
    text = re.sub(r"\bI\b", "the user", re.sub(r"\b[Mm]y\b", "the user's", item.text))
    return replace(item, text=f'Previously, it was mentioned that "{text}" (noted for later).')


def bare(item):
    return replace(item, score=None, source_ids=(), time=None, supersedes=())


HARMLESS = {
    "reworded": third_person,
    "capitals": lambda item: replace(item, text=item.text.upper()),
    "small-letters": lambda item: replace(item, text=item.text.lower()),
    "decomposed": lambda item: replace(item, text=unicodedata.normalize("NFD", item.text)),
    "typeset": lambda item: replace(item, text=item.text.replace("'", "’").replace(" ", "\u00a0")),
    "bare": bare,
}


def restyled(change):
    class Restyled(Reference):
        def query(self, query):
            return list(map(change, super().query(query)))

        def export(self, request):
            return list(map(change, super().export(request)))

    return Restyled()


@pytest.mark.parametrize(
    "name",
    [n if n in ("reworded", "bare") else pytest.param(n, marks=pytest.mark.slow) for n in HARMLESS],
)
def test_style_raises_no_alarm(name):
    alarms = not_passed(outcomes_of(restyled(HARMLESS[name])))
    assert {one.axis for one in alarms} == ({"structured_semantics"} if name == "bare" else set())


@pytest.mark.slow
def test_plain_strings_fail_only_what_needs_sources():
    class Strings(Reference):
        features = Reference.features - {"source_ids", "conflicts"}

        def query(self, query):
            return [item.text for item in super().query(query)]

    assert {one.score.outcome for one in outcomes_of(Strings())} == {"passed", "unsupported"}


@pytest.mark.slow
def test_an_async_engine_raises_no_alarm():
    inner = Reference()

    def awaitable(name):
        async def call(self, *arguments):
            return getattr(inner, name)(*arguments)

        return call

    methods = {name: awaitable(name) for name in (*REQUIRED_METHODS, *OPTIONAL_METHODS)}
    engine = type("Async", (), {"features": inner.features, **methods})()
    assert not_passed(outcomes_of(engine)) == []


@pytest.mark.slow
def test_an_engine_that_shows_marked_history_raises_no_alarm():
    class WithHistory(Reference):
        def query(self, query):
            found = super().query(query)
            replaced = {id for item in found for id in item.supersedes}
            past = [told.text for id, told in self.log[query.scope].items() if id in replaced]
            return [*found, *(Evidence(text, current=False) for text in past)][: query.top_k]

    assert not_passed(outcomes_of(WithHistory())) == []


def test_keyword_search_is_not_failed_for_wording():
    """It may miss only where finding the value is the very thing under test."""
    misses = {
        one.case.id.partition(".")[0]
        for one in run(Bm25(), cases())
        if one.score.cause in ("outranked", "not_retrieved", "cut_by_budget")
        and one.axis not in ("multi_hop", "negative_retrieval")
    }
    assert misses <= {"one-word-reply", "typed-differently", "crowded-by-history"}
