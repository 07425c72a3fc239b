"""Calls that a run is going to make, for its estimate."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Calls:
    role: Literal["reader", "judge"]
    calls: int
    # Of all the calls together.
    input_tokens: int
