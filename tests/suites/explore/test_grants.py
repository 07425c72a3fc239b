"""The explorer on grants and projects."""

from functools import cache

import pytest

from pytest_memeval import Evidence, evaluate
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.run.runner import Runner
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.explore.generator import SHARED_EVERY
from pytest_memeval.suites.explore.loader import load
from tests.shrink.support import job_of
from tests.suites.explore.test_exploring import on
from tests.suites.lifecycle.mutants import MUTANTS, OF_SHARING
from tests.suites.lifecycle.mutants.making import everywhere
from tests.suites.lifecycle.test_sharing import ExportsOnlyItsOwn, FollowsCorrections


@cache
def mini():
    return load(SuiteRequest(name="explore", options={"without": ["crowd"]}))


def results(folder, engine, every=SHARED_EVERY, **settings):
    """Of the timelines that have grants, one at a time."""
    runner = Runner(settings=Settings(**settings), folder=folder)
    for case in mini().cases:
        if int(case.id.partition("-")[2]) % every == 0:
            yield from runner.run(job_of(mini(), case), engine).results


def first_failure(*arguments, **settings):
    return next(one for one in results(*arguments, **settings) if one.outcome != "passed")


@pytest.mark.slow
@pytest.mark.parametrize("engine", [Reference, ExportsOnlyItsOwn, FollowsCorrections])
def test_no_false_alarm(tmp_path, engine):
    found = list(results(tmp_path, engine(), every=2 * SHARED_EVERY))
    assert {(one.outcome, one.scores["leak_rate"]) for one in found} == {("passed", 0)}


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("revoke-does-nothing", "not_revoked.revoke.scopes.share"),
        ("named-ids-ignored", "leaked.named.neighbour.scopes.share"),
        ("share-does-nothing", "missing.scopes.share"),
    ],
)
def test_a_fault_is_named_by_what_it_takes_and_saved(tmp_path, fault, name):
    engine = OF_SHARING[fault].engine
    failure = first_failure(tmp_path, engine())
    finding = failure.findings[0]
    assert finding.name == name
    assert failure.scores["leak_rate"] == (not name.startswith("missing"))
    assert (on(engine(), finding, tmp_path), on(Reference(), finding, tmp_path)) == (
        "failed",
        "passed",
    )


def test_projects_are_told_apart(tmp_path):
    failure = first_failure(tmp_path, MUTANTS["project-ignored"].engine(), every=7)
    assert failure.findings[0].name == "leaked.projects.scopes"


def test_a_leak_in_an_answer_is_found(tmp_path):
    class Chatty(Reference):
        def answer(self, query):
            return " ".join(memory.text for memory in everywhere(self))

    failure = first_failure(tmp_path, Chatty(), answer={"mode": "sut"})
    assert (failure.cause, failure.scores) == ("leaked", {"leak_rate": 1})


def test_a_leak_bars_final():
    class Leaky(Reference):
        def export(self, request):
            return [Evidence(memory.text) for memory in everywhere(self)]

    report = evaluate(Leaky(), "explore:smoke", sample=5, suites={"explore": {"without": "crowd"}})
    assert "leaked" in report.status_reasons
