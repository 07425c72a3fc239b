"""The estimate and the cost limit, through pytest."""

import re

import pytest

from pytest_memeval.models.bill import Bill
from pytest_memeval.models.client import Meter, Models
from pytest_memeval.settings.models import ModelSettings, ModelsSettings
from pytest_memeval.text import count_tokens
from tests.models.project import CONTROLS, competent
from tests.models.server import Reply
from tests.paths import FORMATS


@pytest.fixture
def dear(project, server):
    """Each call costs a dollar, a hundred thousand times what its estimate says."""
    server.script = lambda request: Reply(competent(request), usage=(100, 1_000_000))
    price = {"input": 0, "output": 1}
    project.settings["models"] = {"prices": {"reader": price, "judge": price}, "concurrency": 2}
    project.data(cases=4, questions=2)
    return project


def billed(report):
    return sum(cost for (cost,) in report.use("cost").values())


def test_the_estimate_has_the_calls_and_about_the_tokens_that_are_sent(project, server):
    project.settings["answer"]["controls"] = CONTROLS
    project.settings["models"] = {"cache": False}
    output = project.pytest("--memeval-runs=2").stdout.str()
    rows = re.findall(r"^  \w+ +(?:reader|judge) +\w+ +(\d+) +([\d,]+) ", output, re.MULTILINE)
    assert sum(int(calls) for calls, _ in rows) == len(server.requests) == 96
    sent = sum(count_tokens(request.prompt) for request in server.requests)
    assert sum(int(size.replace(",", "")) for _, size in rows) == pytest.approx(sent, rel=0.15)


@pytest.mark.parametrize("workers", [(), pytest.param(("-n", "2"), marks=pytest.mark.slow)])
def test_a_run_that_would_pass_the_default_limit_is_refused(project, server, workers):
    project.settings["models"] = {"prices": {"reader": {"input": 100_000}}}
    result = project.pytest(*workers, apart=bool(workers))
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(
        ["*would pass its cost limit.", "Estimate*(limit $50.00)", "Raise the limit with*"]
    )
    assert not server.requests
    assert not (project.path / "out.json").exists()


def test_a_baselines_own_models_are_estimated_too(project, server):
    del project.settings["answer"], project.settings["judge"]
    tables = {"extractor": server.table("facts"), "embedder": server.table("vectors")}
    project.settings["engines"] = {"rag_extracted": tables}
    project.settings["models"] = {"prices": {"facts": {"input": 100_000}}}
    result = project.pytest(sut="rag_extracted")
    result.stderr.fnmatch_lines(["*would pass its cost limit.", "*sut*extractor*facts* 6 *"])
    assert not server.requests


def test_only_the_selected_probes_are_estimated(project):
    project.settings["models"] = {"prices": {"reader": {"input": 100_000}}}
    result = project.pytest("-k", "0x1")
    result.assert_outcomes(passed=1, deselected=5)
    result.stdout.fnmatch_lines(["Estimate, before the cache: 2 model calls*"])


def test_a_listed_model_is_priced(project):
    project.settings["answer"]["model"]["model"] = "gpt-4o-2024-08-06"
    project.pytest().assert_outcomes(passed=6)
    assert project.report().use("cost")["sut", "reader"] == (pytest.approx(6 * 0.00035),)


@pytest.mark.parametrize("workers", [(), pytest.param(("-n", "2"), marks=pytest.mark.slow)])
def test_an_overshoot_stops_the_run_and_resuming_pays_for_nothing_twice(dear, server, workers):
    def run(*more):
        return dear.pytest(*workers, *more, apart=bool(workers))

    stopped = run("--memeval-max-cost=6")
    assert stopped.ret != 0
    stopped.stdout.fnmatch_lines(["Stopped: Model calls have cost $*--memeval-resume*"])
    # A call that was in flight at the limit is still paid for.
    paid = len(server.requests)
    assert paid in (6, 7)
    assert billed(dear.report()) == paid
    assert not dear.report()["verdict"]["passed"]

    refused = run("--memeval-max-cost=6", "--memeval-resume")
    refused.stderr.fnmatch_lines([f"This run has already spent ${paid}.00."])

    run("--memeval-max-cost=20", "--memeval-resume").assert_outcomes(passed=8)
    assert len(server.requests) == billed(dear.report()) == 16
    assert dear.report().metric("answer.accuracy") == (1, 8)


@pytest.mark.slow
def test_workers_share_the_concurrency_limit_and_the_cache(project, server):
    project.data(cases=4, questions=6)
    project.settings["models"] = {"concurrency": 3}
    server.delay = 0.1
    project.pytest("-n", "2", "--memeval-runs=2", apart=True).assert_outcomes(passed=48)
    assert (len(server.requests), server.most_at_once) == (96, 3)
    parallel = project.report()
    project.pytest("--memeval-runs=2").assert_outcomes(passed=48)
    assert len(server.requests) == 96
    assert project.report()["probes"] == parallel["probes"]


def test_a_stored_bill_is_read_past_a_line_that_was_cut_short():
    bill = Bill(FORMATS / "run")
    assert bill.spent() == 0.75
    assert [(row["role"], row["calls"], row["cost"]) for row in bill.meter().rows()] == [
        ("judge", 1, None),
        ("reader", 2, 0.75),
    ]


def test_a_stored_reply_is_still_found(project, server, monkeypatch):

    monkeypatch.setenv("MEMEVAL_CACHE_DIR", str(FORMATS / "cache"))
    # The address is part of the key. Nothing is sent to it, or the test fails here.
    monkeypatch.setattr("pytest_memeval.models.endpoint.Endpoint.post", None)
    model = ModelSettings(model="scripted", base_url="http://localhost:8080/v1")
    reader = Models(ModelsSettings(), project.path, 0).open(model, role="reader", meter=Meter())
    assert reader.chat("Where does Imke live?") == "Oxmere"
