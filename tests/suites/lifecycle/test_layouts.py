"""Neither layout nor wording moves a verdict. `benchmarks/reading.py` runs the whole matrix."""

from dataclasses import replace
from functools import cache

import pytest

from pytest_memeval.adapters.bm25 import Bm25
from pytest_memeval.adapters.reference import Reference
from tests.suites.lifecycle.cheats import CHEATS, pass_rate
from tests.suites.lifecycle.layouts import LAYOUTS, STYLES, Restyling
from tests.suites.lifecycle.mutants import REPORTED
from tests.suites.lifecycle.mutants.table import matrix, on_axis
from tests.suites.lifecycle.support import cases, run, without_diagnosis


@cache
def restyling(*styles):
    return Restyling(matrix(diagnosed=False), styles)


def outcomes(found):
    return [one.score.outcome for one in found]


@pytest.mark.slow
@pytest.mark.parametrize("engine", [Reference, Bm25])
def test_no_verdict_on_a_change_or_a_conflict_turns_on_the_style(engine):
    def chosen(case):
        return case.probes[0].ref.axis in ("correction", "contradiction")

    plain, styled = restyling(*STYLES).outcomes(engine(), chosen)
    assert [style for style in STYLES if outcomes(styled[style]) != outcomes(plain)] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", REPORTED)
def test_no_reported_fault_hides_in_a_style(name):
    mutant, styles = REPORTED[name], ("paragraph", "reworded bullets")
    _, styled = restyling(*styles).outcomes(mutant.engine(), on_axis(mutant.axis))
    assert [style for style in styles if "failed" not in outcomes(styled[style])] == []


def changed(engine, change):
    class Changed(engine):
        def query(self, query):
            return change(super().query(query))

    return Changed()


def test_hedging_raises_no_rate():
    def hedged(items):
        return [replace(item, text=f"Possibly {item.text}") for item in items]

    engine = REPORTED["stale-after-update"].engine
    chosen = list(map(without_diagnosis, filter(on_axis("correction"), cases())))
    plain, vague = outcomes(run(engine(), chosen)), outcomes(run(changed(engine, hedged), chosen))
    assert "undecided" in vague
    assert ("failed", "passed") not in zip(plain, vague, strict=True)


HOARDS = {
    **LAYOUTS,
    "one sentence": lambda items: ", ".join(item.text.replace(".", "") for item in items),
    "headings": lambda items: "\n".join(f"# {item.text}" for item in items),
    "a field": lambda items: str({"text": "Notes", "tags": [item.text for item in items]}),
}


@pytest.mark.parametrize("name", HOARDS)
def test_returning_everything_gets_nowhere_in_any_layout(name):
    engine = changed(CHEATS["everything"], lambda items: [HOARDS[name](items)])
    assert pass_rate(run(engine, map(without_diagnosis, cases("smoke")))) <= 0.05
