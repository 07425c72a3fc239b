"""How much faster model calls are at a concurrency of 16 than one by one.

    python -m benchmarks.model_concurrency [QUESTIONS]

One conversation is answered and judged through `evaluate()`, against a server on loopback that
waits 200 ms per call. Each call is priced, billed and cached, as in a paid run.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from pytest_memeval import evaluate
from tests.models.project import competent, vaults
from tests.models.server import ModelServer

LATENCY = 0.2
CONCURRENCY = 16
TARGET = 12


def seconds(questions, concurrency):
    with TemporaryDirectory() as folder, ModelServer(competent, delay=LATENCY) as server:
        os.environ["MEMEVAL_CACHE_DIR"] = folder
        data = Path(folder, "vaults.jsonl")
        data.write_text(vaults(1, questions))
        start = perf_counter()
        report = evaluate(
            "bm25",
            "custom",
            data=data,
            answer={"mode": "harness", "model": server.table("gpt-4o-mini")},
            judge={"model": server.table("judge")},
            models={"concurrency": concurrency, "prices": {"judge": {"input": 1}}},
        )
        elapsed = perf_counter() - start
    assert [probe.outcome for probe in report.probes] == ["passed"] * questions
    assert len(server.requests) == 2 * questions
    return elapsed


def main(questions=160):
    # Imports and the price list are paid for once, by neither side.
    seconds(1, 1)
    serial, concurrent = seconds(questions, 1), seconds(questions, CONCURRENCY)
    ratio = serial / concurrent
    print(f"{2 * questions} calls: {serial:.1f} s one by one, {concurrent:.2f} s at {CONCURRENCY}")
    print(f"{ratio:.1f} times serial speed (target: {TARGET})")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
