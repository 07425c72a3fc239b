"""Set-up that all of this project's tests share."""

import gc
import os
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest
from hypothesis import settings

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent


def _require(path, remedy):
    if not path.exists():
        # In CI a missing input must not turn a test into a silent skip.
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{path} is missing: {remedy}")
    return path


@pytest.fixture(scope="session")
def real_file():
    """Finds a benchmark file (`data/...`) or reference vector (`reference/...`)."""
    folder = Path(os.environ.get("MEMEVAL_TEST_DATA", ROOT / "test-data")).resolve()
    return lambda name: _require(folder / name, "set MEMEVAL_TEST_DATA (docs/contributing.md)")


@pytest.fixture(scope="session")
def engine_environment():
    """Finds the virtual environment in which a real engine is installed."""
    folder = Path(os.environ.get("MEMEVAL_TEST_ENVS", ROOT / ".envs")).resolve()
    return lambda name: _require(folder / name, f"run `tests/environments/install {name}`")


@pytest.fixture
def pytester(pytester):
    """A process or a worker starts in half the time without these. `-p NAME` brings one back."""
    unused = ("-pno:hypothesispytest", "-pno:pytest_cov")
    pytester.runpytest_inprocess = partial(pytester.runpytest_inprocess, *unused)
    pytester.runpytest_subprocess = partial(pytester.runpytest_subprocess, *unused, "-pno:anyio")
    return pytester


@cache
def _import_everything():
    ours = walk_packages(import_module("pytest_memeval").__path__, "pytest_memeval.")
    for name in [*(module.name for module in ours), "bm25s", "filelock", "httpcore", "numpy"]:
        # An optional package may be missing.
        with suppress(ImportError):
            if not name.endswith("__main__"):
                import_module(name)


@pytest.fixture(autouse=True)
def _imported_beforehand(request):
    """pytester forgets what a run in this process imports. Twice is slow, and splits classes."""
    if "pytester" in request.fixturenames:
        _import_everything()


@pytest.fixture(autouse=True)
def _small_heap(_imported_beforehand):
    """The collector, which each pytest run in this process calls, need not walk what lasts."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MEMEVAL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def _not_a_worker(monkeypatch):
    """The code under test must not take this project's own xdist run for the user's."""
    monkeypatch.delenv("PYTEST_XDIST_WORKER_COUNT", raising=False)
