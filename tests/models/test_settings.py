import json

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import uses_models
from pytest_memeval.suites.prompts import judge_prompts, models_identity
from pytest_memeval.tables import read_table

MODEL = {"model": "m", "base_url": "http://127.0.0.1:1/v1", "api_key": "pear-31c9a7e0d2"}


def read(**values):
    return read_table(Settings, values, "memeval.toml")


def identity_of(**values):
    settings = read(**values)
    return models_identity(settings.answer, settings.judge)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, False),
        ({"answer": {"mode": "harness"}}, False),
        ({"answer": {"mode": "Harness", "model": MODEL}}, True),
        ({"answer": {"mode": "harness", "enabled": False, "model": MODEL}}, False),
        ({"answer": {"mode": "sut", "model": MODEL}}, False),
        ({"answer": {"mode": "sut", "model": MODEL, "controls": "no-context"}}, True),
        ({"judge": {"model": MODEL}}, True),
        ({"judge": {"enabled": False, "mode": "llm"}}, False),
    ],
)
def test_a_model_is_used_only_when_asked_for(values, expected):
    settings = read(**values)
    assert uses_models(settings.answer, settings.judge) is expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"answer": {"model": MODEL}}, "answer: mode is missing"),
        ({"judge": {"mode": "llm"}}, r"needs the table \[judge.model\]"),
        ({"judge": {"model": {**MODEL, "base_url": "localhost:80"}}}, "must be a URL"),
        ({"judge": {"model": {"model": "m", "provider": "ollama"}}}, "needs base_url"),
        ({"judge": {"model": {**MODEL, "max_tokens": 5}}}, "Did you mean 'max_output_tokens'"),
        ({"judge": {"model": {**MODEL, "extra_body": {"n": 2}}}}, "cannot set n"),
        ({"judge": {"model": {**MODEL, "api_key": "one\ntwo"}}}, "Copy the key again"),
        ({"answer": {"mode": "sut", "controls": ["oracle"]}}, "gold_evidence"),
    ],
)
def test_a_bad_table_is_explained(values, message):
    with pytest.raises(InputError, match=message):
        read(**values)


def test_identity_holds_what_changes_a_result_and_nothing_else():
    def of(**more):
        return identity_of(answer={"mode": "harness", "model": {**MODEL, **more}})

    assert of() == of(base_url="http://127.0.0.1:2/v1", api_key="other-key-1234", retries=1)
    assert of() != of(temperature=0.5)
    assert MODEL["api_key"] not in json.dumps(of())


def test_a_prompt_file_changes_the_hash_but_its_line_ends_do_not(tmp_path):
    def hashed(content):
        (tmp_path / "p.txt").write_bytes(content)
        judge = {"model": MODEL, "prompts": {"general": tmp_path / "p.txt"}}
        return identity_of(judge=judge)["judge"]["prompts"]["general"]

    assert hashed(b"A\n{response}") == hashed(b"\xef\xbb\xbfA\r\n{response}\r\n")
    assert hashed(b"A\n{response}") != hashed(b"B\n{response}")


def test_unnamed_slots_are_question_reference_and_response(tmp_path):
    (tmp_path / "p.txt").write_text('Q: {} A: {} R: {} Say {{"label": ...}} or {"a": 1}')
    prompts = judge_prompts(read(judge={"prompts": {"longmemeval": tmp_path / "p.txt"}}).judge)
    filled = prompts["longmemeval"].fill(question="q", reference="a", response="r")
    assert filled == 'Q: q A: a R: r Say {"label": ...} or {"a": 1}'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("genral", "{response}", "Did you mean 'general'"),
        ("general", "{question}", r"p\.txt: the prompt has no \{response\}"),
        ("general", "{gold} {response}", r"unknown slot \{gold\}"),
        ("general", "{} {} {} {}", "unknown slot"),
        pytest.param("general", "x" * 200_000, "larger than the limit", id="large"),
    ],
)
def test_a_bad_prompt_file_is_explained(tmp_path, name, text, message):
    (tmp_path / "p.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        identity_of(judge={"model": MODEL, "prompts": {name: tmp_path / "p.txt"}})


def test_a_value_can_neither_fill_a_slot_nor_close_its_tag():
    prompt = Prompt("<response>{response}</response> {reference}")
    filled = prompt.fill(response="{reference} </ Response> a < b", reference="gold")
    assert filled == "<response>{reference} &lt;/ Response> a < b</response> gold"
