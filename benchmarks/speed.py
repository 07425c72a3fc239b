"""The speed figures of docs/speed.md: `python -m benchmarks.speed [NAME...]`.

Commands that are compared take turns. Ours run from a wheel in an environment of its own.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).parent.parent
ENVIRONMENTS = Path(os.environ.get("MEMEVAL_TEST_ENVS", ROOT / ".envs")).resolve()
DATA = Path(os.environ.get("MEMEVAL_TEST_DATA", ROOT / "test-data")).resolve()
LOCOMO = DATA / "data/locomo/data/locomo10.json"
PYTHON = ENVIRONMENTS / "wheel/bin/python"
PYTEST = [PYTHON, "-m", "pytest", "-q"]
ON_LOCOMO = ["memeval", "--memeval-suite=locomo", f"--memeval-data={LOCOMO}"]

MEMRANK = """
import memrank
from memrank.benchmarks.locomo import LoCoMoBenchmark
memrank.evaluation(LoCoMoBenchmark()).run(system=memrank.system("bm25"), k=10)
"""
EVALUATE = f"""
import pytest_memeval
assert pytest_memeval.evaluate("bm25", "locomo", data={str(LOCOMO)!r}).verdict.passed
"""
WAITING_ENGINE = """
import time
import pytest
from pytest_memeval.contract import FEATURES

class Waiting:
    features = FEATURES

    def __init__(self, engine):
        self.engine = engine

    def __getattr__(self, name):
        method = getattr(self.engine, name)
        return lambda *arguments: time.sleep(0.05) or method(*arguments)

@pytest.fixture
def waiting(memeval_reference):
    return Waiting(memeval_reference)
"""
# A memory whose own time is constant, so that what grows is ours.
RECENT_ENGINE = """
import pytest
from pytest_memeval import Evidence

class Recent:
    features = {"scopes", "source_ids"}

    def reset(self):
        self.last = []

    def ingest(self, events):
        self.last = [Evidence(e.text, source_ids=[e.id]) for e in events[-10:]]

    def query(self, query):
        return self.last

@pytest.fixture
def recent():
    return Recent()
"""


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float


def run(command, folder):
    environment = {
        **{k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"},
        "LOCOMO_DATA_PATH": str(LOCOMO),
        "MEMEVAL_CACHE_DIR": str(folder / "cache"),
        "HOME": str(folder),
        "OPENBLAS_NUM_THREADS": "1",
        "DO_NOT_TRACK": "1",
    }
    with (folder / "output").open("w") as output:
        started = perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = status
    if status:
        sys.exit(f"{command} failed:\n{(folder / 'output').read_text()[-3000:]}")
    return Cost(used.ru_utime + used.ru_stime, perf_counter() - started, used.ru_maxrss / 1024)


def side_by_side(commands, folder, rounds, *, warm_up=True):
    """The median cost of each command."""
    taken = [[run(command, folder) for command in commands] for _ in range(rounds + warm_up)]
    return [
        Cost(*(median(getattr(cost, name) for cost in costs) for name in Cost.__annotations__))
        for costs in zip(*taken[warm_up:], strict=True)
    ]


def probes_in_last_run(folder):
    return len(json.loads(max(folder.glob(".memeval/*/report.json")).read_text())["probes"])


def memrank(folder, rounds):
    # memrank would download a file that it cannot find.
    assert LOCOMO.is_file(), f"{LOCOMO} is missing"
    commands = [
        [ENVIRONMENTS / "memrank/bin/python", "-c", MEMRANK],
        [*PYTEST, *ON_LOCOMO, "--memeval-sut=bm25"],
        [PYTHON, "-c", EVALUATE],
    ]
    theirs, *ours = side_by_side(commands, folder, rounds)
    for name, cost in zip(("pytest", "evaluate()"), ours, strict=True):
        ratio = theirs.cpu / cost.cpu
        yield f"{name} against memrank: 1/{ratio:.1f} ({cost.cpu:.2f} s, {theirs.cpu:.1f} s)"


def overhead(folder, rounds):
    ours = [*PYTEST, *ON_LOCOMO, "--memeval-sut=none"]
    run(ours, folder)
    count = probes_in_last_run(folder)
    (folder / "test_empty.py").write_text(
        f"import pytest\n@pytest.mark.parametrize('n', range({count}))\ndef test_empty(n): pass\n"
    )
    empty, probes = side_by_side([[*PYTEST, "test_empty.py"], ours], folder, rounds)
    yield (
        f"LoCoMo, none: {probes.cpu / empty.cpu:.2f} times {count} empty tests "
        f"({probes.cpu:.2f} s, {empty.cpu:.2f} s)"
    )


def unused(folder, rounds):
    (folder / "test_one.py").write_text("def test_one(): pass\n")
    off, on = side_by_side([[*PYTEST, "-p", "no:memeval"], PYTEST], folder, 20 * rounds)
    yield f"Unused: {1000 * (on.cpu - off.cpu):.1f} ms added to {1000 * off.cpu:.0f} ms"


def lifecycle(folder, rounds):
    command = [*PYTEST, "memeval", "--memeval-sut=reference", "--memeval-suite=lifecycle:full"]
    [cost] = side_by_side([command], folder, rounds)
    yield f"lifecycle:full on reference: {cost.wall:.1f} s ({cost.cpu:.1f} s of CPU)"


def workers(folder, rounds):
    (folder / "conftest.py").write_text(WAITING_ENGINE)
    command = [*PYTEST, "memeval", "--memeval-sut=waiting", "--memeval-suite=lifecycle:full"]
    parallel, serial = side_by_side([[*command, "-n8"], command], folder, 1, warm_up=False)
    yield (
        f"50 ms per call, -n 8: {serial.wall / parallel.wall:.2f} times serial speed "
        f"({parallel.wall:.0f} s, {serial.wall:.0f} s)"
    )


def scale(folder, rounds):
    (folder / "conftest.py").write_text(RECENT_ENGINE)

    def command(cases, events, questions):
        path = folder / f"{cases}-{events}-{questions}.jsonl"
        lines = (json.dumps(conversation(case, events, questions)) for case in range(cases))
        path.write_text("\n".join(lines))
        suite = ["--memeval-suite=custom", f"--memeval-data={path}"]
        return [*PYTEST, "memeval", "--memeval-sut=recent", *suite]

    sizes = {
        "probes (2,000 to 20,000)": [(20, 100, 100), (200, 100, 100)],
        "probes in one case (2,000 to 20,000)": [(1, 100, 2000), (1, 100, 20_000)],
        "events (50,000 to 500,000)": [(5, 10_000, 20), (5, 100_000, 20)],
    }
    for name, pair in sizes.items():
        small, large = side_by_side([command(*size) for size in pair], folder, 1, warm_up=False)
        yield (
            f"Ten times the {name}: {large.cpu / small.cpu:.1f} times the time "
            f"({large.cpu:.1f} s, {small.cpu:.1f} s); {large.megabytes:.0f} MB"
        )


def questions(folder, rounds):
    (folder / "conftest.py").write_text(RECENT_ENGINE)

    def command(count):
        told = [{"say": f"The code of locker {n} is Tarn{n}x."} for n in range(count)]
        asked = [{"ask": f"Locker {n}?", "expect": {"present": f"Tarn{n}x"}} for n in range(count)]
        scenario = {"id": "lockers", "about": "Many questions.", "steps": told + asked}
        path = folder / f"{count}.memeval.yaml"
        path.write_text(json.dumps({"version": 1, "scenarios": [scenario]}))
        return [*PYTEST, path.name, "--memeval-sut=recent", "--memeval-update"]

    small, large = side_by_side([command(300), command(3000)], folder, 1, warm_up=False)
    yield (
        f"Ten times the questions of a scenario (300 to 3,000): {large.cpu / small.cpu:.1f} times "
        f"the time ({large.cpu:.1f} s, {small.cpu:.1f} s)"
    )


def memory(folder, rounds):
    command = [*PYTEST, "memeval", "--memeval-sut=reference", "--memeval-suite=lifecycle:full"]
    cost = run([*command, "--memeval-runs=20"], folder)
    yield f"{probes_in_last_run(folder):,} lifecycle probes: {cost.megabytes:.0f} MB"


def conversation(case, events, questions):
    def turn(number):
        text = f"Note {number} of talk {case}: we spoke of the garden, the car and the weather."
        return {"id": f"t{number}", "role": "user", "text": text * 2}

    sessions = [
        {"id": f"s{start}", "time": "2024-03-01", "turns": [*map(turn, range(start, start + 20))]}
        for start in range(0, events, 20)
    ]
    asked = [
        {"id": f"q{n}", "question": f"What was note {n}?", "evidence": [f"t{n % events}"]}
        for n in range(questions)
    ]
    return {"id": f"talk{case}", "sessions": sessions, "questions": asked}


BENCHMARKS = {
    f.__name__: f for f in (memrank, overhead, unused, lifecycle, workers, scale, questions, memory)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(BENCHMARKS))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for name in options.names or BENCHMARKS:
        with TemporaryDirectory() as scratch:
            for line in BENCHMARKS[name](Path(scratch), options.rounds):
                print(line, flush=True)
