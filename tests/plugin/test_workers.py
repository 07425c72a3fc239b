"""Under pytest-xdist."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import execnet
import pytest

from tests.plugin.repo import OUTCOMES, PLAYED_ONCE, flat

DENTIST_ERRORED = {"tiny::dentist::dentist": "errored", "tiny::dentist::locker": "errored"}


def test_each_case_is_played_once_and_the_users_tests_are_spread_as_before(repo):
    repo.write(
        "tests/test_spread.py",
        """
import pytest

@pytest.mark.parametrize("n", range(20))
def test_many(n, worker_id):
    open(f"ran-on-{worker_id}", "w").close()
""",
    )
    repo.tiny("-n2").assert_outcomes(passed=26, failed=1, skipped=1)
    assert repo.outcomes() == OUTCOMES
    assert repo.plays() == PLAYED_ONCE
    assert len(list(repo.path.glob("ran-on-*"))) == 2


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["loadscope", "loadfile", "loadgroup", "worksteal", "each"])
def test_other_ways_to_distribute(repo, mode):
    repo.tiny("-n2", f"--dist={mode}")
    assert repo.outcomes() == OUTCOMES
    assert repo.plays() == PLAYED_ONCE or mode in ("worksteal", "each")


@pytest.mark.slow
def test_last_failed_and_an_id_with_workers(repo):
    repo.tiny("-n2")
    repo.tiny("-n2", "--lf").assert_outcomes(failed=1)
    repo.tiny("-n2", "memeval::tiny::dentist::locker").assert_outcomes(passed=1)


def test_a_crash_costs_one_case(repo, monkeypatch):
    monkeypatch.setenv("FAULT", "dies")
    result = repo.tiny("-n1")
    result.assert_outcomes(passed=4, failed=3, skipped=1)
    assert repo.outcomes() == OUTCOMES | DENTIST_ERRORED
    assert repo.plays() == PLAYED_ONCE
    assert "worker process died" in flat(result)


@pytest.mark.slow
def test_many_crashes_drop_no_case(repo, monkeypatch):
    monkeypatch.setenv("FAULT", "dies")
    repo.tiny("memeval", "-n1", "--memeval-runs=6")
    outcomes = [probe["outcome"] for probe in repo.report()["probes"]]
    assert sorted(outcomes) == sorted([*(OUTCOMES | DENTIST_ERRORED).values()] * 6)


@pytest.mark.slow
def test_a_control_that_raises_does_not_fail_the_run(repo, monkeypatch):
    monkeypatch.setenv("FAULT", "raises")
    arguments = ["--memeval-sut=bm25", "--memeval-against=myengine", "--memeval-suite=tiny"]
    assert repo.run("-m", "decay", "-n1", *arguments).ret == 0
    assert {p["outcome"] for p in repo.report()["probes"] if p["arm"] != "sut"} == {"errored"}


@pytest.mark.slow
def test_a_crash_in_one_of_the_users_tests_is_reported_once(repo):
    repo.write("tests/test_crash.py", "import os\ndef test_crash(): os._exit(1)")
    repo.tiny("-n2").assert_outcomes(passed=6, failed=2, skipped=1)
    assert repo.outcomes() == OUTCOMES


@pytest.fixture
def socket_server(repo, tmp_path):
    """execnet's own server, in a copy of the repository that stands for another machine's."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    far = tmp_path / "far"
    shutil.copytree(repo.path, far)
    script = Path(execnet.__file__).parent / "script" / "socketserver.py"
    log = tmp_path / "server.log"
    with log.open("w") as file:
        command = [sys.executable, "-u", script, f"127.0.0.1:{port}"]
        server = subprocess.Popen(command, cwd=far, stdout=file, stderr=file)
    try:
        while "Entering Accept loop" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.05)
        yield port, far
    finally:
        server.kill()
        server.wait()


@pytest.mark.slow
def test_a_remote_worker_needs_no_shared_disk(repo, socket_server):
    port, far = socket_server
    repo.tiny("memeval", "--snapshot-update")
    gateway = f"socket=127.0.0.1:{port}//chdir={far}"
    result = repo.tiny("-d", "--tx", gateway, isolated=True)
    result.assert_outcomes(passed=6, xfailed=1, skipped=1)
    assert repo.outcomes() == OUTCOMES
    assert not repo.plays()
    assert sorted((far / "plays.log").read_text().splitlines()) == sorted(PLAYED_ONCE)


ORDER_LOG = """
def pytest_runtest_logreport(report):
    if report.when == "call" and hasattr(report, "node"):
        print(report.node.gateway.id, report.nodeid, file=open("order.log", "a"))
"""


@pytest.mark.slow
def test_each_worker_starts_on_a_large_case(repo):
    repo.write("conftest.py", ORDER_LOG)
    chosen = ["--memeval-suite=lifecycle:full", "-m", "scripted and (core_memory or durability)"]
    repo.run("memeval", "--memeval-sut=none", *chosen, "-n2")
    ran = [line.split() for line in (repo.path / "order.log").read_text().splitlines()]
    assert ["2200-events" in first for first in dict(reversed(ran)).values()] == [True, True]
