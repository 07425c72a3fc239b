"""Every setting of a run."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator

from pytest_memeval.redact import redact_data
from pytest_memeval.settings.gateway import GatewaySettings, Replay
from pytest_memeval.settings.models import (
    DEFAULT_MAX_COST,
    AnswerSettings,
    JudgeSettings,
    LabelsSettings,
    ModelsSettings,
)
from pytest_memeval.settings.variables import Place, as_written, is_private
from pytest_memeval.settings.waivers import Waiver
from pytest_memeval.tables import Keyword, Table

BASELINES = Path("memeval-baselines")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | Path) else value


def _as_names(value: object) -> object:
    items = _as_list(value)
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        return value
    # A command or a URL may hold commas of its own.
    parts = ([item] if item.startswith(("stdio:", "http")) else item.split(",") for item in items)
    return list(dict.fromkeys(name.strip() for part in parts for name in part if name.strip()))


def _as_paths(value: object) -> object:
    items = _as_list(value)
    return [str(item) for item in items] if isinstance(items, list | tuple) else value


def _as_tables(value: object) -> object:
    return [value] if isinstance(value, dict) else value


Names = Annotated[list[str], BeforeValidator(_as_names)]


class Settings(Table):
    # What runs.
    suite: Names = ["lifecycle"]
    data: Annotated[list[str], BeforeValidator(_as_paths)] = []
    split: Annotated[Literal["dev", "validation", "held_out"], Keyword] = "dev"
    profile: Annotated[Literal["default", "official"], Keyword] = "default"
    seed: int = Field(0, ge=0)
    runs: int = Field(1, ge=1, le=100)
    top_k: int | None = Field(None, ge=1, le=10_000)
    budget: int | None = Field(None, ge=1)
    sample: int | None = Field(None, ge=1)
    sample_from: Path | None = None
    against: Names = []
    padding: Annotated[Literal["events", "facts"], Keyword] = "events"
    replay: Annotated[Replay, Keyword] = "auto"

    # Limits.
    timeout: float = Field(600, ge=0)
    max_cost: float = Field(DEFAULT_MAX_COST, ge=0)
    shrink_replays: int = Field(100, ge=10, le=10_000)

    # Gates.
    baselines: Path = BASELINES
    fail_under: dict[str, float] = {}
    fail_over: dict[str, float] = {}
    confirm: int = Field(0, ge=0, le=20)
    compare: Path | None = None
    waive: Annotated[list[Waiver], BeforeValidator(_as_tables)] = []

    # Output.
    report: Path | None = None
    markdown: Path | None = None

    # Each suite and each engine validates its own table.
    suites: dict[str, dict[str, Any]] = {}
    engines: dict[str, dict[str, Any]] = {}
    answer: AnswerSettings = Field(default_factory=AnswerSettings)
    judge: JudgeSettings = Field(default_factory=JudgeSettings)
    models: ModelsSettings = Field(default_factory=ModelsSettings)
    # No run uses it, so it is in no report or checkpoint.
    labels: LabelsSettings = Field(default_factory=LabelsSettings, exclude=True)
    gateway: GatewaySettings = Field(default_factory=GatewaySettings)

    # Where the file has a `${VAR}` -> its text there.
    _templates: dict[Place, str] = PrivateAttr(default_factory=dict)

    def keep_templates(self, templates: dict[Place, str]) -> None:
        self._templates = templates

    def for_report(self) -> dict[str, Any]:
        """With `${VAR}` unexpanded, but in the suites' options, which must compare by value."""
        shown = {
            p: text for p, text in self._templates.items() if p[0] != "suites" or is_private(p)
        }
        values: dict[str, Any] = redact_data(as_written(self.model_dump(), shown))
        return values

    def for_checkpoint(self) -> dict[str, Any]:
        """What says which cases were played stays expanded, so that they can be loaded again."""
        private = {place: text for place, text in self._templates.items() if is_private(place)}
        dump = self.model_dump(mode="json", exclude_defaults=True)
        values: dict[str, Any] = redact_data(as_written(dump, private))
        return values

    @field_validator(
        "seed", "runs", "top_k", "budget", "sample", "timeout", "max_cost", "confirm", mode="before"
    )
    @classmethod
    def _no_truth_value(cls, value: object) -> object:
        # pydantic would read `budget = true` as one token.
        if isinstance(value, bool):
            raise ValueError("must be a number")
        return value
