"""The real ShisaD, and the real memrank's own engines."""

import subprocess

import pytest

from pytest_memeval import Refused
from pytest_memeval.adapters.opening import open_engine
from tests.adapters.wire.support import (
    BEN,
    HERE,
    conformance,
    day,
    event,
    fact,
    listening,
    query,
    run_pytest,
    stdio,
    with_outcome,
)

pytestmark = pytest.mark.engine
ENGINES = HERE / "memrank_engines.py"
SMOKE = "--memeval-suite=lifecycle:smoke"


@pytest.fixture(scope="module")
def program(engine_environment):
    return engine_environment("shisad") / "bin/shisad"


@pytest.fixture(scope="module")
def running(program):
    with open_engine("shisad", {"program": str(program)}) as adapter:
        yield adapter


@pytest.fixture
def shisad(running):
    running.reset()
    return running


def cited(evidence):
    return [source for item in evidence for source in item.source_ids]


def test_shisad_conforms(shisad):
    results = conformance(shisad)
    assert not with_outcome(results, "failed", "errored")
    assert len(with_outcome(results, "passed")) == 16
    assert (shisad.metadata()["name"], shisad.metadata()["version"]) == ("shisad", "0.8.3")


def test_shisad_follows_a_chain_of_corrections_now_and_as_of(shisad):
    shisad.write(fact("Acme"))
    shisad.write(fact("Globex", id="f2", supersedes="f1", time=day(5)))
    shisad.write(fact("Initech", id="f3", supersedes="f2", time=day(10)))
    (now,) = shisad.query(query("employer"))
    assert ("Initech" in now.text, now.source_ids, now.supersedes) == (True, ("f3",), ("f2",))
    (then,) = shisad.query(query("employer", as_of=day(7)))
    assert (then.source_ids, then.current) == (("f2",), None)


def test_shisad_keeps_owners_apart_across_a_restart(shisad):
    shisad.ingest([event("My dog is Quillby.")])
    shisad.ingest([event("My dog is Tollamy.", id="e2", scope=BEN)])
    shisad.restart()
    assert cited(shisad.query(query("dog", scope=BEN))) == ["e2"]
    assert cited(shisad.query(query("dog"))) == ["e1"]


def test_shisads_refusal_is_no_error(shisad):
    habit = "I always do yoga on Mondays."
    with pytest.raises(Refused, match="instruction_like_content_blocked"):
        shisad.write(fact(habit, text=habit))


@pytest.mark.parametrize("tier", ["smoke", pytest.param("mini", marks=pytest.mark.heavy)])
def test_shisad_runs_the_scenarios(pytester, program, tier):
    suite = f"--memeval-suite=lifecycle:{tier}"
    pytester.makefile(".toml", memeval=f"[engines.shisad]\nprogram = '{program}'")
    result, outcomes = run_pytest(pytester, "--memeval-sut=shisad", suite, "-n2")
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    assert set(outcomes.values()) - {"undecided"} == {"passed", "failed", "unsupported"}
    # A plain command is the same engine.
    sut = f"--memeval-sut={stdio(program, 'memory', 'sut')}"
    _, corrections = run_pytest(pytester, sut, suite, "-m", "correction and scripted")
    assert "passed" in corrections.values()
    assert corrections.items() <= outcomes.items()


@pytest.fixture(scope="module")
def python(engine_environment):
    return engine_environment("memrank") / "bin/python"


def assert_conforms(outcomes):
    assert set(outcomes.values()) == {"passed", "unsupported"}
    assert outcomes["conformance::round_trip::ids_come_back"] == "passed"


@pytest.mark.parametrize("engine", ["tfidf", "word-overlap", f"{ENGINES}:OldStyle"])
def test_a_memrank_engine_named_in_the_settings(pytester, python, engine):
    pytester.makefile(".toml", memeval=f"[engines.memrank]\nengine = '{engine}'")
    arguments = "--memeval-sut=memrank", "--memeval-suite=conformance"
    assert_conforms(run_pytest(pytester, *arguments, python=python)[1])


def test_memranks_bm25_scores_the_same_by_every_route(pytester, python):
    pytester.makeconftest(
        """
        import memrank, pytest

        @pytest.fixture
        def theirs():
            return memrank.system("bm25")
        """
    )
    _, from_fixture = run_pytest(pytester, "--memeval-sut=theirs", SMOKE, python=python)
    assert set(from_fixture.values()) == {"passed", "failed", "unsupported"}
    (pytester.path / "conftest.py").unlink()

    command = stdio(python, "-m", "pytest_memeval", "serve", "memrank.systems:BM25")
    assert run_pytest(pytester, f"--memeval-sut={command}", SMOKE)[1] == from_fixture
    with listening([python, "-P", ENGINES]) as (url, _):
        assert run_pytest(pytester, f"--memeval-sut={url}", SMOKE)[1] == from_fixture


def test_memrank_and_we_both_accept_the_translator(python):
    check = """
import sys
from memrank.adapters.conformance import contract_checks
from memrank.adapters.native import Native
checks = contract_checks(Native(sys.argv[1]))
assert len(checks) == 5 and all(check.ok for check in checks), checks
"""
    with listening([python, "-P", ENGINES]) as (url, _):
        subprocess.run([python, "-c", check, url], check=True)
        assert not with_outcome(conformance(url), "failed", "errored")
