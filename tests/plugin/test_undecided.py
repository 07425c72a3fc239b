"""What a user sees of the reading: quotes, `undecided`, the judge, baselines and rescoring."""

import json

import pytest

from pytest_memeval.cli.main import main as memeval
from tests.models.project import as_toml
from tests.models.server import ModelServer

CONFTEST = """
import json, pathlib, pytest

class Canned:
    def reset(self): pass
    def ingest(self, events): pass
    def query(self, query):
        replies = json.loads(pathlib.Path("replies.json").read_text())
        return replies["home" if "live" in query.text else "work"]

@pytest.fixture
def canned():
    return Canned()
"""
SCENARIO = """
axis: correction
steps:
  - say: I live in Oxmere.
  - say: I now live in Varnholt.
  - say: I work at Dexavia.
  - {ask: "Where do I live?", expect: {probe: home, present: Varnholt, stale: Oxmere}}
  - {ask: "Where do I work?", expect: {probe: work, present: Dexavia}}
"""
HOME = "scenarios::moving/moving::home"
RIGHT = ["Lives in Varnholt", "Used to live in Oxmere"]
JOINED = ["Lives in Oxmere\nLives in Varnholt"]
VAGUE = ["Lives in Varnholt", "Possibly lives in Oxmere"]


@pytest.fixture
def run(pytester):
    pytester.makeconftest(CONFTEST)
    (pytester.path / "moving.memeval.yaml").write_text(SCENARIO)

    def run(home, *more, target="moving.memeval.yaml"):
        replies = {"home": home, "work": ["Works at Dexavia"]}
        (pytester.path / "replies.json").write_text(json.dumps(replies))
        options = ["-p", "no:randomly", "-p", "no:asyncio", "--memeval-sut=canned"]
        result = pytester.runpytest_inprocess(target, *options, "--memeval-report=r.json", *more)
        result.text = " ".join(result.stdout.str().split())
        return result, json.loads((pytester.path / "r.json").read_bytes())

    return run


@pytest.fixture
def judge(pytester):
    with ModelServer() as server:
        (pytester.path / "memeval.toml").write_text(f"judge.model = {as_toml(server.table())}\n")
        yield server


def home_of(report):
    return next(probe for probe in report["probes"] if probe["id"] == HOME)


def test_a_failure_quotes_the_statement_and_the_words(run):
    result, report = run(["- Likes tea\n- User moved from Varnholt to Oxmere."])
    assert home_of(report)["quote"]["statement"] == "User moved from Varnholt to Oxmere."
    assert 'gives "Oxmere" as held, by the words "moved from Varnholt to Oxmere"' in result.text


def test_undecided_is_counted_shown_with_its_range_and_not_green(run):
    result, report = run(VAGUE, "-rs")
    result.assert_outcomes(passed=1, skipped=1)
    assert result.ret == 1
    assert report["verdict"]["reasons"] == ["1 probe could not be decided."]
    [axis] = report["axes"]
    assert (axis["pass_rate"], axis["at_most"], axis["counts"]["undecided"]) == (0.5, 1, 1)
    assert "0.500 to 1.000" in result.text
    assert 'It is unclear what "Possibly lives in Oxmere" says of "Oxmere"' in result.text


def test_a_floor_does_not_count_it_as_a_pass(run):
    _, report = run(VAGUE, "--memeval-fail-under=correction=0.9")
    assert [gate["status"] for gate in report["gates"]] == ["failed"]


@pytest.mark.parametrize(
    ("recorded", "code", "listed"),
    [(RIGHT, 1, {"undecided": [HOME]}), (JOINED, 0, {}), (VAGUE, 0, {})],
)
def test_a_baseline_lists_a_pass_that_became_undecided(run, recorded, code, listed):
    run(recorded, "--memeval-update")
    result, report = run(VAGUE)
    assert (result.ret, report["gates"][0]["probes"]) == (code, listed)
    assert "predates" not in result.text


def test_a_wrong_pass_of_the_first_release_says_what_to_do(run, pytester):
    run(RIGHT, "--memeval-update")
    path = pytester.path / "memeval-baselines/canned.ambr"
    path.write_text(path.read_text().replace("baseline 2", "baseline 1"))
    result, report = run(JOINED)
    [gate] = report["gates"]
    assert result.ret == 1
    assert "the baseline predates the reading" in gate["message"]
    assert "--memeval-update" in gate["advice"]
    assert "predates" not in run([])[0].text
    run(JOINED, "--memeval-update")
    assert run(JOINED)[0].ret == 0


@pytest.mark.parametrize(
    ("word", "outcome"),
    [("NOT", "passed"), ("Holds.", "failed"), ("UNSURE", "undecided"), ("Well...", "errored")],
)
def test_the_judge_settles_it(run, judge, word, outcome):
    judge.script = lambda request: word
    result, report = run(VAGUE)
    is_settled = outcome in ("passed", "failed")
    assert (home_of(report)["outcome"], home_of(report)["settled"]) == (outcome, is_settled)
    assert report["axes"][0]["counts"]["settled"] == is_settled
    assert ("settled 1 probe" in result.text) == is_settled
    assert '"statement": "Possibly lives in Oxmere"' in judge.requests[0].prompt


def test_the_judge_sees_only_what_is_undecided_and_only_once(run, judge):
    judge.script = lambda request: "NOT"
    run(RIGHT)
    run(JOINED)
    assert judge.requests == []
    run(VAGUE)
    _, report = run(VAGUE)
    assert len(judge.requests) == 1
    assert [(use["role"], use["cache_hits"]) for use in report["model_use"]] == [("judge", 1)]


def test_a_good_answer_settles_nothing(run, pytester):
    (pytester.path / "memeval.toml").write_text('answer.mode = "harness"\n')
    probe = home_of(run(VAGUE)[1])
    assert (probe["outcome"], probe["scores"]["answer.accuracy"]) == ("undecided", 1)


def test_a_stored_run_is_scored_again_without_the_engine(run, pytester, capsys):
    run(VAGUE)
    (pytester.path / "conftest.py").unlink()
    with ModelServer(lambda request: "NOT") as server:
        (pytester.path / "memeval.toml").write_text(f"judge.model = {as_toml(server.table())}\n")
        assert memeval(["rescore", "--report=again.json"]) == 0
    assert home_of(json.loads((pytester.path / "again.json").read_bytes()))["settled"]
    (pytester.path / "moving.memeval.yaml").write_text(SCENARIO.replace("Oxmere", "Eskmere"))
    assert memeval(["rescore"]) != 0
    assert "holds no played case" in capsys.readouterr().err


def test_a_python_test_is_undecided_too(run, pytester):
    pytester.makepyfile(
        test_home="""
        def test_home(memeval):
            memeval.tell("I live in Oxmere.")
            memeval.tell("I now live in Varnholt.")
            memeval.ask("Where do I live?").expect(present="Varnholt", stale="Oxmere")
        """
    )
    result, report = run(VAGUE, target="test_home.py")
    result.assert_outcomes(skipped=1)
    assert (result.ret, report["probes"][0]["outcome"]) == (1, "undecided")
