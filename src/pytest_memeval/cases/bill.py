"""An engine's own model calls, as the gateway counted them."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field

# The operation of the calls of a later play of a case. They are paid for, and in no rate.
CONFIRMING = "confirm"
READS = ("query", "answer", "export")


class Amounts(BaseModel):
    model_config = ConfigDict(defer_build=True)

    calls: int = Field(0, description="Those that were answered, live or from a recording.")
    replayed: int = Field(0, description="The part of `calls` that reached no model.")
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = Field(
        0.0, description="US dollars with nothing replayed, or null if a price is unknown."
    )
    spent: float | None = Field(0.0, description="US dollars that this run paid.")

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def plus(self, other: "Amounts") -> Self:
        pairs = {name: (getattr(self, name), getattr(other, name)) for name in Amounts.model_fields}
        # A sum with a part missing would understate the bill.
        return self.model_copy(update={k: None if None in v else sum(v) for k, v in pairs.items()})


class BillLine(Amounts):
    # The adapter's method during which the calls were made.
    operation: str = ""
    model: str


class CaseBill(BaseModel):
    model_config = ConfigDict(defer_build=True)

    # How many were ingested, written and asked.
    events: int
    facts: int
    queries: int
    lines: list[BillLine]

    def with_confirming(self, later: "CaseBill | None") -> Self:
        lines = (
            [x.model_copy(update={"operation": CONFIRMING}) for x in later.lines] if later else []
        )
        return self.model_copy(update={"lines": [*self.lines, *lines]})
