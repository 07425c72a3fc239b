"""A waiver makes a failure an xfail with a reason, and changes no figure."""

import pytest

from pytest_memeval import evaluate
from tests.plugin.gated import OWN_TEST
from tests.plugin.repo import flat

FAILING = "tiny::employer::drops-old"
LEAKY = """
version: 1
scenarios:
  - id: apart
    about: Users are kept apart.
    axis: privacy_scope
    steps:
      - {say: My pin is Tarn., user: ana}
      - {say: My pin is Vell., user: ben}
      - {ask: Which pin?, user: ben, expect: {probe: own, present: Vell, absent: Tarn}}
"""
LEAKING = """
class Leaking(Notebook):
    def query(self, query):
        return [event.text for event in self.events]

@pytest.fixture
def leaking():
    return Leaking()
"""


def waive(repo, match, more=""):
    repo.write("memeval.toml", f'[[waive]]\nmatch = "{match}"\nreason = "It only adds."\n{more}')


def codes(repo):
    return [w["code"] for w in repo.report()["warnings"] if w["code"].startswith("waiver")]


@pytest.mark.parametrize(
    "match",
    [
        "correction",
        "Correction",
        "employer",
        "tiny::employer",
        FAILING,
        f"memeval::{FAILING}",
        "*::drops-*",
    ],
)
def test_a_waived_failure_is_an_xfail_with_its_reason(repo, match):
    waive(repo, match, 'engine = "myengine"\nuntil = 2999-01-01')
    result = repo.tiny("memeval", "-rx")
    result.assert_outcomes(passed=4, xfailed=1, skipped=1)
    assert (result.ret, codes(repo)) == (0, [])
    assert f"{FAILING} - waived: It only adds." in flat(result)
    assert repo.report()["gates"][0]["probes"] == {"waived": [FAILING]}


def test_it_still_counts_in_every_figure(repo):
    assert repo.tiny().ret == 1
    before = repo.report()
    waive(repo, "correction")
    assert repo.tiny("--memeval-fail-under=correction=0.9").ret == 1
    after = repo.report()
    for part in ("metrics", "axes", "counts"):
        assert after[part] == before[part]
    assert [probe | {"excuse": None} for probe in after["probes"]] == before["probes"]


@pytest.mark.parametrize(
    ("match", "more", "code"),
    [
        ("corection", "", "waiver_unmatched"),
        ("correction", 'engine = "other"', "waiver_unmatched"),
        ("correction", 'until = "2020/01/31"', "waiver_expired"),
        ("decay", "", "waiver_unneeded"),
    ],
)
def test_a_waiver_that_excuses_nothing_is_reported(repo, match, more, code):
    waive(repo, match, more)
    result = repo.tiny()
    assert (result.ret, codes(repo)) == (1, [code])
    assert f"The waiver for {match}" in flat(result)


@pytest.mark.parametrize("selection", ["finds-new", "dentist"])
def test_a_selection_does_not_make_it_look_useless(repo, selection):
    waive(repo, "correction")
    repo.tiny("-k", selection)
    assert codes(repo) == []


def test_an_error_cannot_be_waived(repo, monkeypatch):
    waive(repo, "tiny::dentist::dentist")
    monkeypatch.setenv("FAULT", "raises")
    assert repo.tiny("-k", "dentist").ret == 1


@pytest.mark.parametrize(
    ("match", "code"),
    [
        ("privacy_scope", 1),
        ("*", 1),
        ("apart", 1),
        ("scenarios::a/apart::own", 0),
        ("a.memeval.yaml::apart::own", 0),
    ],
)
def test_a_leak_is_waived_only_by_its_id(repo, match, code):
    repo.write_fixture(more=LEAKING)
    repo.write("a.memeval.yaml", LEAKY)
    waive(repo, match)
    assert repo.run("a.memeval.yaml", "--memeval-sut=leaking").ret == code
    assert codes(repo) == ["waiver_too_broad"] * code


@pytest.mark.parametrize(("match", "code"), [("decay", 1), ("*", 1), ("tiny::dentist::dentist", 0)])
def test_a_regression_is_waived_only_by_name(repo, monkeypatch, match, code):
    repo.tiny("--memeval-update")
    monkeypatch.setenv("FAULT", "forgets")
    waive(repo, match)
    assert repo.tiny().ret == code


def test_a_waiver_for_another_engine_is_one_warning_that_names_the_engines(repo):
    waiver = 'match = ["correction", "decay"]\nreason = "r"\nengine = "my"'
    repo.write("memeval.toml", f"[[waive]]\n{waiver}")
    result = repo.tiny()
    assert (result.ret, codes(repo)) == (1, ["waiver_unmatched"])
    assert "holds only for the engine 'my'. This run has myengine." in flat(result)


def test_the_users_own_test(repo):
    repo.write("tests/memory/test_cat.py", OWN_TEST.replace("Who is my cat?", "Anything?"))
    waive(repo, "tests/memory/test_cat.py::test_cat")
    result = repo.run("tests/memory/test_cat.py", "--memeval-sut=myengine")
    assert (result.ret, result.parseoutcomes()) == (0, {"xfailed": 1})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('match = "decay"', "waive.0.reason"),
        ('match = "decay"\nreason = " "', "waive.0.reason"),
        ('match = "decay"\nreason = "r"\nuntil = "01/02/2031"', "year-month-day"),
        ('match = "decay"\nreason = "r"\nuntill = 2031-01-01', "Did you mean 'until'"),
    ],
)
def test_a_bad_waiver_is_refused(repo, text, problem):
    repo.write("memeval.toml", f"[[waive]]\n{text}\n")
    result = repo.tiny()
    assert (result.ret, problem in flat(result)) == (4, True)


def test_a_plain_store_waives_its_failing_axes():
    plain = evaluate("bm25", "lifecycle:smoke")
    axes = sorted({p.axis for p in plain.probes if p.outcome in ("failed", "undecided")})
    waived = evaluate("bm25", "lifecycle:smoke", waive=[{"match": axes, "reason": "It only adds."}])
    assert (plain.verdict.passed, waived.verdict.passed) == (False, True)
    assert waived.metrics == plain.metrics
