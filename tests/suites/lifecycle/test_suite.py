"""The built-in suite: its size, its determinism, and the fairness of its cases."""

import os
import re
import subprocess
import sys
from collections import Counter
from itertools import combinations

import pytest

from pytest_memeval import evaluate
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.case import Ask
from pytest_memeval.cases.suite import SPLITS
from pytest_memeval.errors import InputError
from pytest_memeval.report.render.terminal import scorecard
from pytest_memeval.scoring.words import fold, holds
from pytest_memeval.suites.lifecycle.loader import VERSION, builtin_scenarios
from pytest_memeval.suites.scenarios.cases import BUDGET, TOP_K
from pytest_memeval.suites.scenarios.script import told_in
from pytest_memeval.text import count_tokens
from tests.paths import ROOT
from tests.suites.lifecycle.support import cases, not_passed, run, suite, without_diagnosis

# Results that were published under one version must stay comparable. If a change to the
# scenarios changes the hash, raise VERSION too.
RELEASED = {"1": "7d65ebd6af82a564", "2": "5af05c19547e5d22"}


def told(case):
    return [one for step in case.steps for one in told_in(step)]


def asks(case):
    return {step.id: step.query for step in case.steps if isinstance(step, Ask)}


def test_reference_passes_every_probe_without_a_warning():
    outcomes = run(Reference(), cases())
    assert not_passed(outcomes) == []
    assert [one for one in outcomes if one.score.warnings] == []


@pytest.mark.slow
@pytest.mark.parametrize("split", SPLITS)
def test_reference_passes_the_full_tier_of_every_split(split):
    loaded = (ref.load() for ref in suite("full", split=split, seed=7).cases)
    assert not_passed(run(Reference(), map(without_diagnosis, loaded))) == []


def test_smoke_has_one_scenario_of_every_axis():
    clusters = {case.cluster: case.probes[0].axis for case in suite("smoke").cases}
    assert sorted(clusters.values()) == sorted(AXES)


def test_mini_has_every_scenario_and_both_tracks():
    assert {case.cluster for case in suite().cases} == {entry.id for entry in builtin_scenarios()}
    per_axis = Counter(entry.scenario.axis for entry in builtin_scenarios())
    assert min(per_axis[axis] for axis in AXES) >= 7
    covered = {(probe.axis, probe.track) for case in suite().cases for probe in case.probes}
    assert len(covered) == 2 * len(AXES) - 1
    assert ("source_type", "scripted") not in covered


@pytest.mark.slow
def test_the_larger_tiers():
    assert len(suite("full").cases) >= 400
    stress = suite("stress").cases
    assert len(stress) >= 800
    large = [ref.load() for ref in stress if "10000" in ref.id]
    assert len(large) >= 4
    assert all(len(told(case)) >= 10_000 for case in large)
    assert not_passed(run(Reference(), large[:1])) == []


def test_each_scenario_says_what_it_checks():
    abouts = [entry.scenario.about for entry in builtin_scenarios()]
    assert len(set(abouts)) == len(abouts)
    assert all(len(about) > 60 and about.endswith(".") for about in abouts)


def test_a_change_to_the_scenarios_is_a_new_version():
    assert suite().hash == RELEASED[VERSION]


def test_the_same_seed_gives_the_same_bytes_in_another_process():
    code = (
        "from hashlib import sha256; from tests.suites.lifecycle.support import cases;"
        "print(sha256(ascii([c.steps for c in cases('smoke')]).encode()).hexdigest())"
    )
    surroundings = [
        {"PYTHONHASHSEED": "1", "TZ": "UTC"},
        {"PYTHONHASHSEED": "2", "TZ": "Asia/Tokyo", "LC_ALL": "C"},
    ]
    root = str(ROOT)
    printed = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | more, cwd=root)
        for more in surroundings
    }
    assert len(printed) == 1


def test_another_seed_changes_the_cases_but_not_their_ids():
    one, other = suite("smoke", seed=1), suite("smoke", seed=2)
    assert [case.id for case in one.cases] == [case.id for case in other.cases]
    assert all(a.hash != b.hash for a, b in zip(one.cases, other.cases, strict=True))


def test_the_splits_share_no_values_and_no_phrasings():
    values, phrasings = {}, {}
    for split in SPLITS:
        values[split], phrasings[split] = set(), set()
        for case in cases(split=split):
            named = {v for probe in case.probes for c in probe.expect.each for v in c.values}
            values[split] |= set(map(fold, named))
            texts = [one.text for one in told(case)] + [q.text for q in asks(case).values()]
            masked = (re.sub(r"(?<=.)\b[A-Z]\w+", "X", text) for text in texts)
            phrasings[split] |= {text for text in masked if len(text.split()) > 1}
    for one, other in combinations(SPLITS, 2):
        assert values[one] & values[other] == set()
        assert phrasings[one] & phrasings[other] == set()


def test_every_case_holds_four_times_top_k_and_the_budget():
    for case in cases():
        queries = asks(case).values()
        assert len(told(case)) >= 4 * max(TOP_K, *(query.top_k for query in queries)), case.id
        assert sum(count_tokens(one.text) for one in told(case)) >= 4 * BUDGET, case.id


def test_every_probe_wants_a_value_that_its_question_does_not_give_away():
    for case in cases():
        questions = asks(case)
        for probe in case.probes:
            checks = [check for check in probe.expect.each if check.read in questions]
            hidden = [v for c in checks for v in c.present if not holds(questions[c.read].text, v)]
            assert hidden, (case.id, probe.ref.id)


def test_only_structured_semantics_needs_source_ids():
    needing = {p.ref.axis for case in cases() for p in case.probes if "source_ids" in p.needs}
    assert needing == {"structured_semantics"}


def test_the_report_breaks_results_down_and_raises_no_bypass():
    report = evaluate(Reference(), "lifecycle:mini")
    assert "top_k_bypass" not in {warning.code for warning in report.warnings}
    assert {name for row in report.metrics for name in row.slice} == {
        *("track", "axis", "write_surface", "time_horizon"),
        *("query_mode", "evidence_type", "operation"),
    }
    horizons = {row.slice.get("time_horizon") for row in report.metrics}
    assert horizons == {None, "minutes", "days", "months", "years"}
    policy = {
        r.name: (r.value, r.basis) for r in report.metrics if not r.slice and "write." in r.name
    }
    assert policy == {
        "write.recall": (1, "export"),
        "write.precision": (1, "export"),
        "write.duplicates": (0, "export"),
        "write.updates": (1, "export"),
        "write.forgetting": (1, "export"),
    }


def test_without_export_write_policy_is_labelled_black_box():
    report = evaluate(type("Closed", (Reference,), {"export": None})(), "lifecycle:smoke")
    assert {row.basis for row in report.metrics if "write." in row.name} == {"black_box"}
    assert any(line.startswith("write.recall (black-box)") for line in scorecard(report))


def test_an_unknown_tier_is_refused():
    with pytest.raises(InputError, match=r"no tier 'ful'\. Did you mean 'full'"):
        suite("ful")
