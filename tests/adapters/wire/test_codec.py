"""Properties of the codec: what goes in comes out, and anything else is Malformed."""

from contextlib import closing, suppress
from dataclasses import fields
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.adapters.wire.b2_evidence import read_evidence
from pytest_memeval.adapters.wire.codec import Malformed, decode, dump_message, encode, load_message
from pytest_memeval.adapters.wire.protocol import ARGUMENTS, failure_of, load_reply, offer_of
from pytest_memeval.adapters.wire.remote import read_result
from pytest_memeval.adapters.wire.service import Service, dump_reply
from tests.adapters.wire.adapters import Notebook
from tests.adapters.wire.support import query

# Lone surrogates too, but no pair of them, which JSON reads as one character.
texts = st.text(max_size=12) | st.sampled_from(["\ud83d", "\u2028\r\n\x00", "\udc00x"])
zones = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
times = st.datetimes(timezones=zones)
ids = st.lists(texts, max_size=3).map(tuple)
scopes = st.builds(Scope, user=texts, workspace=texts)
told = {"id": texts, "text": texts, "time": times, "scope": scopes}
records = st.one_of(
    st.builds(Event, **told, speaker=st.none() | texts, role=..., source=...),
    st.builds(Fact, **told, key=texts, value=texts, kind=..., expires=st.none() | times),
    st.builds(Query, text=texts, scope=scopes, now=times, as_of=st.none() | times, budget=...),
    st.builds(Request, scope=scopes, now=times, source_ids=st.none() | ids),
    st.builds(
        Evidence,
        texts,
        source_ids=ids,
        score=st.none() | st.floats(allow_nan=False, allow_infinity=False),
        current=...,
        conflicts_with=ids,
    ),
)

NAMES = [field.name for kind in (Event, Fact, Query, Evidence, Scope) for field in fields(kind)]
NAMES += ["version", "methods", "code", "message", "content", "rank", "scores", "metadata"]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.just("2025-01-01"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4)
    ),
    max_leaves=8,
)


@given(records)
def test_a_value_survives_the_wire_as_one_line_of_ascii(record):
    line = dump_message({"it": encode(record)})
    assert line.isascii()
    assert len(line.decode().splitlines()) == 1
    assert decode(type(record), load_message(line)["it"], "it") == record


@given(records, st.data())
def test_one_wrong_field_is_named_or_read_as_its_type(record, data):
    sent = encode(record)
    name = data.draw(st.sampled_from(sorted(sent)))
    sent[name] = data.draw(values)
    try:
        received = decode(type(record), sent, "it")
    except Malformed as problem:
        assert f"`it.{name}" in str(problem)
    else:
        assert {**encode(received), name: None} == {**sent, name: None}


@given(st.binary(max_size=40) | st.text('{}[]":,ok true\\u0', max_size=30).map(str.encode))
def test_any_bytes_are_a_reply_or_a_short_printable_error(line):
    try:
        assert isinstance(load_reply(line)["ok"], bool)
    except Malformed as problem:
        assert str(problem).isprintable() or not line.isascii()
        assert len(str(problem)) < 200


@given(values)
def test_any_json_in_a_reply_is_read_or_malformed(value):
    assert isinstance(failure_of({"ok": False, "error": value}).message, str)
    with suppress(Malformed):
        assert all(isinstance(i, str | Evidence) for i in read_result("query", {"result": [value]}))
    with suppress(Malformed):
        assert isinstance(read_evidence({"evidence": [value]}, {}, query(""))[0].text, str)
    with suppress(Malformed):
        assert value is None or offer_of({"memeval": value}).version == 1


@given(st.sampled_from(sorted(ARGUMENTS)), values, values)
def test_the_server_has_a_reply_to_any_request(method, argument, number):
    message = {"op": f"memeval.{method}", "id": number, ARGUMENTS[method][0]: argument}
    adapter = Notebook()
    adapter.reset()
    with closing(Service(adapter)) as service:
        reply = load_reply(dump_reply(service.reply(message)))
    assert reply["ok"] or reply["error"]["code"] in ("malformed_input", "unsupported_capability")


@pytest.mark.parametrize(
    "spelling",
    [
        "2025-01-31T09:00:00Z",
        "2025-01-31t09:00:00z",
        "2025-01-31 09:00:00",
        "2025-01-31T09:00:00.000000000Z",
        "2025-01-31T10:00:00+0100",
        "20250131T090000Z",
    ],
)
def test_times_as_other_languages_spell_them(spelling):
    assert decode(datetime, spelling, "time") == datetime(2025, 1, 31, 9, tzinfo=UTC)


def test_a_scope_without_a_project_is_sent_as_it_always_was():
    assert encode(Scope(user="ada")) == {"user": "ada", "workspace": "default"}
    north = Scope(user="ada", project="north")
    assert decode(Scope, encode(north), "scope") == north
    assert (Scope(user="ada").key, north.key) == ("ada__default", "ada__default__north")
