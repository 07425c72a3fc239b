"""Shrinking the mutants' failures. With -s it prints the figures of docs/debugging.md."""

from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median

import pytest

from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.run.runner import Runner
from pytest_memeval.suites.scenarios.files import load_files
from tests.shrink.support import shrunk_failures
from tests.suites.lifecycle.matrix import reading_once
from tests.suites.lifecycle.mutants import MUTANTS
from tests.suites.lifecycle.mutants.table import matrix, on_axis
from tests.suites.lifecycle.support import not_passed, run, suite


@dataclass(frozen=True, kw_only=True)
class Remembering(Runner):
    """The shrinker plays a case several times in a row to find flaky engines. No mutant is one."""

    last: list = field(default_factory=list)

    def run(self, job, adapter):
        case = job.case.load()
        asked = case.steps, [(probe.ref, probe.reads, probe.expect) for probe in case.probes]
        if self.last[:1] != [asked]:
            self.last[:] = asked, super().run(job, adapter)
        return self.last[1]


def failing(mini, mutant):
    """The cases of its axis that `mutant` fails, each expanded already."""
    outcomes = not_passed(matrix().outcomes(mutant.engine(), on_axis(mutant.axis)))
    loaded = {one.case.id: one.case for one in outcomes}
    return [
        replace(ref, load=partial(loaded.get, ref.id)) for ref in mini.cases if ref.id in loaded
    ]


@pytest.fixture(autouse=True)
def _reading_once():
    with reading_once():
        yield


# The few failures that need hundreds of steps spend all of the default 100 replays.
@pytest.mark.parametrize(
    "limit", [pytest.param(15, marks=pytest.mark.slow), pytest.param(100, marks=pytest.mark.heavy)]
)
def test_failures_shrink_to_a_median_of_at_most_five_steps(tmp_path, limit):
    mini, rows, unshrunk = suite("mini"), [], []
    for name, mutant in MUTANTS.items():
        engine, cases = mutant.engine(), failing(mini, mutant)
        found = shrunk_failures(tmp_path, mini, engine, cases, Remembering, shrink_replays=limit)
        for failure, shrunk in found:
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
