"""Plays engines with extraction against a small local chat model, for docs/results.md.

Usage, from the project's root: python -m benchmarks.real_modes [--engine NAME] [-k EXPRESSION]
It needs the environments `ollama` and `minilm`, and those of the engines. The calls are recorded
in its folder, so a second run goes on from the first.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from benchmarks.results import ENVIRONMENTS, MODEL, PAGE, ROOT, embedder
from benchmarks.results_page import filled
from pytest_memeval.report.envelope.storage import load_report
from tests.adapters.engines import servers

# A call takes about 20 s of one core, and one of mem0's 2 to 20 minutes.
CASES = "plain-fact or new-employer"
SMOL = "SmolLM2-1.7B-Instruct"
# mem0's prompt has about 8,500 tokens.
CONTEXT = 10_240
CHAT = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
TEXT = {"type": "string"}


def fields(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def some(items, most):
    return {"type": "array", "items": items, "maxItems": most}


# Engine -> its table for the chat model, and the reply that its prompt asks for.
# Models this small keep to a format only when the server holds them to it.
ENGINES = {
    "mem0": ("llm", fields(memory=some(fields(text=TEXT), 2))),
    "memos": (
        "llm",
        fields(**{"memory list": some(fields(key=TEXT, value=TEXT, tags=some(TEXT, 1)), 1)}),
    ),
    "rag_extracted": (
        "extractor",
        fields(facts=some(fields(text=TEXT, lines=some({"type": "integer"}, 2)), 3)),
    ),
}


def settings_of(engine, chat_url, embedder_url):
    """The lines of memeval.toml."""
    role, schema = ENGINES[engine]
    held_to = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    keys = {
        "embedder": {"model": MODEL, "base_url": embedder_url},
        role: {
            "model": SMOL,
            "base_url": chat_url,
            "temperature": 0,
            "max_output_tokens": 160,
            "timeout": 7200,
            "retries": 0,
            "extra_body": {"response_format": held_to},
        },
    }
    return [
        'padding = "facts"',
        "timeout = 0",
        'gateway.folder = "recordings"',
        f"engines.{engine} = {inline(keys)}\n",
    ]


def inline(value):
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{" + ", ".join(f"{json.dumps(k)} = {inline(v)}" for k, v in value.items()) + "}"


@contextmanager
def ollama(folder, port):
    environment, home = ENVIRONMENTS / "ollama", folder / "ollama"
    home.mkdir(exist_ok=True)
    program, url = environment / "server/bin/ollama", f"http://127.0.0.1:{port}"
    variables = {
        "HOME": str(home),
        "OLLAMA_HOST": url,
        "OLLAMA_NO_CLOUD": "1",
        # The time that docs/results.md gives for mem0's prompt is without it.
        "OLLAMA_FLASH_ATTENTION": "0",
        "OLLAMA_KEEP_ALIVE": "-1",
        "OLLAMA_NUM_PARALLEL": "1",
        "OLLAMA_LOAD_TIMEOUT": "30m",
    }
    log = folder / "ollama.log"
    with servers.running([program, "serve"], log, lambda: servers.answers(url), env=variables):
        (home / SMOL).write_text(
            f'FROM {environment / SMOL}.gguf\nTEMPLATE """{CHAT}"""\n'
            f"PARAMETER num_ctx {CONTEXT}\nPARAMETER num_thread 1\nPARAMETER stop <|im_end|>\n"
        )
        if not any(home.glob(f".ollama/models/manifests/*/*/{SMOL}")):
            create = [program, "create", SMOL, "-f", home / SMOL]
            subprocess.run(create, env=variables, check=True, capture_output=True)
        yield f"{url}/v1"


def measure(engine, lines, work, selection):
    work.mkdir(exist_ok=True)
    (work / "memeval.toml").write_text("\n".join(lines))
    (work / "pytest.ini").write_text("[pytest]\n")
    (path := work / "report.json").unlink(missing_ok=True)
    python = sys.executable if engine == "rag_extracted" else ENVIRONMENTS / engine / "bin/python"
    options = [f"--memeval-sut={engine}", "--memeval-suite=lifecycle:smoke", "-m", "agentic"]
    with open(work / "pytest.log", "wb") as log:
        subprocess.run(
            [
                python,
                "-m",
                "pytest",
                "memeval",
                *options,
                "-k",
                selection,
                f"--memeval-report={path}",
            ],
            cwd=work,
            env={**os.environ, "PYTEST_ADDOPTS": "-v -p no:randomly"},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    if not path.exists():
        sys.exit(f"{engine} did not get through. See {log.name}.")


def table(folder):
    lines = [
        "| Engine | Chat model | Passed | Not passed | Model calls | Tokens |",
        "|---|---|--:|---|--:|--:|",
    ]
    for path in sorted(folder.glob("*/report.json")):
        report = load_report(path)
        [engine], bill = report.engines, report.engine_bill[0]
        others = [p for p in report.probes if p.outcome != "passed"]
        cells = [
            f"`{engine.engine}`, {engine.metadata['version']}",
            SMOL,
            f"{len(report.probes) - len(others)} of {len(report.probes)}",
            ", ".join(f"`{p.id.rpartition('::')[2]}` ({p.cause or p.outcome})" for p in others),
            f"{bill.calls:,}",
            f"{bill.tokens:,}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--engine", action="append", choices=ENGINES)
    parser.add_argument("-k", help="the cases to play")
    parser.add_argument("--folder", type=Path, default=ROOT / ".memeval/real-modes")
    parser.add_argument("--port", type=int, default=18_434, help="this port and the next are used")
    arguments = parser.parse_args()
    (folder := arguments.folder.resolve()).mkdir(parents=True, exist_ok=True)
    # A live run replays only what came from the same address.
    with ollama(folder, arguments.port) as chat, embedder(folder, arguments.port + 1) as vectors:
        for engine in arguments.engine or ENGINES:
            print(engine, flush=True)
            lines, cases = settings_of(engine, chat, vectors), arguments.k or CASES
            measure(engine, lines, folder / engine, cases)
    PAGE.write_text(filled(PAGE.read_text("utf-8"), {"real_modes": table(folder)}), "utf-8")


if __name__ == "__main__":
    main()
