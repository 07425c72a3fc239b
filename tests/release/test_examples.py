"""What the release's README, docs, examples and `memeval init` gave users runs unchanged."""

import os
import runpy
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.adapters.wire.support import listening, node_example
from tests.release.runs import RELEASE, on, outcomes, with_outcome

# Its pauses wait for engines that index in the background.
CONFORMANCE = ["--memeval-suite=conformance", "--memeval-set=suites.conformance.pause=0.001"]


def conforming(engine):
    return [*on(engine), *CONFORMANCE]


# The folder of examples, the arguments, and the probes that passed and failed under the release.
EXAMPLES = {
    "readme": ("readme", conforming("myengine"), 6, 1),
    "adapters": ("adapters", conforming("myengine"), 10, 0),
    "init": ("init", conforming("myengine"), 11, 0),
    "served": ("wire", conforming("stdio:memeval serve engine.py:Memory"), 7, 0),
    "leaky": ("conformance", ["memeval::conformance::reset", *conforming("leaky")[1:]], 1, 1),
    "scenarios": ("scenarios", [".", "--memeval-sut=reference", "-m", "not lifecycle"], 4, 0),
    "shrunk": ("debugging", ["employer.memeval.yaml", "--memeval-sut=bm25"], 0, 1),
    "moving": ("python-tests", ["test_moving.py", "--memeval-sut=bm25"], 0, 1),
    "privacy": ("python-tests", ["test_privacy.py", "--memeval-sut=reference"], 2, 0),
    "own data": ("benchmarks", [*on("bm25", "custom"), "--memeval-data=desk.jsonl"], 1, 0),
    "suite hook": ("running", on("bm25", "support_desk", "locomo:smoke"), 10, 2),
}


def counts(report):
    found = Counter(probe["outcome"] for probe in report["probes"] if probe["arm"] == "sut")
    assert not found["errored"]
    return found


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_what_it_gave(empty, name, monkeypatch):
    folder, arguments, passed, failed = EXAMPLES[name]
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    empty.copy(f"examples/{folder}")
    found = counts(empty.run(*arguments)[1])
    # Checks may be added to a suite. None may fail what passed.
    assert found["passed"] >= passed
    assert found["failed"] == failed


def test_the_readmes_adapter_gets_the_failure_that_it_shows(empty):
    empty.copy("examples/readme")
    result, report = empty.run("--memeval-sut=myengine", "-m", "correction")
    assert result.ret == 1
    assert counts(report)["passed"]
    causes = {probe["id"]: probe["cause"] for probe in report["probes"]}
    assert causes["lifecycle::new-employer.agentic::new-ranks-first"] == "stale_value"


def test_the_node_engine_conforms_on_both_transports(empty):
    node, _ = node_example()
    empty.copy("examples/node")
    result, on_stdio = empty.run(*conforming(f"stdio:{node} engine.js"))
    with listening([node, "engine.js", "--http", "0"]) as (url, _):
        _, over_http = empty.run(*conforming(url))
    assert result.ret == 0
    assert len(with_outcome(outcomes(on_stdio), "passed")) >= 17
    assert outcomes(over_http) == outcomes(on_stdio)


def test_the_scripts_print_their_figures(empty, capsys):
    runpy.run_path(RELEASE / "examples/running/evaluating.py")
    printed = dict(line.split()[:2] for line in capsys.readouterr().out.splitlines())
    assert {name: float(text) for name, text in printed.items()} == {"bm25": 8 / 11, "none": 0}
    empty.run(*on("bm25", "locomo:smoke"))
    shutil.move("now.json", "report.json")
    capsys.readouterr()
    runpy.run_path(RELEASE / "examples/report/reading.py")
    assert capsys.readouterr().out.split()[:4] == ["bm25", "turn.recall@10", str(19 / 22), "11"]
