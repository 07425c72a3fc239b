"""An engine whose fixture is async runs on that fixture's event loop."""

import pytest

from tests.plugin.repo import OUTCOMES, flat

# Like a connection pool, it works only on the loop that it was opened on.
ENGINE = """
import asyncio
import pytest_asyncio
from contextlib import asynccontextmanager

class Remote(Notebook):
    def __init__(self, requests):
        super().__init__()
        self.requests = requests

    async def query(self, query):
        reply = asyncio.get_running_loop().create_future()
        self.requests.put_nowait(reply)
        assert await asyncio.wait_for(reply, 5) is asyncio.get_running_loop()
        return super().query(query)

@asynccontextmanager
async def connected():
    async def serve():
        while True:
            (await requests.get()).set_result(asyncio.get_running_loop())

    requests = asyncio.Queue()
    task = asyncio.create_task(serve())
    yield requests
    task.cancel()
    with open("closed.log", "a") as log:
        print("closed", file=log)
"""
BODY = "async def remote({}):\n    async with connected() as c:\n        yield Remote(c)\n"
PLAIN = BODY.format("")
SESSION_BACKEND = "@pytest.fixture(scope='session')\ndef anyio_backend(): return 'asyncio'\n"
FIXTURES = {
    "pytest-asyncio": f"@pytest_asyncio.fixture\n{PLAIN}",
    "pytest-asyncio, session": (
        f"@pytest_asyncio.fixture(scope='session', loop_scope='session')\n{PLAIN}"
    ),
    "anyio": f"@pytest.fixture\n{PLAIN}",
    "anyio, session": f"{SESSION_BACKEND}@pytest.fixture(scope='session')\n{PLAIN}",
    "anyio, by name": f"@pytest.fixture\n{BODY.format('anyio_backend')}",
    "anyio, own backend": (
        "@pytest.fixture(scope='session', params=['trio', ('asyncio', {'debug': True})])\n"
        "def anyio_backend(request): return request.param\n"
        f"@pytest.fixture(scope='session')\n{PLAIN}"
    ),
    "a plain fixture on an async one": """
@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def client():
    async with connected() as c:
        yield c

@pytest_asyncio.fixture(autouse=True)
async def _on_another_loop(): yield

@pytest.fixture
def remote(client): return Remote(client)
""",
}
TINY = ["--memeval-sut=remote", "--memeval-suite=tiny"]


def run(repo, fixture, *arguments, isolated=False):
    repo.write_fixture(more=ENGINE + fixture)
    start = repo.pytester.runpytest_subprocess if isolated else repo.pytester.runpytest_inprocess
    return start(
        "-p", "no:randomly", "-o", "asyncio_default_fixture_loop_scope=function", *arguments
    )


@pytest.mark.parametrize("fixture", FIXTURES.values(), ids=FIXTURES)
def test_runs_on_the_fixtures_loop_and_is_torn_down(repo, fixture):
    result = run(repo, fixture, "memeval", *TINY)
    result.assert_outcomes(passed=4, failed=1, skipped=1)
    assert repo.outcomes() == OUTCOMES
    closed = (repo.path / "closed.log").read_text().split()
    assert len(closed) == (1 if "session" in fixture else 4)


@pytest.mark.parametrize("option", ["--asyncio-mode=auto", "-pno:asyncio"])
def test_a_plain_decorator_with_either_plugin(repo, option):
    other = ["-pno:anyio"] if "auto" in option else []
    run(repo, FIXTURES["anyio"], "memeval", *TINY, option, *other)
    assert repo.outcomes() == OUTCOMES


def test_parametrized_and_async_under_xdist(repo):
    fixture = f"@pytest.fixture(scope='module', params=['a', 'b'])\n{BODY.format('anyio_backend')}"
    run(repo, fixture, "memeval", *TINY, "-n2", "-panyio", isolated=True).assert_outcomes(
        passed=8, failed=2, skipped=2
    )
    assert {probe["engine"] for probe in repo.report()["probes"]} == {"remote-a", "remote-b"}


def test_the_users_async_tests_share_a_session_fixture_with_the_probes(repo):
    repo.write(
        "tests/memory/test_it.py",
        "import pytest\n@pytest.mark.asyncio(loop_scope='session')\n"
        "async def test_it(remote): pass",
    )
    result = run(repo, FIXTURES["pytest-asyncio, session"], *TINY)
    result.assert_outcomes(passed=7, failed=1, skipped=1)
    assert (repo.path / "closed.log").read_text() == "closed\n"


@pytest.mark.parametrize("plugin", ["pytest-asyncio", "anyio"])
def test_a_call_that_hangs_costs_one_case(repo, plugin):
    hanging = """
async def query(self, query, usual=Remote.query):
    await asyncio.sleep(60 if "dentist" in query.text else 0)
    return await usual(self, query)
Remote.query = query
"""
    fixture = FIXTURES[f"{plugin}, session"] + hanging
    result = run(repo, fixture, "memeval", *TINY, "--memeval-timeout=0.5")
    assert "query() took longer than 0.5 s" in flat(result)
    errored = dict.fromkeys(["tiny::dentist::dentist", "tiny::dentist::locker"], "errored")
    assert repo.outcomes() == OUTCOMES | errored


@pytest.mark.parametrize("plugin", ["pytest-asyncio", "anyio"])
def test_the_memeval_fixture_works_in_a_plain_test(repo, plugin):
    body = """(memeval):
    memeval.tell("My dentist is Quillon.")
    memeval.ask("Who is my dentist?").expect(present="Quillon")
"""
    mark = "asyncio" if plugin == "pytest-asyncio" else "anyio"
    repo.write(
        "tests/memory/test_it.py",
        f"import pytest\ndef test_plain{body}\n@pytest.mark.{mark}\nasync def test_async{body}",
    )
    arguments = ["tests/memory/test_it.py", "--memeval-sut=remote", "-k", "not trio"]
    result = run(repo, FIXTURES[plugin], *arguments)
    assert (result.parseoutcomes()["passed"], result.parseoutcomes()["failed"]) == (1, 1)
    assert "Make the test a plain `def`" in flat(result)


def test_trio_alone_is_refused(repo):
    fixture = """
@pytest.fixture
def anyio_backend(): return "trio"

@pytest.fixture
async def remote(): return Notebook()
"""
    result = run(repo, fixture, "memeval", *TINY)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert 'Let the fixture `anyio_backend` offer "asyncio"' in flat(result)


def test_a_session_fixture_that_outlasts_anyios_backend_gets_the_remedy(repo):
    result = run(repo, f"@pytest.fixture(scope='session')\n{PLAIN}", "memeval", *TINY)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert flat(result).count("Add a session fixture `anyio_backend`") == 1


def test_with_no_plugin_to_run_it(repo):
    result = run(repo, FIXTURES["anyio"], "memeval", *TINY, "-pno:anyio")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "The probes need the async fixture 'remote'" in flat(result)
