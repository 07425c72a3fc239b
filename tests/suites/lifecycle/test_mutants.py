"""Mutation testing of the suite: each planted fault is caught, where and how a user would look."""

from dataclasses import replace

import pytest

from tests.paths import ROOT
from tests.suites.lifecycle.matrix import Matrix
from tests.suites.lifecycle.mutants import MUTANTS, REPORTED
from tests.suites.lifecycle.mutants.table import failures_of, matrix, on_axis, row
from tests.suites.lifecycle.support import cases, not_passed, run, without_diagnosis

PAGE = ROOT / "docs/axes.md"


@pytest.mark.slow
@pytest.mark.parametrize("name", MUTANTS)
def test_mini_catches_the_fault_on_its_axis_and_names_the_cause(name):
    mutant = MUTANTS[name]
    failures = failures_of(mutant)
    assert {one.score.cause for one in failures if one.axis == mutant.axis} == set(mutant.causes)
    assert {one.axis for one in failures} - {mutant.axis} <= mutant.also
    if name in REPORTED:
        assert row(mutant, failures) in PAGE.read_text("utf-8").splitlines(), "run `make faults`"


@pytest.mark.parametrize("name", REPORTED)
def test_a_reported_fault_is_caught_with_other_words(name):
    mutant = MUTANTS[name]
    failures = not_passed(matrix("validation").outcomes(mutant.engine(), on_axis(mutant.axis)))
    assert mutant.cause in {one.score.cause for one in failures}


def test_only_a_fault_that_breaks_all_retrieval_may_fail_many_axes():
    assert len(REPORTED) == 38
    many = {name for name, mutant in MUTANTS.items() if len(mutant.also) > 4}
    assert many == {"acknowledged-not-stored"}


def test_exports_for_diagnosis_change_no_outcome():
    engine = MUTANTS["acknowledged-not-stored"].engine
    marks = [
        [one.score.outcome for one in run(engine(), map(change, cases("smoke")))]
        for change in (replace, without_diagnosis)
    ]
    assert marks[0] == marks[1]
    assert "failed" in marks[0]


def test_the_matrix_gives_what_playing_each_engine_gives():
    shared = Matrix(cases("smoke"))
    for name in ("time-zone", "scope-leak", "acknowledged-not-stored", "time-zone"):
        engine = MUTANTS[name].engine
        assert shared.outcomes(engine()) == run(engine(), cases("smoke"))
