"""What the explorer finds, and what it lets be."""

import itertools
from dataclasses import replace

import pytest

from pytest_memeval import Evidence, Unsupported, evaluate
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.contract import FEATURES, OPTIONAL_METHODS
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.generator import SWITCHES, Recipe, first_words
from pytest_memeval.suites.explore.marks import marks_of
from pytest_memeval.suites.explore.scenario import scenario_of
from pytest_memeval.suites.explore.suspect import Suspect
from pytest_memeval.suites.explore.timeline import all_told, is_sound, with_told
from pytest_memeval.suites.scenarios.files import load_files
from tests.suites.explore.correct import CORRECT
from tests.suites.explore.faulty import Faulty

EVERYTHING = (*OPTIONAL_METHODS, *FEATURES)


def explored(engine, sample=None, **options):
    options = {"without": ["crowd"], **options}
    return evaluate(engine, "explore:smoke", suites={"explore": options}, sample=sample)


def outcomes(report, track=None):
    return {probe.outcome for probe in report.probes if track in (None, probe.track)}


def on(engine, group, folder):
    path = folder / "finding.memeval.yaml"
    path.write_text(group.scenario, "utf-8")
    return evaluate(engine, path).probes[0].outcome


@pytest.mark.parametrize("name", CORRECT)
def test_no_false_alarm(name):
    assert outcomes(explored(CORRECT[name]())) == {"passed"}


def test_timelines_are_sound_and_use_all_that_can_be_switched_off():
    recipes = [
        Recipe(seed="0/dev", track=t, number=n) for t in ("scripted", "agentic") for n in range(80)
    ]
    timelines = [recipe.timeline(EVERYTHING) for recipe in recipes]
    assert all(map(is_sound, timelines))
    assert timelines[3] == recipes[3].timeline(EVERYTHING)
    assert {mark for one in timelines for mark in marks_of(Suspect(one, ""))} >= set(SWITCHES)


@pytest.mark.parametrize("apart", [False, True])
def test_odd_text_keeps_its_one_value_and_its_kind(apart):
    for kind, odds in words.ODD_TEXTS.items():
        for odd in odds:
            text = words.dressed(words.sentence("tutor", "Bamolowick"), odd, apart=apart)
            read = words.values_in(text), words.subject_of(text), words.oddity_of(text)
            assert read == (["Bamolowick"], "tutor", kind)


def test_it_uses_only_what_the_adapter_has():
    class Plain(Reference):
        features = frozenset()
        write = restart = export = None

        def forget(self, request):
            raise Unsupported("append only")

        def query(self, query):
            assert query.as_of is None
            assert len(self.log) <= 1
            return super().query(query)

    report = explored(Plain())
    assert outcomes(report, "scripted") == {"unsupported"}
    assert outcomes(report, "agentic") == {"passed"}


def test_an_empty_memory_passes_nothing():
    report = explored(type("Empty", (Reference,), {"store": lambda self, told: None})(), sample=10)
    assert "passed" not in outcomes(report)
    assert [group.name for group in report.findings] == ["missing"]


def test_an_exception_at_some_steps_is_a_finding(tmp_path):
    without = [kind for kind in ("crowd", *words.ODD_TEXTS) if kind != "template"]
    options = {"explore": {"without": without}}
    report = evaluate(Faulty("raises"), "explore", suites=options, sample=80)
    [group] = report.findings
    assert (group.name, len(group.story), report.errors) == ("raised.template", 1, [])
    assert on(Faulty("raises"), group, tmp_path) == "errored"
    assert on(Reference(), group, tmp_path) == "passed"


def test_an_engine_that_is_down_is_an_error():
    report = explored(type("Down", (Reference,), {"query": lambda self, query: 1 / 0})(), sample=3)
    assert (outcomes(report), report.findings) == ({"errored"}, [])


def test_what_was_seen_once_still_fails():
    class Once(Reference):
        calls = itertools.count()

        def query(self, query):
            extra = [Evidence("My dentist is Bamolowick.")] * (next(self.calls) == 0)
            return [*extra, *super().query(query)][: query.top_k]

    assert [group.name for group in explored(Once(), sample=2).findings] == ["invented.unsteady"]


def test_one_block_of_text_is_read_statement_by_statement():
    class Block(Faulty):
        features = Faulty.features - {"source_ids"}

        def query(self, query):
            return ["\n".join(f"- {item.text}" for item in super().query(query))]

    report = explored(Block("retry"), without=["crowd", "odd_text"])
    assert [group.name for group in report.findings] == ["stale_value.replaced.retry"]


def test_a_hidden_window_shrinks_to_a_crowd_and_a_few_steps(tmp_path):
    class Window(Reference):
        def write(self, fact):
            is_old = fact.supersedes not in list(self.log[fact.scope])[-100:]
            super().write(replace(fact, supersedes=None) if is_old else fact)

    [group] = evaluate(Window(), "explore:smoke").findings
    assert (group.name, len(group.story)) == ("stale_value.crowd.replaced", 4)
    assert (on(Window(), group, tmp_path), on(Reference(), group, tmp_path)) == ("failed", "passed")


def test_a_time_limit_adds_cases_that_go_on_until_it_is_up():
    report = explored(Reference(), time_limit="1 s")
    further = [probe for probe in report.probes if probe.case.startswith("further")]
    assert {probe.track for probe in further} == {"scripted", "agentic"}
    assert all(probe.candidates["timeline"] >= 1 for probe in further)
    assert report.run.elapsed >= 1


@pytest.mark.parametrize("track", ["scripted", "agentic"])
def test_a_scenario_keeps_any_odd_text_and_passes_on_reference(track, tmp_path):
    timeline, paths = first_words(track), []
    [told] = all_told(timeline)
    for odd in itertools.chain(*words.ODD_TEXTS.values()):
        text = words.dressed(told.text, odd, apart=track == "agentic")
        odd_one = with_told(timeline[:2], {told: replace(told, text=text)}.get)
        paths.append(tmp_path / f"{len(paths)}.memeval.yaml")
        suspect = Suspect(odd_one, "missing", *words.values_in(text))
        paths[-1].write_text(scenario_of(suspect, "odd", "Odd."), "utf-8")
        [saved] = load_files(paths[-1:], SuiteRequest(name="saved")).cases
        assert [one.text for one in all_told(saved.load().steps)] == [text]
    assert outcomes(evaluate(Reference(), paths)) == {"passed"}
