"""Where the adapter comes from."""

import pytest

from tests.plugin.repo import FIXTURE, OUTCOMES, PLAYED_ONCE, SUITE_HOOK, TINY, flat

SCOPES = ["function", "class", "module", "package", "session"]


@pytest.mark.parametrize("scope", SCOPES)
def test_a_fixture_of_any_scope_beside_autouse_fixtures_of_every_scope(repo, scope):
    autouse = "".join(
        f"@pytest.fixture(scope={s!r}, autouse=True)\ndef _{s}(request): yield request.node\n"
        for s in SCOPES
    )
    repo.write_fixture(f"scope={scope!r}", autouse)
    repo.tiny("memeval").assert_outcomes(passed=4, failed=1, skipped=1)
    assert repo.plays() == PLAYED_ONCE


def test_autouse_fixtures_may_use_pytests_own_and_parameters(repo):
    repo.write_fixture(
        more="""
@pytest.fixture(autouse=True, params=["a", "b"])
def _around(request, tmp_path, monkeypatch, capsys, caplog):
    monkeypatch.chdir(tmp_path)
    assert request.param == "a" and request.module and request.function
"""
    )
    repo.tiny("memeval")
    assert repo.outcomes() == OUTCOMES


@pytest.mark.parametrize("home", ["conftest.py", "plugin.py", "elsewhere/deep/conftest.py"])
def test_the_fixture_may_be_anywhere(repo, home):
    (repo.path / "tests/memory/conftest.py").unlink()
    repo.write(home, FIXTURE.format(arguments="") + (SUITE_HOOK if home == "conftest.py" else ""))
    repo.tiny("memeval", *(["-p", "plugin"] if home == "plugin.py" else []))
    assert repo.outcomes() == OUTCOMES


def test_unrelated_conftests_are_not_imported(repo):
    repo.write("other/conftest.py", "open('imported', 'w')")
    repo.tiny("memeval")
    repo.run("memeval", "--memeval-sut=none", "--memeval-suite=tiny")
    assert not (repo.path / "imported").exists()


def test_an_async_adapter(repo):
    repo.write_fixture(
        more="""
import asyncio

class Async(Notebook):
    async def reset(self):
        self.loop = getattr(self, "loop", asyncio.get_running_loop())
        super().reset()

    async def query(self, query):
        assert asyncio.get_running_loop() is self.loop
        await asyncio.sleep(0)
        return super().query(query)

@pytest.fixture(scope="session", name="async_engine")
def _engine():
    return Async()
"""
    )
    repo.run("memeval", "--memeval-sut=async_engine", "--memeval-suite=tiny")
    assert repo.outcomes() == OUTCOMES


def test_a_fixture_may_wrap_a_built_in_engine(repo):
    repo.write_fixture(more="@pytest.fixture\ndef wrapped(memeval_bm25): return memeval_bm25")
    repo.run("memeval", "--memeval-sut=wrapped", "--memeval-suite=tiny")
    assert repo.outcomes() == OUTCOMES


def test_the_fixture_is_torn_down(repo):
    repo.write_fixture(
        more="@pytest.fixture\ndef closing(myengine):\n    yield myengine\n    print('CLOSED')"
    )
    result = repo.run(
        "memeval::tiny::dentist", "--memeval-sut=closing", "--memeval-suite=tiny", "-s"
    )
    assert flat(result).count("CLOSED") == 1


def test_a_fixture_that_skips_makes_its_probes_unsupported(repo):
    repo.write_fixture(more="@pytest.fixture\ndef absent(): pytest.skip('no server')")
    result = repo.run("memeval", "--memeval-sut=absent", "--memeval-suite=tiny", "-rs")
    result.assert_outcomes(skipped=6)
    assert "no server" in flat(result)


def test_an_autouse_fixture_that_fails_makes_errors_not_misses(repo):
    repo.write_fixture(more="@pytest.fixture(autouse=True)\ndef _db(): raise OSError('no db')")
    result = repo.tiny("memeval")
    result.assert_outcomes(errors=6)
    assert flat(result).count("ERROR at setup") == 1
    assert set(repo.outcomes().values()) == {"errored"}


@pytest.mark.parametrize(
    "definition",
    [
        "@pytest_asyncio.fixture(autouse=True)\nasync def _around(): yield",
        "@pytest.fixture(autouse=True)\nasync def _around(anyio_backend): yield",
    ],
)
def test_an_async_autouse_fixture_that_its_plugin_runs(repo, definition):
    repo.write_fixture(more=f"import pytest_asyncio\n{definition}")
    scope = "asyncio_default_fixture_loop_scope=function"
    repo.pytester.runpytest_inprocess("-p", "no:randomly", "-o", scope, "memeval", *TINY)
    assert repo.outcomes() == OUTCOMES


def test_an_async_autouse_fixture_that_nothing_runs_gets_one_message(repo):
    repo.write_fixture(more="@pytest.fixture(autouse=True)\nasync def _around(): yield")
    result = repo.tiny("memeval")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert flat(result).count("add `anyio_backend` to its arguments") == 1
