"""Calls that a run is going to make, for its estimate."""

from dataclasses import dataclass


@dataclass
class Load:
    """The tokens are of all the calls together."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0

    def add(self, other: "Load", times: float) -> None:
        self.calls += other.calls * times
        self.input_tokens += other.input_tokens * times
        self.output_tokens += other.output_tokens * times
