"""The benchmark of docs/contributing.md: one folder and one line, and the core does the rest."""

import json
import re
import sys
import threading
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_memeval.cli.main import main
from pytest_memeval.suites.catalog import BUILTIN_SUITES
from tests.paths import ROOT
from tests.plugin.repo import OTHER_PLUGINS, flat
from tests.project.test_docs import examples

ENGINE = """
import os
import pytest

@pytest.fixture
def mine(request):
    return request.getfixturevalue("memeval_" + os.environ["ENGINE"])
"""


@pytest.fixture
def mirror(pytester, monkeypatch):
    """Adds the benchmark, and serves its sample as the published file."""
    files = dict(examples(ROOT / "docs/contributing.md"))
    published = files["diary/sample.json"].replace("ida", "odo").encode()
    (pytester.mkdir("site") / "diary.json").write_bytes(published)
    pytester.mkdir("diary")
    for name, text in files.items():
        (pytester.path / name).write_text(text.replace("ITS-SHA256", sha256(published).hexdigest()))
    pytester.syspathinsert()
    monkeypatch.setitem(BUILTIN_SUITES, "diary", "diary")
    monkeypatch.setenv("no_proxy", "*")
    handler = partial(SimpleHTTPRequestHandler, directory=pytester.path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
    sys.modules.pop("diary", None)


def test_it_is_listed_fetched_played_scored_gated_and_drawn(pytester, mirror, monkeypatch, capsys):
    assert main(["list", "diary:smoke"]) == 0
    assert re.search(r"diary:smoke +1 +2 +2 ", capsys.readouterr().out)
    assert main(["fetch", "diary", "--mirror", mirror]) == 0

    def run(engine, *more):
        monkeypatch.setenv("ENGINE", engine)
        ours = ["--memeval-sut=mine", "--memeval-suite=diary", "--memeval-report=r.json"]
        return pytester.runpytest_inprocess(*OTHER_PLUGINS, *ours, "-m", "diary", *more)

    pytester.makeconftest(ENGINE)
    floor = "--memeval-fail-under=turn.recall@1=0.9"
    assert run("bm25", floor, "--snapshot-update", "--memeval-set=answer.mode=harness").ret == 0
    report = json.loads((pytester.path / "r.json").read_text())
    assert [probe["id"] for probe in report["probes"]] == ["diary::odo::q0", "diary::odo::q1"]
    assert {probe["scores"]["answer.accuracy"] for probe in report["probes"]} == {1}
    assert report["suites"][0]["details"]["published"] == "diary"

    broken = run("none", floor, "--memeval-set=answer.mode=harness")
    assert broken.ret == 1
    assert "is under the floor of 0.9" in flat(broken)
    gates = json.loads((pytester.path / "r.json").read_text())["gates"]
    assert {(g["kind"], g["status"]) for g in gates} == {
        ("floor", "failed"),
        ("baseline", "failed"),
    }

    assert main(["report", "r.json", "--output", "page.html"]) == 0
    page = (pytester.path / "page.html").read_text()
    assert "diary" in page
    assert "turn.recall@1" in page


def test_at_most_three_modules_outside_the_suites_name_a_benchmark():
    source = ROOT / "src/pytest_memeval"
    # The rest are everyday words.
    names = BUILTIN_SUITES.keys() - {"lifecycle", "conformance", "custom", "explore"}
    naming = [
        path.relative_to(source).as_posix()
        for path in source.rglob("*.py")
        if not path.is_relative_to(source / "suites")
        and names.intersection(re.findall(r"[a-z]+", path.read_text().lower()))
    ]
    assert len(naming) <= 3, naming
