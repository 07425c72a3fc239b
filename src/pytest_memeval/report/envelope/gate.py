"""The result of one check that can fail a run."""

from typing import Literal

from pydantic import Field

from pytest_memeval.cases.result import Record


class Gate(Record):
    kind: Literal["baseline", "floor", "compare"]
    name: str = Field(description="What it guards: a baseline's file, an axis or a metric.")
    suite: str | None = None
    engine: str | None = None
    status: Literal["passed", "failed", "underpowered"]
    message: str
    probes: dict[str, list[str]] = Field(
        default_factory=dict,
        description="Probe ids by what happened to them, such as `regressed` or `newly_passing`.",
    )
    advice: str | None = Field(None, description="What to do next, such as a command.")
