"""Collection, marks, node ids and selection."""

import shlex
from xml.etree import ElementTree

import pytest

from tests.plugin.repo import OUTCOMES, PLAYED_ONCE, TINY, flat, output


def collected(result):
    return [line for line in result.outlines if "::" in line]


def test_probes_run_beside_the_users_tests_and_each_case_is_played_once(repo):
    result = repo.tiny()
    result.assert_outcomes(passed=6, failed=1, skipped=1)
    assert repo.outcomes() == OUTCOMES
    assert repo.plays() == PLAYED_ONCE


def test_collecting_lists_the_ids_and_plays_and_writes_nothing(repo):
    result = repo.tiny("memeval", "--collect-only", "-q")
    assert collected(result) == [f"memeval::{probe}" for probe in OUTCOMES]
    assert not repo.plays()
    assert not (repo.path / ".memeval").exists()


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["-m", "correction"], 2),
        (["-m", "memeval and not decay"], 4),
        (["-m", "tiny and agentic"], 6),
        (["-m", "not memeval"], 2),
        (["-k", "locker"], 1),
        (["memeval::tiny"], 6),
        (["memeval::tiny::dentist"], 2),
        (["memeval::tiny::dentist::"], 2),
        (["memeval::tiny::dentist::locker", "tests/test_own.py::test_one"], 2),
        (["memeval", "--deselect=memeval::tiny::dentist"], 4),
        (["tests"], 8),
    ],
)
def test_selection(repo, arguments, count):
    result = repo.tiny(*arguments, "--strict-markers", "--collect-only", "-q")
    assert len(collected(result)) == count


def test_naming_one_file_leaves_the_suites_out(repo):
    repo.run("--memeval-sut=myengine", "tests/test_own.py").assert_outcomes(passed=2)
    assert not list(repo.path.glob(".memeval/*/"))


def test_the_printed_command_reruns_the_probe(repo):
    printed = next(line for line in repo.tiny().outlines if line.startswith("Rerun"))
    again = repo.run(*shlex.split(printed)[2:])
    again.assert_outcomes(failed=1)
    assert repo.outcomes() == {"tiny::employer::drops-old": "failed"}


def test_an_id_works_from_a_subfolder(repo, monkeypatch):
    monkeypatch.chdir(repo.path / "tests")
    repo.tiny("memeval::tiny::dentist").assert_outcomes(passed=2)


@pytest.mark.parametrize("more", [[], ["--memeval-runs=2"]])
def test_last_failed(repo, more):
    runs = len(more) + 1
    repo.tiny(*more)
    result = repo.tiny("--lf", *more)
    assert result.parseoutcomes()["failed"] == runs
    assert "passed" not in result.parseoutcomes()
    assert repo.plays() == {"I work at Brindle.": runs}


def test_last_failed_with_one_of_the_users_tests_failing_too(repo):
    repo.write("tests/test_broken.py", "def test_broken(): assert 0\ndef test_fine(): pass")
    repo.tiny()
    repo.tiny("--lf").assert_outcomes(failed=2)
    assert repo.outcomes() == {"tiny::employer::drops-old": "failed"}


def test_stopping_at_the_first_failure_is_not_a_complete_run(repo):
    result = repo.tiny("memeval", "-x")
    result.assert_outcomes(passed=1, failed=1)
    assert "4 probes not run" in flat(result)


def test_engines_and_runs_are_parameters(repo):
    arguments = [*TINY, "--memeval-sut=none", "--memeval-runs=2", "--collect-only", "-q"]
    result = repo.run("memeval::tiny::unknown::abstains", *arguments)
    assert [line.partition("[")[2] for line in collected(result)] == [
        "myengine-run1]",
        "none-run1]",
        "myengine-run2]",
        "none-run2]",
    ]
    one = repo.run("memeval::tiny::unknown::abstains[none-run2]", *arguments)
    assert len(collected(one)) == 1


def test_a_deselected_benchmark_question_costs_no_query(repo):
    repo.write_fixture(
        more="""
@pytest.fixture
def counting(myengine):
    ask = myengine.query
    myengine.query = lambda query: print("ASKED") or ask(query)
    return myengine
"""
    )
    arguments = ["--memeval-sut=counting", "--memeval-suite=locomo:smoke"]
    first = collected(repo.run("memeval", *arguments, "--collect-only", "-q"))[0]
    assert output(repo.run(first, *arguments, "-s")).count("ASKED") == 1


def test_missed_benchmark_questions_do_not_fail_the_run(repo):
    result = repo.run("memeval", "--memeval-sut=none", "--memeval-suite=locomo:smoke")
    assert result.ret == 0
    assert result.parseoutcomes()["xfailed"] == list(repo.outcomes().values()).count("failed") > 0


def test_junit(repo):
    repo.tiny("memeval", "--junitxml=junit.xml")
    cases = ElementTree.parse(repo.path / "junit.xml").findall(".//testcase")
    assert len(cases) == len(OUTCOMES)
    (failure,) = [failure for case in cases for failure in case.findall("failure")]
    assert "Brindle" in failure.get("message")
    assert "Where do I work?" in failure.text


def test_a_report_names_the_probes_to_run_again(repo):
    repo.tiny("memeval", "--memeval-sample=4", "--memeval-report=first.json")
    repo.tiny("memeval", "--memeval-sample=4")
    sampled = repo.outcomes()
    repo.tiny("memeval", "--memeval-sample-from=first.json", "--memeval-seed=9")
    assert len(sampled) == 4
    assert repo.outcomes() == sampled


def test_selecting_nothing_is_not_a_pass(repo):
    assert repo.tiny("-m", "temporal").ret == pytest.ExitCode.NO_TESTS_COLLECTED
    assert repo.tiny("-m", "temporal", "--memeval-fail-under=decay=0.5").ret == 1
