"""Settings that are too deep are refused before they are parsed."""

import tomllib

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.settings.load import assign, load_settings
from pytest_memeval.settings.toml import parse_toml

DOTS = ".".join("a" * 100)


@pytest.mark.parametrize("part", ["a", '"a"', "'a.b'", ' "#" ', '""', "\t1"])
@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}"])
def test_a_deep_key_never_reaches_the_parser(tmp_path, monkeypatch, part, line):
    monkeypatch.setattr(tomllib, "loads", None)
    text = "note = '''\n\"\n'''\n" + line.format(".".join([part] * 20_000))
    (tmp_path / "memeval.toml").write_text(text)
    with pytest.raises(InputError, match=r"memeval\.toml:4: nested more than 20 levels"):
        load_settings(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        f'a = "\\"{DOTS}"',
        f"a = '{DOTS}'",
        f'a = """\n""{DOTS}""""',
        f"# {DOTS}",
        f"a = {[0.5] * 99}",
    ],
)
def test_other_dots_are_no_levels(text):
    assert parse_toml(text, "") == tomllib.loads(text)


def test_depth_counts_in_an_unused_table_and_in_an_option(tmp_path):
    (tmp_path / "memeval.toml").write_text("[engines.mem0]\na = " + "[" * 30 + "]" * 30)
    with pytest.raises(InputError, match="nested more than"):
        load_settings(tmp_path)
    with pytest.raises(InputError, match="--memeval-set: nested more than"):
        assign({}, f"{DOTS}=1")
