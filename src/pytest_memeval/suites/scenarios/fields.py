"""The kinds of value in a scenario file. Each arrives as the text that was typed."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainValidator, WithJsonSchema

from pytest_memeval.errors import suggest
from pytest_memeval.text import one_line
from pytest_memeval.times import Duration, parse_duration, parse_time

# To an editor, 007 is a number and `no` is false. To us both are text.
_SCALAR = {"type": ["string", "number", "boolean"]}


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError("expected text. Put quotes around text that holds ': ' or starts with [")
    if not isinstance(value, str) or not value.strip():
        raise ValueError("is empty. Give it some text, in quotes if it starts with '#'")
    return value


def _name(value: object) -> str:
    name = _text(value).strip()
    if not re.fullmatch(r"[\w.-]{1,100}", name):
        raise ValueError(
            f"{one_line(name, 40)!r} cannot be part of a test's id. "
            "Use up to 100 letters, digits, '_', '.' and '-'"
        )
    return name


def _time_or_duration(value: object) -> datetime | Duration:
    try:
        return parse_duration(_text(value))
    except ValueError as error:
        if not re.search(r"\d{4}|\d[-/]\d", _text(value)):
            raise error from None
    return parse_time(_text(value))


def as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def keyword(choices: Iterable[str]) -> BeforeValidator:
    """One of `choices`, in any letter case."""
    known = tuple(choices)

    def validate(value: object) -> str:
        word = re.sub(r"[- ]", "_", _text(value).strip().lower())
        if word not in known:
            advice = suggest(word[:100], known).removesuffix(".")
            raise ValueError(f"unknown value {one_line(str(value), 40)!r}. {advice}")
        return word

    return BeforeValidator(validate)


def one_or_more(item: Any) -> BeforeValidator:
    """A list, or a single item that stands for a list of one."""
    return BeforeValidator(as_list, json_schema_input_type=item | list[item])


Text = Annotated[str, PlainValidator(_text), WithJsonSchema(_SCALAR)]
Name = Annotated[str, PlainValidator(_name), WithJsonSchema(_SCALAR)]
Texts = Annotated[tuple[Text, ...], one_or_more(Text)]
Time = Annotated[datetime, PlainValidator(lambda v: parse_time(_text(v))), WithJsonSchema(_SCALAR)]
Span = Annotated[
    Duration, PlainValidator(lambda v: parse_duration(_text(v))), WithJsonSchema(_SCALAR)
]
TimeOrSpan = Annotated[
    datetime | Duration, PlainValidator(_time_or_duration), WithJsonSchema(_SCALAR)
]
# A verb with nothing after it, as in `- restart:`, counts as true.
Switch = Annotated[
    bool,
    BeforeValidator(lambda value: True if value is None else value),
    WithJsonSchema({"type": ["boolean", "null"]}),
]
