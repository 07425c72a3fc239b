"""Whole pytest runs against children and servers, and what is left when they are cut short."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.adapters.wire.support import (
    HERE,
    PLUGINS_OFF,
    assert_all_end,
    b2_engine,
    closed_port,
    node_example,
    read_lines,
    run_pytest,
    served,
    stdio,
    wait_until,
)

pytestmark = pytest.mark.slow
CONFORMANCE = "--memeval-suite=conformance"


def test_each_worker_has_one_child_and_the_results_are_the_same(pytester):
    folders = [pytester.mkdir(name) for name in ("serial", "parallel")]
    # No case of these restarts the engine.
    smoke = "--memeval-suite=lifecycle:smoke", "-m", "correction or temporal or privacy_scope"
    _, serial = run_pytest(pytester, f"--memeval-sut={b2_engine(folders[0])}", *smoke)
    _, parallel = run_pytest(pytester, f"--memeval-sut={b2_engine(folders[1])}", *smoke, "-n2")
    assert parallel == serial
    assert "passed" in serial.values()
    for workers, folder in enumerate(folders, 1):
        pids = read_lines(folder / "pids")
        assert len(pids) == workers
        assert_all_end(pids)


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
@pytest.mark.parametrize("how", ["ctrl_c", "terminate", "kill"])
def test_no_child_outlives_a_run_that_is_cut_short(pytester, how, workers):
    sut = f"--memeval-sut={b2_engine(pytester.path, 'hang', 'query')}"
    with subprocess.Popen(
        [sys.executable, "-m", "pytest", "memeval", sut, CONFORMANCE, workers, *PLUGINS_OFF],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A job that a shell started in the background inherits SIGINT as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            wait_until((pytester.path / "stalled").exists, 120)
            if how == "ctrl_c":
                os.killpg(run.pid, signal.SIGINT)
                assert run.wait(60) == pytest.ExitCode.INTERRUPTED
            else:
                getattr(run, how)()
            assert_all_end(read_lines(pytester.path / "pids"))
        finally:
            run.kill()


def test_a_crash_is_shown_once_with_its_stderr_and_the_run_goes_on(pytester):
    sut = f"--memeval-sut={b2_engine(pytester.path, 'exit', 'query')}"
    result, outcomes = run_pytest(pytester, sut, CONFORMANCE)
    errored = {name.split("::")[1] for name, outcome in outcomes.items() if outcome == "errored"}
    assert (result.ret, errored) == (1, {"round_trip"})
    assert result.stdout.str().count(r"out of \x1b[31mmemory") == 1
    assert "pytest_memeval/" not in result.stdout.str()


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_a_server_that_is_down_is_one_usage_error(pytester, workers):
    with closed_port() as url:
        url = url.replace("//", "//ada:s3cret@")
        result, outcomes = run_pytest(pytester, f"--memeval-sut={url}", workers)
    output = result.stdout.str() + result.stderr.str()
    assert (result.ret, outcomes) == (pytest.ExitCode.USAGE_ERROR, {})
    assert output.count("cannot be reached") == 1
    assert "s3cret" not in output


def test_workers_share_a_parallel_server_and_are_refused_by_any_other(pytester):
    with served("Notebook", "--parallel") as (url, _):
        _, outcomes = run_pytest(pytester, f"--memeval-sut={url}", CONFORMANCE, "-n2")
    assert set(outcomes.values()) == {"passed"}
    with served("Notebook") as (url, _):
        result, _ = run_pytest(pytester, f"--memeval-sut={url}", CONFORMANCE, "-n2")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "--parallel" in result.stderr.str()


def test_the_node_example_runs_the_scenarios(pytester):
    sut = f"--memeval-sut={stdio(*node_example())}"
    result, outcomes = run_pytest(pytester, sut, "--memeval-suite=lifecycle:smoke")
    assert {"passed", "failed"} <= set(outcomes.values())
    assert "errored" not in outcomes.values()
    result.stdout.fnmatch_lines(["*stdio-node-engine*"])


def test_a_relative_command_survives_a_fixture_that_changes_folder(pytester):
    shutil.copy(HERE / "b2_engine.py", pytester.path)
    pytester.makeconftest(
        """
        import pytest

        @pytest.fixture(autouse=True)
        def elsewhere(tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
        """
    )
    sut = f"--memeval-sut={stdio(sys.executable, 'b2_engine.py', '.')}"
    _, outcomes = run_pytest(pytester, sut, CONFORMANCE, "-k", "restart")
    assert set(outcomes.values()) == {"passed"}
