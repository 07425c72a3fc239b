import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval.redact import redact, redact_data
from pytest_memeval.run.engines import name_engines
from pytest_memeval.text import count_tokens, cut_to_tokens, one_line


@given(st.text(), st.integers(0, 20))
def test_a_cut_is_a_start_that_fits(text, tokens):
    cut = cut_to_tokens(text, tokens)
    assert text.startswith(cut) and count_tokens(cut) <= tokens


@given(st.text(), st.integers(4, 40))
def test_one_line_fits_and_cannot_steer_a_terminal(text, width):
    line = one_line(text, width)
    assert len(line) <= width and len(line.splitlines()) <= 1
    assert not set(line) & {"\x1b", "\x9b", "\r", "\u202e"}


@pytest.mark.parametrize(
    "text",
    [
        "postgres://me:s3cr3tvalue@db/x",
        "Authorization: Bearer s3cr3tvalue",
        "sk-s3cr3tvalue",
        "http://h/?api_key=s3cr3tvalue&x=1",
        "serve --api-key s3cr3tvalue",
    ],
)
def test_what_is_shaped_like_a_secret_is_masked(text):
    assert "s3cr3t" not in redact(text)


def test_counts_of_tokens_are_not_taken_for_secrets():
    assert redact_data({"max_tokens": 5, "token": "t"}) == {"max_tokens": 5, "token": "[redacted]"}


def test_engine_names_hold_no_path_port_or_secret():
    suts = ["stdio:/opt/env/bin/node engine.mjs --key abc", "http://u:pw@box:81/", "http://box:82"]
    engines = name_engines([*suts, "bm25"], ["bm25", "none"])
    assert [(engine.name, engine.arm) for engine in engines] == [
        ("stdio-node-engine", "sut"),
        ("http-box", "sut"),
        ("http-box-2", "sut"),
        ("bm25", "sut"),
        ("none", "none"),
    ]
