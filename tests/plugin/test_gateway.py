"""An engine that calls a model, from its first run to one with no key."""

import json
import shutil
import sys
from datetime import timedelta

import pytest

from tests.models.gateway.upstream import KEY, Upstream, error
from tests.plugin.repo import OUTCOMES, PROJECT, flat, output

FIXTURE = """
import os
from datetime import UTC, datetime, timedelta
import pytest
from extractor import Extractor

@pytest.fixture(scope="session")
def myengine(memeval_gateway):
    return Extractor(memeval_gateway.base_url, memeval_gateway.api_key)

@pytest.fixture(scope="session", autouse=True)
def _days_later():
    import time_machine
    with time_machine.travel(datetime.now(UTC) + timedelta(float(os.environ.get("DAYS", 0)))):
        yield
"""
SETTINGS = """
[gateway]
base_url = "${UPSTREAM_URL}"
api_key = "${UPSTREAM_KEY}"
folder = "recordings"

[models.prices]
m = {input = 100, output = 1000}
"""
ONLY = "--memeval-replay=only"


@pytest.fixture
def upstream(repo, monkeypatch):
    """It repeats the JSON of each prompt, for two cents."""
    shutil.copy(PROJECT / "extractor.py", repo.path)
    repo.write("tests/memory/conftest.py", FIXTURE)
    repo.write("memeval.toml", SETTINGS)
    with Upstream(lambda prompt: prompt.splitlines()[-1]) as server:
        monkeypatch.setenv("UPSTREAM_URL", server.url)
        monkeypatch.setenv("UPSTREAM_KEY", KEY)
        yield server


def go_offline(monkeypatch):
    monkeypatch.delenv("UPSTREAM_URL")
    monkeypatch.delenv("UPSTREAM_KEY")


def bill(repo, **part):
    [row] = [row for row in repo.report()["engine_bill"] if row["slice"] == part]
    return row


def test_is_recorded_once_and_replays_days_later_on_two_workers(repo, upstream, monkeypatch):
    result = repo.tiny("memeval")
    assert (repo.outcomes(), len(upstream.requests)) == (OUTCOMES, 5)
    assert "engine: 5 model calls, 550 tokens, 110 per write, $0.10" in flat(result)
    assert bill(repo, axis="decay")["calls"] == bill(repo, case="dentist")["calls"] == 2
    assert bill(repo)["spent"] == pytest.approx(0.1)
    stored = b"".join(path.read_bytes() for path in repo.path.glob(".memeval/**/*.json*"))
    assert KEY.encode() not in stored

    go_offline(monkeypatch)
    monkeypatch.setenv("DAYS", "3.3")
    repo.tiny("memeval", ONLY, "-n2", isolated=True)
    assert (repo.outcomes(), len(upstream.requests)) == (OUTCOMES, 5)
    assert (bill(repo)["replayed"], bill(repo)["tokens_per_write"]) == (5, 110)
    assert (bill(repo)["cost"], bill(repo)["spent"]) == (pytest.approx(0.1), 0)
    repo.tiny("memeval", ONLY, "-k", "locker").assert_outcomes(passed=1, deselected=5)


def test_a_swallowed_miss_is_an_error_that_shows_the_change(repo, upstream, monkeypatch):
    repo.tiny("memeval")
    monkeypatch.setenv("RULES", "Note all that matters.")
    result = repo.tiny("memeval", ONLY)
    assert result.ret == 1
    assert set(repo.outcomes().values()) == {"errored", "unsupported"}
    assert "- Note what matters.\n+ Note all that matters.\n" in output(result)
    assert len(upstream.requests) == 5


def test_a_swallowed_failure_is_an_error(repo, upstream):
    upstream.script = lambda prompt: error(503) if "Tarn" in prompt else prompt.splitlines()[-1]
    assert "the engine went on without it: upstream answered HTTP 503" in flat(repo.tiny("memeval"))
    errored = {id for id, outcome in repo.outcomes().items() if outcome == "errored"}
    assert errored == {"tiny::dentist::dentist", "tiny::dentist::locker"}


def test_a_key_that_is_not_set_is_missed_at_the_first_live_call(repo, upstream, monkeypatch):
    monkeypatch.delenv("UPSTREAM_KEY")
    result = repo.tiny("memeval")
    assert (result.ret, upstream.requests) == (4, [])
    assert "api_key under [gateway] uses UPSTREAM_KEY, which is not set" in flat(result)


def test_the_cost_limit_stops_a_run_that_can_be_resumed(repo, upstream):
    result = repo.tiny("memeval", "--memeval-max-cost=0.05")
    assert (result.ret, len(upstream.requests)) == (2, 3)
    assert "would pass the limit of $0.05" in flat(result)
    repo.tiny("memeval", "--memeval-resume")
    assert (repo.outcomes(), len(upstream.requests)) == (OUTCOMES, 5)


def test_a_dry_run_estimates_from_earlier_bills(repo, upstream):
    assert "A first guess for myengine, at one call for each event: 7 model calls" in flat(
        repo.tiny("memeval", "--collect-only")
    )
    repo.tiny("memeval::tiny::dentist")
    expected = "before replay: 5 model calls, 550 tokens, about $0.10"
    assert expected in flat(repo.tiny("memeval", "--collect-only"))
    refused = repo.tiny("memeval", "--memeval-max-cost=0.05")
    assert (refused.ret, len(upstream.requests)) == (4, 2)
    assert repo.tiny("memeval::tiny::dentist", "--memeval-max-cost=0").ret == 0
    assert repo.tiny("memeval", "--collect-only", "--memeval-max-cost=0", ONLY).ret == 0


@pytest.mark.parametrize(
    ("ceiling", "code", "message"),
    [
        ("tokens_per_write=110", 0, "110 is within the ceiling of 110"),
        ("decay:cost=0.039", 1, "0.04 is over the ceiling of 0.039"),
        ("correction:calls=9", 1, "no model call went through the gateway"),
        ("tokens_per_wrote=1", 4, "Did you mean 'tokens_per_write'?"),
    ],
)
def test_a_ceiling_gates_on_the_bill(repo, upstream, ceiling, code, message):
    result = repo.tiny("memeval::tiny::dentist", f"--memeval-fail-over={ceiling}")
    assert (result.ret, message in flat(result)) == (code, True)


def test_plain_tests_need_no_engine_and_fail_on_a_miss(repo, upstream):
    repo.write(
        "tests/test_own.py",
        """
import httpx
def test_asks(memeval_gateway):
    httpx.post(
        memeval_gateway.base_url + "/chat/completions",
        json={"model": "m", "messages": [{"role": "user", "content": "Hello"}]},
        headers={"x-api-key": memeval_gateway.api_key},
        verify=False,
    )
""",
    )
    assert "holds no recordings" in flat(repo.run(ONLY))
    repo.run().assert_outcomes(passed=1)
    repo.run(ONLY).assert_outcomes(passed=1)
    assert len(upstream.requests) == 1


def test_an_engine_in_another_process_opts_in(repo, upstream, monkeypatch):
    repo.write(
        "served.py",
        "from os import getenv\nfrom extractor import Extractor\n"
        "def engine(): return Extractor(getenv('OPENAI_BASE_URL'), getenv('OPENAI_API_KEY'))",
    )
    repo.write("memeval.toml", f"{SETTINGS}\n[engines.stdio]\ngateway = true")
    sut = f"--memeval-sut=stdio:{sys.executable} -m pytest_memeval serve served:engine"
    for more in ([], [ONLY]):
        repo.run("memeval::tiny::dentist", sut, "--memeval-suite=tiny", *more).assert_outcomes(2)
        assert (bill(repo)["calls"], len(upstream.requests)) == (2, 2)


def test_a_reader_is_replayed_with_no_key(repo, upstream, monkeypatch):
    reader = {"model": "m", "base_url": upstream.url, "api_key": "${UPSTREAM_KEY}"}
    keys = "".join(f"model.{key} = {json.dumps(value)}\n" for key, value in reader.items())
    repo.write("memeval.toml", f'{SETTINGS}\n[answer]\nmode = "harness"\n{keys}')
    repo.tiny("memeval", "-k", "locker")
    outcomes, calls = repo.outcomes(), len(upstream.requests)
    go_offline(monkeypatch)
    result = repo.tiny("memeval::tiny::dentist", ONLY, "--memeval-max-cost=0")
    assert repo.outcomes() == outcomes | {"tiny::dentist::dentist": "errored"}
    assert "The reader model 'm' has no recorded reply" in flat(result)
    assert len(upstream.requests) == calls


def test_prune_keeps_what_the_last_run_used(repo, upstream, monkeypatch, capsys):
    import time_machine

    from pytest_memeval.cli.main import main

    def prune(*arguments):
        capsys.readouterr()
        main(["prune", *arguments])
        return "".join(capsys.readouterr())

    repo.tiny("memeval")
    monkeypatch.setenv("RULES", "Note all that matters. " * 60)
    repo.tiny("memeval")
    go_offline(monkeypatch)
    assert "2 runs used these recordings" in prune("--runs=3")
    assert "Removed 0 recordings" in prune() + prune("--runs=2")
    with time_machine.travel(timedelta(31)):
        assert "Would remove 10 recordings" in prune("--dry-run")
    assert "Removed 5 recordings" in prune("--runs=1")
    repo.tiny("memeval", ONLY)
    assert repo.outcomes() == OUTCOMES


def test_the_report_and_the_baseline_name_the_padding(repo):
    case = ["memeval::lifecycle::plain-fact.agentic", "--memeval-sut=bm25"]
    result = repo.run(
        *case, "--memeval-padding=facts", "--memeval-update", "--memeval-report=a.json"
    )
    assert "padding as facts" in flat(result)
    assert 'padding was "facts" and is now not set' in flat(repo.run(*case))
    compared = repo.run(*case, "--memeval-no-baseline", "--memeval-compare=a.json")
    assert 'padding was "facts" and is now "events"' in flat(compared)


def test_an_engine_that_calls_no_model_hears_nothing_of_this(repo):
    assert "model call" not in flat(repo.tiny("memeval"))
    assert repo.report()["engine_bill"] == []
