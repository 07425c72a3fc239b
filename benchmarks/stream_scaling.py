"""How the cost of one StreamMemBench participant grows with the length of the stream.

    python -m benchmarks.stream_scaling [ENGINE ...]

Each run is a real pytest process on a generated participant. The largest is the size of one in the
release: 560 segments and 1,400 anchors. `recent` answers in constant time, so its figures are the
harness's own, and they must stay linear. `recent_export` adds `export`, which returns the whole
memory twice for each segment. A built-in engine may be named too.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.suites.streammembench.support import anchor, segment, write_day

ENGINES = ("recent", "recent_export")
SEGMENTS = (1, 140, 280, 560)
SEGMENTS_PER_DAY = 80
LINES_PER_SEGMENT = 50
# Of CPU time per anchor, from a quarter of the stream to all of it. Quadratic growth would give 4.
MOST_GROWTH = 1.5

CONFTEST = """
import pytest
from pytest_memeval import Evidence

class Recent:
    def reset(self): self.items = []
    def ingest(self, events): self.items += [Evidence(e.text, source_ids=(e.id,)) for e in events]
    def query(self, query): return self.items[-query.top_k:]

class RecentExport(Recent):
    def export(self, request): return self.items

@pytest.fixture
def recent(): return Recent()

@pytest.fixture
def recent_export(): return RecentExport()
"""


def write_participant(folder, segments):
    """Returns the number of anchors."""
    draw, days, anchors = random.Random(0), {}, 0
    for number in range(segments):
        day, place = divmod(number, SEGMENTS_PER_DAY)
        words = [f"thing{anchors + n}x" for n in range(2 + number % 2)]
        lines = [
            " ".join(f"word{int(draw.paretovariate(0.3)) % 5000}" for _ in range(9))
            for _ in range(LINES_PER_SEGMENT - 1)
        ]
        lines.append(f"{words[0]} code {words[0]}7")
        start, end = (f"{9 + n // 12}:{n % 12 * 5:02}:00" for n in (place, place + 1))
        days.setdefault(day, []).append(
            segment(place, lines, map(anchor, words), f"{start} - {end}")
        )
        anchors += len(words)
    for day, records in days.items():
        write_day(folder, records, "P1", f"DAY{day + 1}")
    return anchors


def measure(engine, folder):
    """CPU seconds and peak megabytes."""
    options = [f"--memeval-sut={engine}", "--memeval-suite=streammembench", "--memeval-data=data"]
    child = subprocess.Popen(
        [sys.executable, "-m", "pytest", "memeval", "-pno:randomly", "-pno:asyncio", *options],
        cwd=folder,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"pytest failed for {engine}.")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte


def main():
    print("engine         anchors   CPU s  ms/anchor  peak MB")
    for engine in sys.argv[1:] or ENGINES:
        start_up, each = None, []
        for segments in SEGMENTS:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                (folder / "pytest.ini").write_text("[pytest]\n")
                (folder / "conftest.py").write_text(CONFTEST)
                anchors = write_participant(folder / "data", segments)
                seconds, megabytes = measure(engine, folder)
            if start_up is None:
                start_up = seconds
                continue
            each.append(1000 * (seconds - start_up) / anchors)
            print(f"{engine:14} {anchors:7} {seconds:7.1f} {each[-1]:10.1f} {megabytes:8.0f}")
        if engine == "recent" and each[-1] > MOST_GROWTH * each[0]:
            sys.exit("The harness's cost per anchor grows with the stream.")


if __name__ == "__main__":
    main()
