"""Measures the baselines and the real engines, and rewrites the tables of docs/results.md.

Usage, from the project's root: python -m benchmarks.results [--engine NAME] [--suite NAME]
With either option only those runs are made again. The other reports are taken from --folder.
A suite's tables are rewritten once every engine has a report there, or with --partial.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path

from benchmarks.results_page import rewritten
from pytest_memeval.report.envelope.storage import load_report
from tests.adapters.engines import servers

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENTS = Path(os.environ.get("MEMEVAL_TEST_ENVS", ROOT / ".envs")).resolve()
TEST_DATA = Path(os.environ.get("MEMEVAL_TEST_DATA", ROOT / "test-data")).resolve()
PAGE = ROOT / "docs/results.md"
MODEL = "all-MiniLM-L6-v2"

# Suite -> its data. Where that is missing, the copy that `memeval fetch` made is used.
SUITES = {
    "lifecycle": None,
    "locomo": TEST_DATA / "data/locomo/data/locomo10.json",
    "memora": TEST_DATA / "data/memora",
    "memoryagentbench": TEST_DATA / "data/memoryagentbench",
}
# These run inside pytest's process, so pytest runs in their environment.
IN_PROCESS = ["mem0", "memos", "langgraph", "hotmemory", "adk", "autogen", "prme"]
# Presets of the engine `mcp`: the settings of each, and the environment that holds its server.
MCP = {
    "server-memory": (servers.server_memory, "mcp"),
    "mcp-memory-service": (servers.mcp_memory_service, "mcp_memory_service"),
}
ENGINES = ["none", "bm25", "rag_raw", *IN_PROCESS, "hindsight", "shisad", *MCP]


@contextmanager
def embedder(folder, port=None):
    port, environment = port or servers.free_port(), ENVIRONMENTS / "minilm"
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
    if engine in MCP:
        settings = MCP[engine][0](ENVIRONMENTS / MCP[engine][1])
        return {f"env.{name}": text for name, text in settings.pop("env", {}).items()} | settings
    if engine in ("none", "bm25", "adk"):
        return {}
    model = {"embedder.model": MODEL, "embedder.base_url": embedder_url}
    if engine == "rag_raw":
        # Only the server shortens a text, so that all engines get the same vectors.
        return model | {"max_input_tokens": 8192}
    return model | ({"infer": False} if engine in ("mem0", "memos") else {})


def measure(engine, suite, settings, work):
    """Runs pytest as a user would, and leaves report.json in `work` if it got through."""
    sut = "mcp" if engine in MCP else engine
    variables = servers.prme_variables(ENVIRONMENTS / engine) if engine == "prme" else {}
    lines = [f"engines.{sut}.{key} = {json.dumps(value)}" for key, value in settings.items()]
    # The embedding server has a cache of its own, which all engines share.
    (work / "memeval.toml").write_text("\n".join(["models.cache = false", *lines, ""]))
    (work / "pytest.ini").write_text("[pytest]\n")
    path, log = work / "report.json", work / "pytest.log"
    path.unlink(missing_ok=True)
    python = ENVIRONMENTS / engine / "bin/python" if engine in IN_PROCESS else sys.executable
    tier = "mini" if suite == "lifecycle" else "full"
    options = [
        f"--memeval-sut={sut}",
        f"--memeval-suite={suite}:{tier}",
        f"--memeval-report={path}",
    ]
    if (data := SUITES[suite]) and data.exists():
        options.append(f"--memeval-data={data}")
    with open(log, "wb") as output:
        subprocess.run(
            [python, "-m", "pytest", "memeval", "-q", "-p", "no:randomly", *options],
            cwd=work,
            env={**os.environ, **variables},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    report = load_report(path) if path.exists() else None
    # A stray time-out is the engine's doing, and shows in the table. More suggests a broken set-up.
    if report is None or any(row.errored > 2 or row.not_run for row in report.counts):
        path.unlink(missing_ok=True)
        print(f"{engine} did not get through {suite}. See {log}.", file=sys.stderr)


def measure_all(engines, suites, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    with embedder(folder) as url:
        for suite, engine in product(suites, engines):
            print(f"{engine} on {suite}", flush=True)
            (work := folder / engine / suite).mkdir(parents=True, exist_ok=True)
            with ExitStack() as stack:
                settings = settings_of(engine, url, work, stack)
                measure(engine, suite, settings, work)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--engine", action="append", choices=ENGINES)
    parser.add_argument("--suite", action="append", choices=SUITES)
    parser.add_argument("--folder", type=Path, default=ROOT / ".memeval/results")
    parser.add_argument("--partial", action="store_true", help="leave out engines with no report")
    parser.add_argument("--page-only", action="store_true", help="measure nothing")
    arguments = parser.parse_args()
    folder, suites = arguments.folder.resolve(), arguments.suite or SUITES
    if not arguments.page_only:
        measure_all(arguments.engine or ENGINES, suites, folder)
    reports, missing = {}, []
    for suite in suites:
        paths = {engine: folder / engine / suite / "report.json" for engine in ENGINES}
        found = {engine: path for engine, path in paths.items() if path.exists()}
        if found == paths or (found and arguments.partial):
            reports[suite] = found
        else:
            missing.append(f"{suite} lacks {', '.join(e for e in paths if e not in found)}")
    PAGE.write_text(rewritten(PAGE.read_text("utf-8"), reports), "utf-8")
    if missing:
        sys.exit(f"Some tables of {PAGE} are unchanged: {'; '.join(missing)}.")


if __name__ == "__main__":
    main()
