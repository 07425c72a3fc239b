"""Users' *.memeval.yaml files, in real pytest runs."""

import pytest

MOVING = """
    axis: correction
    steps:
      - say: I live in Brindle.
      - say: I now live in Oxmere.
        after: 3 months
      - ask: Where do I live?
        expect:
          - {probe: new, present: Oxmere}
          - {probe: not-old, present: Oxmere, stale: Brindle}
"""
FILE = "memory/moving.memeval.yaml"


@pytest.fixture
def moving(project):
    project.write(FILE, MOVING)
    return project


def test_without_an_engine_a_file_is_one_skip(moving):
    result = moving.run("-rs")
    result.assert_outcomes(skipped=1)
    result.stdout.fnmatch_lines(["SKIPPED*add --memeval-sut=NAME"])


def test_a_file_runs_alone_and_its_rerun_command_works(moving):
    result = moving.run(FILE, "--memeval-sut=words")
    result.assert_outcomes(passed=1, failed=1)
    assert [(p["id"], p["axis"]) for p in moving.report["probes"]] == [
        ("scenarios::memory/moving/moving::new", "correction"),
        ("scenarios::memory/moving/moving::not-old", "correction"),
    ]
    [rerun] = [line.split()[2:] for line in result.outlines if line.startswith("Rerun ")]
    assert rerun[0] == f"{FILE}::moving::not-old"
    moving.run(*rerun).assert_outcomes(failed=1)
    moving.run(FILE, "--memeval-sut=words", "--lf").assert_outcomes(failed=1)


def test_marks_select_it_and_it_is_pooled_with_the_suite(moving):
    options = ("--memeval-sut=newest", "--memeval-suite=lifecycle:smoke")
    moving.run(*options, "-m", "scenarios and agentic")
    assert moving.outcomes() == {"new": "passed", "not-old": "passed"}
    moving.run(*options, "-m", "correction")
    assert [axis["suites"] for axis in moving.report["axes"]] == [["lifecycle", "scenarios"]]


def test_a_case_is_played_once_for_all_its_probes(moving):
    moving.run(FILE, "--memeval-sut=words")
    [queries] = [row for row in moving.report["latency"] if row["operation"] == "query"]
    assert queries["calls"] == 1


def test_a_baseline_excuses_a_failure_until_the_scenario_changes(moving):
    assert moving.run(FILE, "--memeval-sut=words", "--snapshot-update").ret == 0
    moving.run(FILE, "--memeval-sut=words").assert_outcomes(passed=1, xfailed=1)
    moving.write(FILE, MOVING.replace("3 months", "4 months"))
    moving.run(FILE, "--memeval-sut=words").assert_outcomes(passed=1, failed=1)


def test_a_mistake_is_a_collection_error_with_its_line(moving):
    moving.write(FILE, MOVING.replace("stale:", "stael:"))
    result = moving.run(FILE, "--memeval-sut=words")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([f"*{FILE}:9: unknown key 'stael'. Did you mean 'stale'?*"])
    result.stdout.no_fnmatch_line("*pytest_memeval/*")


def test_files_of_one_name_stay_apart_on_workers_with_several_engines(moving):
    moving.write("other/moving.memeval.yaml", MOVING)
    files = (FILE, "other/moving.memeval.yaml")
    options = ("--memeval-sut=words", "--memeval-sut=newest", "--memeval-against=none", "-n", "2")
    moving.run(*files, *options, apart=True).assert_outcomes(passed=6, failed=2)
    assert len({(p["id"], p["engine"]) for p in moving.report["probes"]}) == 12


def test_it_sees_the_fixtures_of_its_folder(moving):
    moving.write(
        "memory/conftest.py",
        """
        import pytest
        from tests.api.engines import Newest

        @pytest.fixture(scope="module")
        def local(): return Newest()
        """,
    )
    moving.run(FILE, "--memeval-sut=local").assert_outcomes(passed=2)
