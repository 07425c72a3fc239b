"""Running scenarios against an engine, without the plugin."""

from dataclasses import replace
from functools import cache
from textwrap import dedent
from typing import NamedTuple

from pytest_memeval.cases.case import Case, Export, Probe
from pytest_memeval.cases.result import Score
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.scoring.score import score_case
from pytest_memeval.suites.lifecycle.loader import load
from pytest_memeval.suites.scenarios.files import load_files


class Outcome(NamedTuple):
    case: Case
    probe: Probe
    score: Score

    @property
    def axis(self):
        return self.probe.ref.axis

    def __repr__(self):
        name = f"{self.case.id}::{self.probe.ref.id}"
        return f"{self.axis} {name} {self.score.cause}: {self.score.reason}"


def suite(tier="mini", **request):
    return load(SuiteRequest(name="lifecycle", tier=tier, **request))


@cache
def cases(tier="mini", split="dev", seed=0):
    return [ref.load() for ref in suite(tier, split=split, seed=seed).cases]


def run(engine, cases):
    outcomes = []
    for case in cases:
        recording = play(case, engine, PlayOptions())
        assert recording.error is None, recording.error
        scores = score_case(case, recording, case.probes)
        outcomes += [Outcome(case, probe, scores[probe.ref.id]) for probe in case.probes]
    return outcomes


def without_diagnosis(case):
    """Without the exports that no probe judges. Outcomes stay the same, at half the cost."""
    judged = {read for probe in case.probes for read in probe.reads}
    steps = [step for step in case.steps if not isinstance(step, Export) or step.id in judged]
    return replace(case, steps=steps)


def not_passed(outcomes):
    return [one for one in outcomes if one.score.outcome != "passed"]


def own_suite(folder, text, name="own.memeval.yaml", **request):
    path = folder / name
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return load_files([path], SuiteRequest(name="scenarios", **request))


def own_case(folder, text):
    [ref] = own_suite(folder, text).cases
    return ref.load()
