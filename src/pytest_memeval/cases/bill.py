"""An engine's own model calls, as the gateway counted them."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field

# The operation of the calls that --memeval-confirm adds. They are paid for, and in no rate.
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

    # Events ingested, and facts written.
    writes: int
    queries: int
    lines: list[BillLine]
