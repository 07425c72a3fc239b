"""The settings' [[waive]] tables."""

from datetime import date, datetime
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from pytest_memeval.tables import Table

_Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Waiver(Table):
    # Each is an axis, a scenario, a probe id, or a glob for any of those.
    match: list[_Filled] = Field(min_length=1)
    reason: _Filled
    engine: _Filled | None = None
    # The last day on which it holds.
    until: date | None = None

    @field_validator("match", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("until", mode="before")
    @classmethod
    def _as_day(cls, value: object) -> date | None:
        if value is None or isinstance(value, date):
            return value.date() if isinstance(value, datetime) else value
        try:
            return datetime.fromisoformat(str(value).strip().replace("/", "-")).date()
        except ValueError:
            raise ValueError("give a date as year-month-day, such as 2031-12-31") from None
