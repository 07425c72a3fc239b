"""Going on with a run that was cut short."""

import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from tests.plugin.repo import OUTCOMES, PLAYED_ONCE, PYTEST, TINY, flat

REST = {"My dentist is Quillon.": 1, "My cat is called Pellam.": 1}


def figures(report):
    """All that must not depend on how a run went."""
    return {"metrics": report["metrics"], "probes": report["probes"]}


@pytest.mark.parametrize("fault", ["interrupted", "dies"])
def test_no_finished_case_is_played_again(repo, monkeypatch, fault):
    repo.tiny()
    unbroken = figures(repo.report())
    monkeypatch.setenv("FAULT", fault)
    assert repo.tiny(isolated=fault == "dies").ret not in (0, 1)
    monkeypatch.delenv("FAULT")
    repo.tiny("--memeval-resume").assert_outcomes(passed=6, failed=1, skipped=1)
    assert repo.plays() == REST
    assert figures(repo.report()) == unbroken


@pytest.mark.slow
def test_resuming_with_workers(repo, monkeypatch):
    monkeypatch.setenv("FAULT", "interrupted")
    repo.tiny()
    monkeypatch.delenv("FAULT")
    repo.tiny("--memeval-resume", "-n2")
    assert repo.plays() == REST
    assert repo.outcomes() == OUTCOMES


def test_errored_cases_are_played_again(repo, monkeypatch):
    monkeypatch.setenv("FAULT", "raises")
    assert "--memeval-resume" in flat(repo.tiny())
    monkeypatch.delenv("FAULT")
    repo.tiny("--memeval-resume")
    assert repo.plays() == {"My dentist is Quillon.": 1}
    assert repo.outcomes() == OUTCOMES


def test_other_settings_are_refused(repo, monkeypatch):
    monkeypatch.setenv("FAULT", "interrupted")
    repo.tiny()
    result = repo.tiny("--memeval-resume", "--memeval-top-k=2")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "top_k" in flat(result)


def test_after_a_finished_run_a_new_one_starts(repo):
    repo.tiny()
    assert "no unfinished run" in flat(repo.tiny("--memeval-resume"))
    assert len(repo.plays()) == 3


def test_a_full_disk_stops_the_run_ready_to_resume(repo):
    # A limit on file size fails a write in mid-line, as a full disk does.
    repo.write(
        "limit.py",
        """
import pathlib, resource

def pytest_runtest_setup(item):
    if item.name == "dentist":
        size = next(pathlib.Path(".memeval").glob("*/checkpoint.jsonl")).stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 100, resource.RLIM_INFINITY))
""",
    )
    command = [*PYTEST, *TINY, "-p", "limit"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert run.returncode != 0
    assert "checkpoint.jsonl: cannot be written" in " ".join(run.stdout.split())
    assert "Traceback" not in run.stdout + run.stderr
    assert not list(repo.path.glob(".memeval/*/*report*"))
    repo.tiny("--memeval-resume")
    assert repo.plays() == REST
    assert repo.outcomes() == OUTCOMES


PACED_ENGINE = """
import os, time

@pytest.fixture
def paced(myengine):
    ingest = myengine.ingest

    def slowly(events):
        with open("pids.log", "a") as log:
            log.write(f"{os.getpid()}\\n")
        time.sleep(float(os.environ.get("PACE", 0)))
        ingest(events)

    myengine.ingest = slowly
    return myengine
"""
MANY = ["memeval", "--memeval-sut=paced", "--memeval-suite=tiny", "--memeval-against=none"]
CASES = 12


def many_cases():
    steps = "steps: [{{say: Key {0} is V{0}.}}, {{ask: Key?, expect: [{{present: V{0}}}, {1}]}}]"
    scenarios = (
        f"- {{id: c{n}, axis: decay, {steps.format(n, '{probe: other, present: V3}')}}}"
        for n in range(CASES)
    )
    return "scenarios:\n" + "\n".join(scenarios).replace("Key?", "'Key?'")


def checkpointed(repo):
    """The first words of each case whose play on the engine is in the newest checkpoint."""
    lines = max(repo.path.glob(".memeval/*/checkpoint.jsonl")).read_text().split("\n")[1:-1]
    cases = list(map(json.loads, lines))
    # A worker that dies between two probes errors the second, and so costs the case.
    errored = {case["case"] for case in cases if not case["recording"]}
    played = {case["case"] for case in cases if case["engine"] == "paced"}
    return {f"Key {name[1:]} is V{name[1:]}." for name in played - errored}


def test_a_checkpoint_that_ends_anywhere_resumes(repo):
    """All that a kill can leave: any number of whole lines, and then none, some or all of one."""
    repo.tiny("memeval", "--memeval-against=none")
    unbroken = figures(repo.report())
    [path] = repo.path.glob(".memeval/*/checkpoint.jsonl")
    header, *lines = path.read_text().splitlines(keepends=True)
    for count, line in enumerate(lines):
        for rest in ("", line[: len(line) // 2], line[:-1]):
            shutil.rmtree(repo.path / ".memeval")
            repo.write(path, "".join([header, *lines[:count], rest]))
            repo.tiny("memeval", "--memeval-against=none", "--memeval-resume")
            kept = [*lines[:count], rest] if rest == line[:-1] else lines[:count]
            played = {text for text in PLAYED_ONCE if not any(holds(one, text) for one in kept)}
            assert repo.plays() == dict.fromkeys(played, 1)
            assert figures(repo.report()) == unbroken


def holds(line, told):
    return json.loads(line)["engine"] == "myengine" and told in line


# The first six kill each kind of process twice, and resume with and without workers.
SEEDS = [pytest.param(n, marks=pytest.mark.slow if n < 6 else pytest.mark.heavy) for n in range(50)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kill_at_any_moment_loses_nothing_and_counts_nothing_twice(repo, seed):
    chance = random.Random(seed)
    workers, victim = [(0, "controller"), (2, "controller"), (2, "worker")][seed % 3]
    repo.write("tiny.yaml", many_cases())
    repo.write_fixture(more=PACED_ENGINE)
    repo.run(*MANY)
    unbroken, every_case = figures(repo.report()), set(repo.plays())
    assert len(every_case) == CASES
    pids = repo.write("pids.log", "")
    command = [*PYTEST, *MANY, f"-n{workers}"]
    run = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PACE": "0.03"},
        start_new_session=True,
    )
    started = chance.randint(1, CASES)
    while len(pids.read_text().split()) < started and run.poll() is None:
        time.sleep(0.002)
    time.sleep(chance.uniform(0, 0.06))
    with_workers = 2 if seed % 4 == 1 else 0
    stop(run, run.pid if victim == "controller" else int(pids.read_text().split()[-1]))

    kept = checkpointed(repo)
    finished = (max(repo.path.glob(".memeval/*/")) / "finished").exists()
    repo.run(*MANY, "--memeval-resume", f"-n{with_workers}")
    assert figures(repo.report()) == unbroken
    assert repo.plays() == dict.fromkeys(every_case if finished else every_case - kept, 1)


def stop(run, victim):
    """Kills one process of the run, waits for the run's end, and clears away orphaned workers."""
    try:
        os.kill(victim, signal.SIGKILL)
        run.wait(300)
        os.killpg(run.pid, signal.SIGKILL)
    except ProcessLookupError:
        run.wait(300)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_ctrl_c(repo, monkeypatch, workers):
    command = [*PYTEST, *TINY, f"-n{workers}"]
    run = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "FAULT": "hangs"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while "My dentist is Quillon." not in repo.plays():
        assert run.poll() is None
        time.sleep(0.05)
    os.killpg(run.pid, signal.SIGINT)
    printed = run.communicate(timeout=300)[0]
    assert run.returncode == pytest.ExitCode.INTERRUPTED
    assert "--memeval-resume" in printed
    assert "errored" not in repo.outcomes().values()
    repo.tiny("--memeval-resume")
    assert repo.outcomes() == OUTCOMES


def test_a_rerun_of_one_probe_does_not_hide_the_unfinished_run(repo, monkeypatch):
    monkeypatch.setenv("FAULT", "interrupted")
    repo.tiny()
    monkeypatch.delenv("FAULT")
    repo.tiny("memeval::tiny::unknown").assert_outcomes(passed=1)
    repo.tiny("--memeval-resume")
    assert repo.plays() == REST
