"""The runs whose files are stored: what `record` gave the release, and the tests give again."""

import json
import os
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.models.server import ModelServer

RELEASE = Path(__file__).parent / "0.1"
OTHER_PLUGINS = ["-p", "no:randomly", "-p", "no:asyncio", "-p", "no:hypothesispytest"]
BENCHMARKS = ["locomo", "longmemeval", "beam", "rhelm", "custom"]
# The address is part of a cached reply's key, so it must not hold a port that changes.
MODELS_URL = "http://models.invalid/v1"


def on(engine, *suites):
    return ["memeval", f"--memeval-sut={engine}", *(f"--memeval-suite={name}" for name in suites)]


def setting(**tables):
    return [
        f"--memeval-set={table}.{key}={value}"
        for table, values in tables.items()
        for key, value in values.items()
    ]


SMOKE = [f"{name}:smoke" for name in BENCHMARKS]
WITH_MODELS = setting(
    answer={"mode": "harness", "model.model": "reader", "model.base_url": MODELS_URL},
    judge={"model.model": "judge", "model.base_url": MODELS_URL},
)
OWN = ["employer.memeval.yaml", "erasing.memeval.yaml", "pets.memeval.yaml"]
OWN += ["everything.memeval.yaml", "test_moving.py", "test_privacy.py"]

BASELINES = {
    "lifecycle": on("flawless", "lifecycle:mini"),
    "benchmarks": on("notebook", *SMOKE, "streammembench:smoke"),
    "answers": [*on("notebook", "longmemeval:smoke"), *setting(answer={"mode": "harness"})],
    "own": [*OWN, "--memeval-sut=flawless", "--memeval-runs=2"],
}
# Each with its report and its folder.
FINISHED = {
    "lifecycle": on("flawless", "lifecycle:smoke"),
    "benchmarks": on("notebook", *SMOKE),
    "stream": on("notebook", "streammembench:smoke"),
}
# Each with the query at which Ctrl-C came.
INTERRUPTED = {
    "lifecycle": (on("notebook", "lifecycle:smoke"), 6),
    "benchmarks": (on("notebook", *SMOKE), 22),
    "stream": (on("notebook", "streammembench:smoke"), 15),
}
CACHED = {
    "benchmarks": [*on("notebook", *SMOKE), "--memeval-sample=1", *WITH_MODELS],
    "stream": [
        "memeval::streammembench::en-S1_MIRA::day1-seg0-1",
        *on("notebook", "streammembench:smoke")[1:],
        *WITH_MODELS,
    ],
    "embeddings": [
        *("erasing.memeval.yaml", "pets.memeval.yaml", "--memeval-sut=rag_raw"),
        *setting(engines={"rag_raw.embedder.model": "e", "rag_raw.embedder.base_url": MODELS_URL}),
    ],
}


def scripted(request):
    """A reader that always says the same, and a judge that agrees in the form that is asked for."""
    if request.path.endswith("/embeddings") or request.model == "reader":
        return "It is in Oxmere."
    verdict = {"label": "CORRECT", "score": 1, "accuracy_score": 1, "overall_score": 8}
    return json.dumps(verdict | {"type": "affirm", "feedback": "Good.", "preserved": True})


@contextmanager
def models():
    """A scripted server that gets, as the proxy, all that is sent to MODELS_URL."""
    with ModelServer(scripted) as server:
        proxy = {"http_proxy": server.url.removesuffix("/v1"), "no_proxy": ""}
        with patch.dict(os.environ, proxy | {name.upper(): to for name, to in proxy.items()}):
            yield server


def outcomes(report):
    """By the names that a baseline gives the probes."""
    return {
        probe["id"] + (f" (run {probe['run']})" if probe["run"] > 1 else ""): probe["outcome"]
        for probe in report["probes"]
    }


def with_outcome(by_name, outcome):
    return {name for name in by_name if by_name[name] == outcome}


def gates(report, kind):
    return [gate for gate in report["gates"] if gate["kind"] == kind]
