"""From a built wheel and from a git URL, in an environment that has nothing else."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.paths import ROOT
from tests.plugin.repo import Repo

pytestmark = pytest.mark.slow

UV = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def call(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("src", "suites"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-verify", "-m", "All"]):
        call("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, checkout)
    return next(folder.glob("*.whl"))


@pytest.fixture
def install(tmp_path):
    # Made before pytester moves HOME, where the installer's settings and cache are.
    environment = dict(os.environ)

    def install(*requirements):
        python = tmp_path / "environment/bin/python"
        for command in (
            ["venv", "--python", sys.executable, python.parents[1]],
            ["pip", "install", "--python", python, *requirements],
        ):
            subprocess.run([UV, *command], check=True, env=environment, cwd=tmp_path)
        return python

    return install


def test_the_wheel_holds_the_suites_and_no_data_set(wheel):
    with zipfile.ZipFile(wheel) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    assert "pytest_memeval/_suites/lifecycle/correction.yaml" in sizes
    assert "pytest_memeval/py.typed" in sizes
    assert max(sizes.values()) < 200_000


@pytest.mark.parametrize("source", ["wheel", "git", "lowest versions"])
def test_the_main_job(source, checkout, wheel, install, pytester, monkeypatch):
    for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    requirements = {
        "wheel": [wheel],
        "git": [f"git+{checkout.as_uri()}"],
        "lowest versions": ["--resolution=lowest-direct", "-r", checkout / "pyproject.toml", wheel],
    }
    python = install(*requirements[source], "pytest-randomly>=3.15")
    repo = Repo(pytester)

    def run(*arguments):
        (repo.path / "plays.log").unlink(missing_ok=True)
        result = pytester.run(python, "-m", "pytest", "--memeval-sut=myengine", *arguments)
        assert result.ret == 1
        return repo.outcomes(), repo.plays().total()

    outcomes, plays = run("-m", "correction", "-p", "no:randomly")
    assert set(outcomes.values()) == {"passed", "failed", "unsupported"}
    assert "editable_install" not in repo.report()["status_reasons"]
    played = {probe.split("::")[1] for probe, how in outcomes.items() if how != "unsupported"}
    assert plays == len(played)
    assert run("-m", "correction", "--randomly-seed=1") == (outcomes, plays)
    assert run("-m", "correction", "--randomly-seed=2", "-n2") == (outcomes, plays)
    failed = {probe: how for probe, how in outcomes.items() if how == "failed"}
    assert run("--lf")[0] == failed
    assert run(f"memeval::{min(failed)}") == ({min(failed): "failed"}, 1)
    assert "lifecycle:mini" in call(python.parent / "memeval", "list")
