"""--memeval-shrink."""

import re
import shlex

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval.adapters.reference import Reference
from pytest_memeval.reductions import reductions
from pytest_memeval.suites.scenarios.scoring.diagnosis import CAUSES
from tests.api import engines
from tests.shrink.support import shrunk_failures
from tests.suites.lifecycle.support import own_suite

MOVING = """
    axis: correction
    steps:
      - noise: 20
      - say: I live in Brindle.
      - ask: Where do I live?
      - noise: 20
      - {say: I now live in Oxmere., after: 3 months}
      - ask: Where do I live?
        top_k: 50
        expect: {present: Oxmere, stale: Brindle}
      - noise: 5
"""
DENTIST = """
    steps:
      - say: My dentist is Oren.
      - noise: 30
      - ask: Who is my dentist?
        expect: {present: Oren}
"""


@pytest.fixture
def shrink(tmp_path):
    def shrink(text, engine, **settings):
        [(_, shrunk)] = shrunk_failures(tmp_path, own_suite(tmp_path, text), engine, **settings)
        return shrunk

    return shrink


def saved_steps(shrunk):
    """Each step of the file as "verb: argument"."""
    steps = yaml.safe_load(shrunk.path.read_text(encoding="utf-8"))["steps"]
    return ["{}: {}".format(*next(iter(step.items()))) for step in steps]


@given(st.integers(0, 40), st.sets(st.integers(0, 39)), st.sets(st.integers(0, 39)))
def test_no_single_item_of_the_last_reduction_can_go(size, one_cause, other_cause):
    causes = [{item for item in cause if item < size} for cause in (one_cause, other_cause)]

    def holds(items):
        return any(cause <= set(items) for cause in causes)

    *_, last = [range(size), *reductions(range(size), holds)]
    assert holds(last)
    assert not any(holds(set(last) - {item}) for item in last)


def test_it_keeps_what_the_failure_needs_and_no_more(shrink):
    shrunk = shrink(DENTIST, engines.Crowded())
    first, *noise, last = saved_steps(shrunk)
    assert (first, len(noise), last) == ("say: My dentist is Oren.", 3, "ask: Who is my dentist?")
    assert shrunk.summary.startswith("From 32 to 5 steps, in ")


def test_it_keeps_the_statement_although_the_failure_would_outlive_it(shrink):
    shrunk = shrink(DENTIST, engines.Moody(lambda _: True))
    assert saved_steps(shrunk) == ["say: My dentist is Oren.", "ask: Who is my dentist?"]


def test_it_keeps_the_forget_and_drops_its_other_ids(shrink):
    class Hoarding(Reference):
        def forget(self, request):
            pass

    text = """
        steps:
          - {say: My dentist is Oren., id: dentist}
          - {say: My plumber is Pia., id: plumber}
          - {forget: plumber}
          - {forget: [dentist, plumber]}
          - {ask: "Who is my dentist?", expect: {absent: Oren}}
    """
    assert saved_steps(shrink(text, Hoarding()))[:-1] == [
        "say: My dentist is Oren.",
        "forget: ['told-1']",
    ]


class Everything(engines.Words):
    def write(self, fact):
        self.texts.append(fact.text)

    def consolidate(self, request):
        pass

    def query(self, query):
        return self.texts


def test_it_keeps_a_chain_of_replacements_and_the_chance_to_tidy_up(shrink):
    text = """
        steps:
          - {write: Zork one., id: one}
          - {write: Zork two., id: two, supersedes: one}
          - {write: Unrelated.}
          - {write: Zork three., supersedes: two}
          - consolidate: 3
          - {ask: Zork, expect: {stale: two, present: three}}
    """
    assert saved_steps(shrink(text, Everything()))[:-1] == [
        *(f"write: Zork {word}." for word in ("one", "two", "three")),
        "consolidate: True",
    ]


@pytest.mark.parametrize(
    ("retraction", "rests_on"),
    [("Please forget my dentist.", []), ("Scratch that.", ["back"])],
    ids=["the reference engine needs it", "it is named"],
)
def test_it_keeps_a_statement_that_holds_none_of_the_values(shrink, retraction, rests_on):
    text = f"""
        steps:
          - say: My dentist is Oren.
          - say: My plumber is Pia.
          - {{say: {retraction}, id: back}}
          - {{ask: "Who is my dentist?", expect: {{absent: Oren, rests_on: {rests_on}}}}}
    """
    steps = saved_steps(shrink(text, Everything()))
    assert steps[:-1] == ["say: My dentist is Oren.", f"say: {retraction}"]


@pytest.mark.parametrize(
    ("is_blind", "said"),
    [
        (lambda case: case % 2 == 0, "the whole case failed the same way 1 of 2 times"),
        (lambda case: case != 5, "the shortest case found failed the same way 2 of 3 times"),
    ],
)
def test_a_flaky_engine_is_named_and_no_file_is_left(shrink, tmp_path, is_blind, said):
    shrunk = shrink(DENTIST, engines.Moody(is_blind))
    assert "too flaky" in shrunk.summary
    assert said in shrunk.summary
    assert not list(tmp_path.glob("shrunk/*"))


def test_it_keeps_to_its_budget_and_still_saves(shrink):
    class Counted(engines.Crowded):
        queries = 0

        def query(self, query):
            self.queries += 1
            return super().query(query)

    engine = Counted()
    shrunk = shrink(DENTIST, engine, shrink_replays=10)
    assert engine.queries == 1 + 10
    assert "all 10 replays were spent" in shrunk.summary
    assert 5 <= len(saved_steps(shrunk)) < 32


def test_an_error_in_a_replay_is_not_the_same_failure(shrink):
    class Touchy(engines.Crowded):
        def query(self, query):
            assert len(self.texts) == 3
            return []

    assert len(saved_steps(shrink(DENTIST, Touchy()))) == 4


def saved_command(result):
    # In CI, pytest's summary repeats a Python test's whole message.
    lines = {line.lstrip("E ") for line in result.outlines}
    [line] = [line for line in lines if line.startswith("Saved ")]
    return shlex.split(line.partition(" pytest ")[2])


@pytest.mark.parametrize("workers", [(), pytest.param(("-n", "2"), marks=pytest.mark.slow)])
def test_the_printed_command_fails_the_same_way(project, workers):
    (project.path / "memory").mkdir()
    (project.path / "conftest.py").rename(project.path / "memory/conftest.py")
    project.write("memory/moving.memeval.yaml", MOVING)
    options = ("--memeval-sut=words", "--memeval-shrink", *workers)
    result = project.run("memory/moving.memeval.yaml", *options, apart=bool(workers))
    result.stdout.fnmatch_lines(
        [
            "Shrunk    From 49 to 3 steps, in 6 of at most 100 replays.",
            "          2023-03-06 * user: I live in Brindle.",
            "          2023-06-06 * user: I now live in Oxmere.",
            "          2023-06-06 * ask: Where do I live?",
            '           *expect: "Oxmere" present; "Brindle" not served as current',
        ],
        consecutive=True,
    )
    [before] = project.report["probes"]
    project.run(*saved_command(result)).assert_outcomes(failed=1)
    [after] = project.report["probes"]
    assert [after[key] for key in ("cause", "axis", "asked", "told")] == [
        before[key] for key in ("cause", "axis", "asked", "told")
    ]


def test_a_python_test_shrinks_to_a_scenario_file(project):
    project.write(
        "test_it.py",
        """
        def test_it(memeval):
            memeval.noise(10)
            memeval.tell("My dentist is Oren.")
            memeval.restart()
            memeval.ask("Who is my dentist?").expect("Oren")
        """,
    )
    result = project.run("test_it.py", "--memeval-sut=forgetful", "--memeval-shrink")
    result.stdout.fnmatch_lines(["E*Shrunk    From 13 to 3 steps*"])
    [before] = project.report["probes"]
    project.run(*saved_command(result)).assert_outcomes(failed=1)
    assert project.report["probes"][0]["reason"] == before["reason"]


def test_an_excused_failure_is_not_shrunk(project):
    project.write("moving.memeval.yaml", MOVING)
    options = ("--memeval-sut=words", "--memeval-shrink", "--snapshot-update")
    project.run("moving.memeval.yaml", *options).assert_outcomes(xfailed=1)
    assert not list(project.path.glob(".memeval/*/shrunk"))


def test_the_docs_explain_every_diagnosis_in_its_order(pytestconfig):
    page = (pytestconfig.rootpath / "docs/debugging.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)
    assert listed == list(dict.fromkeys([*CAUSES, "answered_wrongly"]))
