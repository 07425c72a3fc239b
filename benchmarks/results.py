"""Measures the baselines and the real engines, and rewrites the tables of docs/results.md.

Usage, from the project's root: python -m benchmarks.results [--engine NAME] [--suite NAME]
With either option only those runs are made again; the others' reports must be there already.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.results_page import rewrite_page
from pytest_memeval.report.storage import load_report
from tests.engines import servers

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENTS = Path(os.environ.get("MEMEVAL_TEST_ENVS", ROOT / ".envs")).resolve()
TEST_DATA = Path(os.environ.get("MEMEVAL_TEST_DATA", ROOT / "test-data")).resolve()
LOCOMO = TEST_DATA / "data/locomo/data/locomo10.json"
MODEL = "all-MiniLM-L6-v2"

SUITES = {
    "lifecycle": ["--memeval-suite=lifecycle:full"],
    "locomo": ["--memeval-suite=locomo", f"--memeval-data={LOCOMO}"],
}
# These run inside pytest's process, so pytest runs in their environment.
IN_PROCESS = ["mem0", "memos", "langgraph", "hotmemory"]
ENGINES = ["none", "bm25", "rag_raw", *IN_PROCESS, "hindsight", "shisad"]


@contextmanager
def embedder(folder):
    port, environment = servers.free_port(), ENVIRONMENTS / "minilm"
    script = ROOT / "benchmarks/results_embedder.py"
    url = f"http://127.0.0.1:{port}/v1"
    with servers.running(
        [environment / "bin/python", script, environment / "model", port, folder / "vectors.db"],
        folder / "embedder.log",
        lambda: servers.answers(url),
    ):
        yield url


def settings_of(engine, embedder_url, folder, stack):
    """The keys of [engines.NAME]. Starts the engine's server on `stack`, if it has one."""
    if engine == "hindsight":
        server = servers.hindsight(ENVIRONMENTS / engine, folder, embedder_url, chat=False)
        return {"url": stack.enter_context(server), "infer": False}
    if engine == "shisad":
        return {
            "program": str(ENVIRONMENTS / "shisad/bin/shisad"),
            "config.embedding_mode": "provider",
            "config.embedding_base_url": embedder_url,
            "config.embedding_api_key": "unused",
            "config.embedding_model_id": MODEL,
        }
    if engine in ("none", "bm25"):
        return {}
    model = {"embedder.model": MODEL, "embedder.base_url": embedder_url}
    return model | ({"infer": False} if engine in ("mem0", "memos") else {})


def measure(engine, suite, settings, folder):
    work = folder / engine
    lines = [f"engines.{engine}.{key} = {json.dumps(value)}" for key, value in settings.items()]
    # The embedding server has a cache of its own, which all engines share.
    (work / "memeval.toml").write_text("\n".join(["models.cache = false", *lines, ""]))
    (work / "pytest.ini").write_text("[pytest]\n")
    report = report_path(folder, engine, suite)
    report.unlink(missing_ok=True)
    python = ENVIRONMENTS / engine / "bin/python" if engine in IN_PROCESS else sys.executable
    options = [f"--memeval-sut={engine}", *SUITES[suite], f"--memeval-report={report}"]
    started = time.monotonic()
    with open(work / f"{suite}.log", "wb") as log:
        subprocess.run(
            [python, "-m", "pytest", "memeval", "-q", "-p", "no:randomly", *options],
            cwd=work,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    if not report.exists():
        sys.exit(f"{engine} gave no report for {suite}. See {log.name}.")
    print(f"{engine}, {suite}: {time.monotonic() - started:.0f} s", flush=True)


def report_path(folder, engine, suite):
    return folder / engine / f"{suite}.json"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--engine", action="append", choices=ENGINES)
    parser.add_argument("--suite", action="append", choices=SUITES)
    parser.add_argument("--page-only", action="store_true", help="use the reports that are there")
    parser.add_argument("--folder", type=Path, default=ROOT / ".memeval/results")
    arguments = parser.parse_args()
    folder, suites = arguments.folder.resolve(), arguments.suite or SUITES
    if not arguments.page_only:
        if "locomo" in suites and not LOCOMO.exists():
            sys.exit(f"{LOCOMO} is missing. Put LoCoMo there, or set MEMEVAL_TEST_DATA.")
        measure_all(arguments.engine or ENGINES, suites, folder)
    paths = {(e, s): report_path(folder, e, s) for e in ENGINES for s in SUITES}
    if missing := [f"{e}, {s}" for (e, s), path in paths.items() if not path.exists()]:
        sys.exit(f"docs/results.md is unchanged. Not measured yet: {'; '.join(missing)}.")
    reports = {s: {e: load_report(paths[e, s]) for e in ENGINES} for s in SUITES}
    rewrite_page(ROOT / "docs/results.md", reports)


def measure_all(engines, suites, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with embedder(folder) as url:
        for engine in engines:
            (folder / engine).mkdir(exist_ok=True)
            with ExitStack() as stack:
                settings = settings_of(engine, url, folder / engine, stack)
                for suite in suites:
                    measure(engine, suite, settings, folder)


if __name__ == "__main__":
    main()
