"""The time limit holds, whatever the adapter or the tests around it do."""

import asyncio
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
import time_machine
from freezegun import freeze_time

from pytest_memeval import Query, Refused, Scope, Unsupported
from pytest_memeval.cases.case import Ask, Case, Probe, ProbeRef
from pytest_memeval.play.player import PlayOptions, play

NOW = datetime(2031, 5, 6, tzinfo=UTC)
CASE = Case(
    id="c",
    steps=[Ask("q", Query(text="where?", scope=Scope(user="ana"), now=NOW, top_k=3))],
    probes=(Probe(ref=ProbeRef(id="q"), reads=("q",), expect=None),),
)


def played(query, limit=0.1):
    methods = {"reset": lambda self: None, "ingest": lambda self, events: None, "query": query}
    return play(CASE, type("Adapter", (), methods)(), PlayOptions(time_limit=limit))


@pytest.mark.parametrize("then", [None, Unsupported("x"), Refused("x"), ValueError("x")])
def test_a_swallowed_timeout_is_an_error(then):
    def query(self, query):
        try:
            time.sleep(30)
        except:  # noqa: E722
            if then:
                raise then from None
        return []

    assert played(query).error.startswith("query() took longer than 0.1 s")


def test_a_retry_loop_that_swallows_everything_is_left():
    tries, tracer = [], sys.gettrace()

    def query(self, query):
        while len(tries) < 5:
            tries.append(1)
            try:
                time.sleep(30)
            except:  # noqa: E722
                continue

    assert played(query).error.startswith("query() took longer")
    assert (len(tries), sys.gettrace()) == (2, tracer)


@pytest.mark.parametrize(
    "frozen", [lambda: freeze_time(NOW), lambda: time_machine.travel(NOW, tick=False)]
)
def test_frozen_time_changes_neither_limits_nor_latencies(frozen):
    async def slow(self, query):
        await asyncio.sleep(0.02)
        return []

    with frozen():
        hung = played(lambda self, query: time.sleep(5) or [])
        timed = played(slow, limit=5)
    assert hung.error.startswith("query() took longer")
    assert timed.error is None
    assert 0.02 <= (timed.cold.get("query") or timed.timings["query"][0]) < 5


STUCK = """
import asyncio, atexit, threading, time
from concurrent.futures import ThreadPoolExecutor
import pytest

class Stuck:
    features = {"concurrent"}
    def reset(self): pass
    def ingest(self, events): pass
    def query(self, query): return []

class Overlapping(Stuck):
    def ingest(self, events): time.sleep(600)

class ToThread(Stuck):
    async def query(self, query): await asyncio.to_thread(time.sleep, 600)

class OwnPool(Stuck):
    def query(self, query): ThreadPoolExecutor().submit(time.sleep, 600).result()

class OwnThread(Stuck):
    def query(self, query):
        thread = threading.Thread(target=time.sleep, args=[600])
        thread.start()
        thread.join()

for kind in Stuck.__subclasses__():
    globals()[kind.__name__.lower()] = pytest.fixture(name=kind.__name__.lower())(
        (lambda kind: lambda: kind())(kind)
    )
atexit.register(print, "cleaned up")
"""
OVERLAP = """
version: 1
scenarios:
  - id: overlap
    about: Writes overlap.
    axis: operational
    steps:
      - together:
          - say: My dentist is Quillon.
          - say: My cat is Pellam.
      - ask: Who is my dentist?
        expect: {present: Quillon}
"""


@pytest.mark.slow
def test_pytest_exits_although_threads_are_stuck(tmp_path):
    (tmp_path / "conftest.py").write_text(STUCK)
    (tmp_path / "a.memeval.yaml").write_text(OVERLAP)
    engines = [
        f"--memeval-sut={name}" for name in ("overlapping", "tothread", "ownpool", "ownthread")
    ]
    command = [sys.executable, "-m", "pytest", "a.memeval.yaml", "--memeval-timeout=0.2", *engines]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "4 probes errored" in done.stdout
    assert done.stdout.endswith("cleaned up\n")
