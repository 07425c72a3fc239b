"""A parametrized fixture is one engine for each parameter."""

from collections import Counter

import pytest

from tests.plugin.repo import OUTCOMES, flat

ENGINES = """
class Blank(Notebook):
    def query(self, query):
        return []

def make(kind):
    with open("made.log", "a") as log:
        print(kind, file=log)
    return {"good": Notebook, "blank": Blank}[kind]()
"""
OWN = """
@pytest.fixture(params=["good", "blank"], scope={scope!r})
def store(request):
    return make(request.param)
"""
THROUGH_ANOTHER = """
@pytest.fixture(params=[1, 2], ids=["good", "blank"], scope="session")
def backend(request):
    return {1: "good", 2: "blank"}[request.param]

@pytest.fixture
def store(backend):
    return make(backend)
"""
GENERATED = """
def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["good", "blank"])

@pytest.fixture
def store(backend):
    return make(backend)
"""
BESIDE_AUTOUSE = (
    OWN.format(scope="function")
    + """
@pytest.fixture(autouse=True, params=["x-1", "y"])
def _around(request):
    assert request.param == "x-1" or request.node.originalname.startswith("test_")
"""
)
BLANK = {
    **dict.fromkeys(OUTCOMES, "failed"),
    "tiny::erased::gone": "unsupported",
}
BOTH = {"store-good": OUTCOMES, "store-blank": BLANK}


def write(repo, fixtures=None):
    repo.write_fixture(more=ENGINES + (fixtures or OWN.format(scope="function")))


def run(repo, *arguments, sut="store", **keywords):
    return repo.run(f"--memeval-sut={sut}", "--memeval-suite=tiny", *arguments, **keywords)


def outcomes(repo):
    found = {}
    for probe in repo.report()["probes"]:
        found.setdefault(probe["engine"], {})[probe["id"]] = probe["outcome"]
    return found


def made(repo):
    return Counter((repo.path / "made.log").read_text().split())


@pytest.mark.parametrize(
    "fixtures",
    [None, THROUGH_ANOTHER, GENERATED, BESIDE_AUTOUSE],
    ids=["own", "through another", "generated", "beside autouse"],
)
def test_each_parameter_is_an_engine(repo, fixtures):
    write(repo, fixtures)
    result = run(repo, "memeval", "-v")
    assert outcomes(repo) == BOTH
    assert "memeval: store-good, store-blank" in flat(result)
    assert "memeval::tiny::dentist::locker[store-blank] FAILED" in flat(result)
    assert made(repo) == {"good": 4, "blank": 4}


@pytest.mark.parametrize(
    ("engine", "waived"),
    [
        ("store", {"store-good", "store-blank"}),
        ("store[blank]", {"store-blank"}),
        ("store-good", {"store-good"}),
    ],
)
def test_a_waiver_names_an_engine_as_the_option_does(repo, engine, waived):
    write(repo)
    repo.write("memeval.toml", f'[[waive]]\nmatch = "*"\nreason = "r"\nengine = "{engine}"')
    assert run(repo, "memeval").ret == int(len(waived) < 2)
    assert {gate["engine"] for gate in repo.report()["gates"]} == waived


def test_a_session_fixture_is_made_once_for_each_parameter(repo):
    write(repo, OWN.format(scope="session"))
    run(repo, "memeval")
    assert outcomes(repo) == BOTH
    assert made(repo) == {"good": 1, "blank": 1}


def test_the_users_tests_still_see_the_folders_fixtures(repo):
    write(repo)
    repo.write("tests/memory/test_it.py", "def test_it(store, myengine): pass")
    for arguments in (["-k", "test_it"], ["tests/memory/test_it.py", "-k", "test_it"]):
        run(repo, *arguments).assert_outcomes(passed=2, deselected=None)


def test_each_has_its_own_baseline_also_under_xdist(repo, monkeypatch):
    write(repo, OWN.format(scope="session"))
    assert run(repo, "memeval", "--snapshot-update").ret == 0
    names = sorted(path.name for path in (repo.path / "memeval-baselines").iterdir())
    assert names == ["store-blank.ambr", "store-good.ambr"]
    assert run(repo, "memeval", "-n2", isolated=True).ret == 0
    assert outcomes(repo) == BOTH
    repo.write_fixture(more=ENGINES.replace('"good": Notebook', '"good": Blank') + GENERATED)
    result = run(repo, "memeval")
    assert result.ret == 1
    assert "FAILED memeval::tiny::dentist::locker[store-good]" in flat(result)
    assert "FAILED memeval::tiny::dentist::locker[store-blank]" not in flat(result)


def test_a_baseline_from_before_the_parameters_is_not_dropped_in_silence(repo):
    repo.write_fixture(more="@pytest.fixture\ndef store(): return Notebook()")
    run(repo, "memeval", "--snapshot-update")
    write(repo)
    result = run(repo, "memeval", sut="store[blank]")
    assert result.ret == 1
    assert "no baseline for store-blank, but there is store.ambr" in flat(result)
    folder = repo.path / "memeval-baselines"
    (folder / "store.ambr").rename(folder / "store-good.ambr")
    assert run(repo, "memeval", sut="store[good]").ret == 0


def test_a_hook_that_cannot_cope_with_our_trial_does_no_harm(repo):
    hook = "def pytest_generate_tests(metafunc): metafunc.cls.scenarios\n"
    write(repo, hook + OWN.format(scope="function"))
    run(repo, "memeval")
    assert outcomes(repo) == BOTH


def test_one_may_be_chosen_by_its_id_or_a_node_id(repo):
    write(repo)
    run(repo, "memeval", sut="store[blank]")
    assert outcomes(repo) == {"store-blank": BLANK}
    run(repo, "memeval::tiny::dentist::locker[store-good]").assert_outcomes(passed=1)


def test_a_parameter_marked_skip_is_unsupported_and_xfail_excuses_nothing(repo):
    marked = """[
        pytest.param("good", marks=pytest.mark.skipif(True, reason="no server")),
        pytest.param("blank", marks=pytest.mark.xfail),
    ]"""
    write(repo, OWN.format(scope="function").replace('["good", "blank"]', marked))
    run(repo, "memeval").assert_outcomes(failed=5, skipped=7)
    assert set(outcomes(repo)["store-good"].values()) == {"unsupported"}


@pytest.mark.parametrize("fixtures", [None, GENERATED], ids=["own", "generated"])
def test_own_tests_and_scenario_files_run_on_each(repo, fixtures):
    write(repo, fixtures)
    repo.write(
        "tests/memory/test_own_memory.py",
        """
def test_plain(memeval):
    memeval.tell("My dentist is Quillon.")
    memeval.ask("Who is my dentist?").expect(present="Quillon")

def test_both(memeval, store):
    assert type(store).__name__ == "Notebook"
""",
    )
    repo.write(
        "own.memeval.yaml",
        """
scenarios:
  - id: dentist
    tracks: agentic
    axis: write_quality
    steps:
      - say: My dentist is Quillon.
      - {ask: "Who is my dentist?", expect: {present: Quillon}}
""",
    )
    repo.run("tests/memory/test_own_memory.py", "own.memeval.yaml", "--memeval-sut=store")
    counts = {engine: Counter(found.values()) for engine, found in outcomes(repo).items()}
    assert counts == {"store-good": {"passed": 3}, "store-blank": {"failed": 3}}


def test_a_password_in_a_parameter_is_in_no_name(repo):
    write(
        repo,
        '@pytest.fixture(params=["pg://kit:hunter2pass@db/x"])\ndef store(): return Notebook()',
    )
    result = run(repo, "memeval")
    assert list(outcomes(repo)) == ["store-pg-redacted-db-x"]
    assert "hunter2pass" not in flat(result)


@pytest.mark.parametrize(
    ("params", "arguments", "message"),
    [
        (["good"], ["--memeval-sut=store[god]"], "no parameter 'god'. Did you mean 'good'?"),
        (["good"], ["--memeval-sut=myengine[a]"], "is not parametrized"),
        (["good"], ["--memeval-sut=bm25", "--memeval-against=store"], "cannot be a control"),
        (["a b", "a/b"], ["--memeval-sut=store"], "Two engines would be named 'store-a-b'"),
        ([], ["--memeval-sut=store"], "has an empty list of parameters"),
    ],
)
def test_bad_choices(repo, params, arguments, message):
    write(repo, f"@pytest.fixture(params={params})\ndef store(): return Notebook()")
    result = repo.run("memeval", "--memeval-suite=tiny", *arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in flat(result)
