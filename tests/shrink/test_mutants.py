"""Shrinking the mutants' failures. With -s it prints the figures of docs/debugging.md."""

from statistics import median

import pytest

from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.suites.scenarios.files import load_files
from tests.shrink.support import shrunk_failures
from tests.suites.lifecycle.mutants import MUTANTS
from tests.suites.lifecycle.support import not_passed, run, suite


@pytest.mark.slow
def test_failures_shrink_to_a_median_of_at_most_five_steps(tmp_path):
    mini, rows, unshrunk = suite("mini"), [], []
    for name, mutant in MUTANTS.items():
        cases = [case for case in mini.cases if case.probes[0].axis == mutant.axis]
        for failure, shrunk in shrunk_failures(tmp_path, mini, mutant.engine(), cases):
            if shrunk.path is None:
                unshrunk.append((name, failure.id, shrunk.summary))
                continue
            [saved] = load_files([shrunk.path], SuiteRequest(name="scenarios")).cases
            [again] = run(mutant.engine(), [saved.load()])
            assert again.score.cause == failure.cause, (name, failure.id)
            assert not not_passed(run(Reference(), [saved.load()])), (name, failure.id)
            rows.append((name, len(shrunk.draft.pieces), shrunk.replays, shrunk.finished))
    names, steps, replays, finished = zip(*rows, strict=True)
    print(
        f"\n{len(rows)} failures of {len(set(names))} mutants: median {median(steps):g} steps, "
        f"{sum(count <= 5 for count in steps)} at most 5, most {max(steps)}; "
        f"median {median(replays):g} replays, {finished.count(False)} ran out; {unshrunk=}"
    )
    assert median(steps) <= 5
    assert not unshrunk
