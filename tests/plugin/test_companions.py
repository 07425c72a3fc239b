"""Beside other plugins, and in other surroundings."""

import pytest

from tests.plugin.repo import OUTCOMES, PLAYED_ONCE, TINY, flat


@pytest.mark.parametrize("seed", [1, 2])
def test_shuffled(repo, seed):
    repo.pytester.runpytest_inprocess("-p", "no:asyncio", *TINY, f"--randomly-seed={seed}")
    assert repo.outcomes() == OUTCOMES
    assert repo.plays() == PLAYED_ONCE


@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=pytest.mark.slow)])
def test_a_rerun_plays_the_case_again_and_the_first_try_counts(repo, monkeypatch, workers):
    monkeypatch.setenv("FAULT", "flickers")
    result = repo.tiny("-m", "decay", "--reruns=1", f"-n{workers}")
    assert (result.ret, result.parseoutcomes()["rerun"]) == (0, 1)
    assert repo.plays() == {"My dentist is Quillon.": 2}
    assert list(repo.outcomes().values()) == ["failed", "passed"]


def test_a_probe_that_fails_every_rerun_counts_once(repo):
    assert repo.tiny("--reruns=2").ret == 1
    assert repo.outcomes() == OUTCOMES


def test_a_rerun_keeps_the_results_of_the_readers_controls(repo):
    repo.write("memeval.toml", '[answer]\nmode = "harness"\ncontrols = ["gold_evidence"]\n')
    repo.tiny("-k", "employer")
    counts = repo.report()["counts"]
    assert repo.tiny("-k", "employer", "--reruns=1").parseoutcomes()["rerun"] == 1
    assert repo.report()["counts"] == counts


def test_pytest_timeout_does_not_charge_a_case_to_its_first_probe(repo):
    repo.write_fixture(
        more="import time\n@pytest.fixture(autouse=True)\ndef _slow(): time.sleep(.2)"
    )
    repo.tiny("-m", "decay", "--timeout=0.1").assert_outcomes(passed=2, deselected=6)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_with_every_companion_and_every_warning_an_error(repo, workers):
    repo.write(
        "pytest.ini", "[pytest]\npythonpath = .\nasyncio_default_fixture_loop_scope = function"
    )
    repo.write("tests/test_async.py", "async def test_async(): pass")
    result = repo.pytester.runpytest_subprocess(
        *TINY,
        *["--memeval-against=bm25", "--memeval-suite=locomo:smoke", "--snapshot-update"],
        *["-p", "anyio", "-p", "hypothesispytest", "-p", "pytest_cov"],
        *["--cov=notebook", "--asyncio-mode=auto", "--timeout=200", "--reruns=1", f"-n{workers}"],
        *["--strict-markers", "--strict-config", "-W", "error"],
    )
    assert result.ret == 0
    assert "Warning" not in flat(result)
    assert OUTCOMES.items() <= repo.outcomes().items()
    assert "notebook.py" in flat(result)


@pytest.mark.slow
def test_the_same_results_in_any_order_time_zone_and_locale(repo, monkeypatch):
    arguments = ["memeval", "--memeval-sut=bm25", "--memeval-suite=lifecycle:smoke", "--tb=no"]
    for suite in ("locomo", "longmemeval", "rhelm", "beam", "streammembench"):
        arguments.append(f"--memeval-suite={suite}:smoke")

    def figures(*more, **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        assert repo.pytester.runpytest_subprocess("-p", "no:asyncio", *arguments, *more).ret == 1
        report = repo.report()
        return [report[part] for part in ("metrics", "probes", "suites", "warnings")]

    serial = figures("-p", "no:randomly", TZ="UTC", PYTHONHASHSEED="1")
    assert (
        figures("-n2", "--randomly-seed=5", TZ="Pacific/Kiritimati", PYTHONHASHSEED="2") == serial
    )
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert figures("--randomly-seed=6", TZ="America/St_Johns", **ascii_only) == serial
