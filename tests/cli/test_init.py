import os

import pytest

from pytest_memeval.cli.main import main
from pytest_memeval.settings.load import load_settings
from tests.adapters.wire.support import PLUGINS_OFF


@pytest.mark.slow
def test_what_it_writes_passes_the_command_that_it_prints(pytester, capsys):
    assert main(["init", "--name", "brain"]) == 0
    printed = next(line for line in capsys.readouterr().out.splitlines() if "conformance" in line)
    result = pytester.runpytest_subprocess(*printed.split()[1:], *PLUGINS_OFF)
    assert result.ret == 0
    result.assert_outcomes(passed=11, skipped=15)


def test_it_overwrites_nothing(pytester, capsys):
    conftest = pytester.mkdir("mine") / "conftest.py"
    conftest.write_text("# mine")
    (pytester.path / "memeval.toml").symlink_to("not-yet.toml")
    assert main(["init", "--folder", "mine"]) == 0
    assert conftest.read_text() == "# mine"
    assert sorted(os.listdir()) == ["memeval.toml", "mine"]
    assert capsys.readouterr().out.count("Kept") == 2


def test_settings_in_pyproject_are_not_doubled(pytester):
    pytester.makepyprojecttoml("[tool.memeval]\nseed = 3")
    assert main(["init"]) == 0
    assert load_settings(pytester.path).seed == 3


@pytest.mark.parametrize("name", ["my-engine", "class", "mem0", "words", "memeval", "pytest_x"])
def test_a_name_that_cannot_work(pytester, capsys, name):
    assert main(["init", "--name", name]) == 4
    assert f"--name {name}: " in capsys.readouterr().err
    assert not os.listdir()


def test_a_file_in_place_of_the_folder(pytester, capsys):
    (pytester.path / "tests").touch()
    assert main(["init"]) == 4
    assert "conftest.py: cannot be written" in capsys.readouterr().err
