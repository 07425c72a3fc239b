"""A gate that was asked for, or that exists, and could not judge is a failure that says why."""

import json

import pytest

from tests.plugin.gated import ENGINE, OWN_TEST, TALKS, set_up, talk, write_talks
from tests.plugin.repo import SUITE_HOOK, flat

NEW_SCENARIO = """
  - id: added
    about: It fails.
    axis: decay
    steps:
      - say: My bike is Vell.
      - ask: Anything?
        expect: {present: Vell}
"""


@pytest.fixture
def project(repo):
    set_up(repo)
    assert repo.run(*TALKS, "--memeval-update", "--memeval-report=before.json").ret == 0
    return repo


@pytest.fixture(params=["baseline", "report"])
def gate(request):
    compare = ["--memeval-no-baseline", "--memeval-compare=before.json"]
    return compare if request.param == "report" else []


def assert_red(result, words):
    assert result.ret == 1
    assert words in flat(result)


def test_reformatted_data_still_gates(project, gate, monkeypatch):
    talks = [talk(number) | {"metadata": {"note": "é"}} for number in range(8)]
    text = json.dumps(talks, indent=1, sort_keys=True).replace("\n", "\r\n")
    (project.path / "talks.jsonl").write_text(text, "utf-8-sig", newline="")
    assert project.run(*TALKS, *gate).ret == 0
    monkeypatch.setenv("ENGINE", "empty")
    assert_red(project.run(*TALKS, *gate), "regressed (8)")


@pytest.mark.parametrize(
    "talks",
    [
        [talk(0), talk(1), *(talk(number, "Tarn") for number in range(2, 8))],
        [talk(0), talk(1), *(talk(number) for number in range(12, 18))],
        [talk(0), talk(1)],
    ],
    ids=["changed", "renamed", "cut"],
)
def test_when_most_no_longer_matches(project, gate, talks):
    write_talks(project, talks)
    assert_red(project.run(*TALKS, *gate), "12 of its 16 probes no longer match")


def test_a_few_changed_cases_and_many_new_ones_leave_it_green(project, gate):
    write_talks(project, [talk(0, "Tarn"), *map(talk, range(1, 30))])
    assert project.run(*TALKS, *gate).ret == 0


def test_when_only_the_known_failures_still_match(repo, monkeypatch):
    set_up(repo)
    hard = [talk(number) | {"questions": talk(number)["questions"][1:]} for number in range(1, 8)]
    write_talks(repo, [talk(0), *hard])
    repo.run(*TALKS, "--memeval-update")
    write_talks(repo, [talk(0, "Tarn"), *hard])
    monkeypatch.setenv("ENGINE", "empty")
    assert_red(repo.run(*TALKS), "1 of its 1 passing probe no longer match")


def test_losing_all_of_a_few_passes_is_no_chance(repo, monkeypatch):
    set_up(repo)
    hard = [talk(number) | {"questions": talk(number)["questions"][1:]} for number in range(1, 8)]
    write_talks(repo, [talk(0), *hard])
    repo.run(*TALKS, "--memeval-report=before.json")
    monkeypatch.setenv("ENGINE", "empty")
    assert_red(repo.run(*TALKS, "--memeval-compare=before.json"), "Nothing passes now")


def test_one_suite_that_matches_does_not_cover_for_another(project):
    project.tiny("memeval", "--memeval-update")
    write_talks(project, [talk(0, "Tarn")])
    assert_red(project.run(*TALKS, "--memeval-suite=tiny"), "Nothing to measure in custom")


@pytest.mark.parametrize("more", [[], ["--memeval-baselines=memeval-baselines"]])
def test_a_renamed_fixture(project, more):
    project.write("tests/memory/conftest.py", ENGINE.format(name="renamed"))
    arguments = ["memeval", "--memeval-sut=renamed", "--memeval-suite=custom", *more]
    assert_red(project.run(*arguments), "no baseline for renamed, but there is myengine.ambr")
    assert project.run(*arguments, "--memeval-no-baseline").ret == 0
    folder = project.path / "memeval-baselines"
    (folder / "myengine.ambr").rename(folder / "renamed.ambr")
    assert project.run(*arguments).ret == 0


def test_a_renamed_suite(project):
    project.write(
        "conftest.py", SUITE_HOOK.replace('"tiny"', '"talks"').replace("tiny.yaml", "talks.jsonl")
    )
    result = project.run("memeval", "--memeval-sut=myengine", "--memeval-suite=talks")
    assert_red(result, "has its cases under the name custom")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--memeval-sut=bm25", "--memeval-suite=custom"],
        ["--memeval-sut=myengine", "--memeval-suite=locomo:smoke"],
    ],
)
def test_a_measurement_that_no_baseline_was_meant_for(project, arguments):
    assert project.run("memeval", *arguments).ret == 0
    assert "no_baseline" in [warning["code"] for warning in project.report()["warnings"]]
    asked = project.run("memeval", *arguments, "--memeval-baselines=memeval-baselines")
    assert_red(asked, "--memeval-baselines is given")


def test_a_folder_that_was_named_must_hold_a_baseline(repo):
    result = set_up(repo).run(*TALKS, "--memeval-baselines=memeval-baselines")
    assert (result.ret, "nothing would be gated" in flat(result)) == (4, True)


@pytest.mark.parametrize("ini", [None, "tests/memory/pytest.ini"])
def test_from_a_subfolder_with_another_root(project, monkeypatch, ini):
    project.write("tests/memory/test_cat.py", OWN_TEST)
    project.run(*TALKS, "tests/memory", "--memeval-update")
    (project.path / "pytest.ini").unlink()
    if ini:
        project.write(ini, "[pytest]\n")
    project.pytester.syspathinsert()
    monkeypatch.chdir(project.path / "tests/memory")
    assert project.run(*TALKS, ".").ret == 0
    monkeypatch.setenv("ENGINE", "empty")
    assert_red(project.run(*TALKS, "."), "9 of 17 probes regressed")


@pytest.mark.parametrize(
    "output",
    [
        "--memeval-report=before.json",
        "--memeval-report=tests/../link.json",
        "--memeval-markdown=before.json",
        "--memeval-report=talks.jsonl",
        "--memeval-markdown=memeval-baselines/myengine.ambr",
    ],
)
def test_no_output_replaces_an_input(project, output):
    (project.path / "link.json").symlink_to("before.json")
    result = project.run(*TALKS, "--memeval-compare=before.json", output)
    assert (result.ret, "would overwrite" in flat(result)) == (4, True)


@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_new_failing_scenario_in_an_added_suite(repo, gate, workers):
    repo.tiny("--memeval-update", "--memeval-report=before.json")
    repo.write("tiny.yaml", (repo.path / "tiny.yaml").read_text() + NEW_SCENARIO)
    repo.tiny("memeval", *gate, f"-n{workers}").assert_outcomes(
        passed=4, xfailed=1, failed=1, skipped=1
    )


@pytest.mark.parametrize(
    "option",
    [
        "--memeval-update",
        "--memeval-fail-under=decay=1",
        "--memeval-compare=r",
        "--memeval-baselines=b",
    ],
)
def test_a_gate_without_an_engine(repo, option):
    result = repo.run(option)
    assert (result.ret, "no memory engine is chosen" in flat(result)) == (4, True)
    repo.write("pytest.ini", f"[pytest]\npythonpath = .\naddopts = {option}\n")
    assert repo.run().ret == 0


@pytest.mark.parametrize("option", ["--memeval-update", "--memeval-baselines=memeval-baselines"])
def test_a_gate_without_a_probe(project, option):
    assert_red(project.run("tests/test_own.py", "--memeval-sut=myengine", option), "no probe ran")


def test_a_fixture_that_skips(project, monkeypatch):
    monkeypatch.setenv("ENGINE", "down")
    assert_red(project.run(*TALKS, "-k", "miss"), "pytest skipped every probe")


def test_a_floor_is_not_met_by_what_is_left_after_skips(repo):
    set_up(repo).write(
        "tests/memory/conftest.py",
        ENGINE.format(name="myengine")
        + "@pytest.fixture(autouse=True)\ndef _some(request):\n"
        + "    if request.node.name == 'miss': pytest.skip('no')\n",
    )
    assert_red(repo.run(*TALKS, "--memeval-fail-under=pass_rate=0.9"), "pytest skipped 8 of its 16")


def test_an_exit_with_code_0_before_the_users_last_test(repo):
    leaving = "def test_leave():\n    import pytest; pytest.exit('bye', returncode=0)\n"
    repo.write(
        "tests/memory/test_cat.py", OWN_TEST + leaving + OWN_TEST.replace("test_cat", "test_2")
    )
    assert_red(repo.run("tests/memory/test_cat.py", "--memeval-sut=myengine"), "was interrupted")


@pytest.mark.parametrize("own", [False, True], ids=["probe", "own_test"])
def test_a_rerun_changes_no_figure(repo, monkeypatch, own):
    text = OWN_TEST.replace("cat is", "dentist is").replace("my cat", "my dentist")
    repo.write("tests/memory/test_cat.py", text)
    monkeypatch.setenv("FAULT", "flickers")
    chosen = (
        ["tests/memory/test_cat.py"] if own else ["memeval::tiny::dentist", "--memeval-suite=tiny"]
    )
    result = repo.run(
        *chosen, "--memeval-sut=myengine", "--reruns=1", "--memeval-fail-under=pass_rate=1"
    )
    assert_red(result, "1 probe had a rerun, and 1 passed only then")
    assert "failed" not in result.parseoutcomes()
    report = repo.report()
    assert (report["probes"][0]["outcome"], report["probes"][0]["replays"]) == (
        "failed",
        ["passed"],
    )
    assert report["verdict"]["reasons"] == ["The floor gate failed: pass_rate."]
    (checkpoint,) = repo.path.glob(".memeval/*/checkpoint.jsonl")
    last = json.loads(checkpoint.read_text().splitlines()[-1])
    assert last["results"][0]["outcome"] == "failed"
