"""`evaluate()`, held against the same run through pytest."""

import json
import runpy
import subprocess
import sys
import threading

import pytest

from pytest_memeval import InputError, evaluate
from tests.plugin.repo import PROJECT


@pytest.fixture
def notebook(repo):
    return runpy.run_path(str(repo.path / "notebook.py"))["Notebook"]()


@pytest.mark.parametrize("suite", ["lifecycle:smoke", "locomo:smoke"])
def test_it_gives_the_report_that_pytest_writes(repo, notebook, suite):
    repo.run(
        "memeval", "--memeval-sut=myengine", f"--memeval-suite={suite}", "--memeval-against=bm25"
    )
    written = repo.report()
    report = evaluate(notebook, suite, name="myengine", against="bm25", report="out.json")
    stored = json.loads((repo.path / "out.json").read_text())
    assert len(report.probes) == len(written["probes"]) > 0
    # Only pytest has node ids.
    written["probes"] = [probe | {"node_id": None} for probe in written["probes"]]
    for part in ("metrics", "probes", "suites", "engines", "warnings", "status_reasons", "verdict"):
        assert stored[part] == written[part], part


def test_it_writes_nothing_and_imports_no_pytest(tmp_path):
    code = (
        "import sys, pytest_memeval\n"
        "assert pytest_memeval.evaluate('reference', 'lifecycle:smoke').verdict.passed\n"
        "assert not {'pytest', 'openai', 'httpx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())


def test_it_works_off_the_main_thread():
    reports = []
    thread = threading.Thread(target=lambda: reports.append(evaluate("none", "locomo:smoke")))
    thread.start()
    thread.join()
    assert reports[0].probes


def test_it_runs_a_scenario_file(notebook):
    report = evaluate(notebook, PROJECT / "tiny.yaml")
    assert sorted(probe.outcome for probe in report.probes) == [
        "failed",
        *["passed"] * 4,
        "unsupported",
    ]


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["bm52"], {}, "bm25"),
        ([object()], {}, "reset"),
        (["none", "locomoo"], {}, "locomo"),
        (["none", "lost.memeval.yaml"], {}, "lost.memeval.yaml"),
        (["none"], {"topk": 3}, "top_k"),
    ],
)
def test_bad_input(arguments, settings, words):
    with pytest.raises(InputError, match=words):
        evaluate(*arguments, **settings)
