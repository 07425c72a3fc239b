"""The result of one check that can fail a run."""

from typing import Literal

from pydantic import Field

from pytest_memeval.cases.result import Record

# The key of the probes whose pass an update gave up.
TURNED = "turned_from_pass_to_fail"


class Gate(Record):
    kind: Literal["baseline", "floor", "ceiling", "compare", "waiver"]
    name: str = Field(description="A baseline's file, an axis, a metric, or a waiver's `match`.")
    suite: str | None = None
    engine: str | None = None
    status: Literal["passed", "failed", "underpowered"]
    message: str
    probes: dict[str, list[str]] = Field(
        default_factory=dict,
        description="Probe ids by what happened to them, such as `regressed` or `newly_passing`.",
    )
    advice: str | None = Field(None, description="What to do next, such as a command.")
