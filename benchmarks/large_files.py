"""Time and memory on generated files of the size and shape of LongMemEval-S and -M.

    python -m benchmarks.large_files [s] [m]

Each file is written to a temporary folder and deleted afterwards. M needs 2.8 GB there.
Exits with 1 if a target is missed. Needs Linux or macOS.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from pytest_memeval.suites.longmemeval.histories import TYPES

QUESTIONS = 500
SESSIONS = {"s": 48, "m": 480}
# With five pairs of turns to a session, these give the published sizes to within a few percent.
USER_WORDS, ASSISTANT_WORDS = 36, 280

MOST_MEGABYTES = 400
MOST_SECONDS_TO_COLLECT_AGAIN = 3


@dataclass(frozen=True)
class Cost:
    wall: float
    # Of pytest and its workers together.
    cpu: float
    # Of the largest of them.
    megabytes: float


def generate(path, sessions):
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(2, 10))) for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    # One character beyond 16 bits makes Python hold a whole string at four bytes a character.
    ends = [".", ".", "?", "’s.", "\n\n", " \U0001f642"]

    def texts(length):
        return [
            " ".join(rng.choices(words, weights, k=length)) + rng.choice(ends) for _ in range(500)
        ]

    said = {"user": texts(USER_WORDS), "assistant": texts(ASSISTANT_WORDS)}
    with path.open("w", encoding="utf-8") as file:
        for number, kind in zip(range(QUESTIONS), cycle(TYPES), strict=False):
            file.write(",\n" if number else "[\n")
            file.write(json.dumps(record(rng, said, number, kind, sessions), ensure_ascii=False))
        file.write("\n]\n")


def record(rng, said, number, kind, sessions):
    haystack = [
        [{"role": role, "content": rng.choice(said[role])} for _ in range(5) for role in said]
        for _ in range(sessions)
    ]
    ids = [f"filler_{number}_{place}" for place in range(sessions)]
    gold = rng.randrange(sessions)
    ids[gold] = f"answer_{number}"
    haystack[gold][0] = {"role": "user", "content": f"My locker is L{number}.", "has_answer": True}
    return {
        "question_id": f"{number:08x}",
        "question_type": kind,
        "question": "Which locker is mine?",
        "question_date": "2023/05/30 (Tue) 23:40",
        "answer": f"L{number}",
        "answer_session_ids": [ids[gold]],
        "haystack_dates": [f"2023/05/{rng.randint(1, 29):02} (Mon) 10:00" for _ in ids],
        "haystack_session_ids": ids,
        "haystack_sessions": haystack,
    }


def measure(data, cache, *arguments):
    command = [sys.executable, "-m", "pytest", "memeval", "-q", "-p", "xdist.plugin"]
    command += ["-p", "pytest_memeval.plugin", "--memeval-suite=longmemeval"]
    environment = {
        **os.environ,
        "MEMEVAL_CACHE_DIR": str(data.parent / cache),
        # The start-up of whatever other plugins are installed is not what is measured.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    started = time.monotonic()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [*command, f"--memeval-data={data}", *arguments],
            cwd=data.parent,
            env=environment,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"pytest failed:\n{output.read()[-3000:]}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, peak / 1e6)


def missed_targets(data):
    def step(name, cache, *arguments):
        cost = costs[name] = measure(data, cache, *arguments)
        print(f"  {name:42}{cost.wall:8.1f}{cost.cpu:8.1f}{cost.megabytes:8.0f}", flush=True)
        return cost

    costs = {}
    print(f"  {'':42}{'wall s':>8}{'CPU s':>8}{'MB':>8}")
    collect = ("--memeval-sut=none", "--collect-only")
    one = ("--memeval-sut=none", "--memeval-sample=1", "-n", "2")
    first = step("first --collect-only", "a", *collect)
    again = step("second --collect-only", "a", *collect)
    cold = step("one question, -n 2, with no index yet", "b", *one)
    warm = step("one question, -n 2", "b", *one)
    step("all 500 questions, none, -n 2", "a", "--memeval-sut=none", "-n", "2")
    step("24 questions, bm25", "a", "--memeval-sut=bm25", "--memeval-sample=24")
    parses = (cold.cpu - warm.cpu) / (first.cpu - again.cpu)
    print(f"  With two workers, the file is parsed {parses:.1f} times, going by CPU time.")
    missed = [f"memory of {name}" for name, c in costs.items() if c.megabytes >= MOST_MEGABYTES]
    if again.wall >= MOST_SECONDS_TO_COLLECT_AGAIN:
        missed.append("time of the second --collect-only")
    if parses >= 2:
        missed.append("one parse for all workers")
    return missed


def main(sizes):
    if not set(sizes) <= set(SESSIONS):
        sys.exit(__doc__)
    missed = []
    for size in sizes or SESSIONS:
        with tempfile.TemporaryDirectory(prefix="memeval-large-") as folder:
            data = Path(folder) / "generated.json"
            generate(data, SESSIONS[size])
            print(f"{size.upper()}: {data.stat().st_size / 1e6:,.0f} MB")
            missed += [f"{size.upper()}: {target}" for target in missed_targets(data)]
    print("Missed: " + "; ".join(missed) if missed else "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
