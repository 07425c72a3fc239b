"""The settings table [suites.streammembench]."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from pytest_memeval.suites.streammembench.stream import FidelityMode, Language
from pytest_memeval.tables import Table, read_table

TABLE = "settings table [suites.streammembench]"

_LANGUAGES = {"english": "en", "chinese": "zh", "zh-cn": "zh", "zh_cn": "zh"}


def _as_language(value: object) -> object:
    if not isinstance(value, str):
        return value
    name = value.strip().lower()
    return _LANGUAGES.get(name, name)


class Options(Table):
    language: Annotated[Language | None, BeforeValidator(_as_language)] = None
    fidelity: FidelityMode = "saved_records"
    # How often a judge model is asked for each verdict.
    votes: int = Field(1, ge=1, le=9)
    # Anchors, as CASE::PROBE, that are neither asked nor stored.
    leave_out: list[str] = []

    @field_validator("votes")
    @classmethod
    def _odd(cls, votes: int) -> int:
        if votes % 2 == 0:
            raise ValueError("must be odd, so that there is a majority")
        return votes


def read_options(values: Mapping[str, Any]) -> Options:
    return read_table(Options, values, TABLE)
