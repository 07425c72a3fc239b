"""The part of a run's plan that the gates see."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from pytest_memeval.cases.suite import Suite
from pytest_memeval.settings.model import Settings


class GatedRun(Protocol):
    """What the gates need to know of a run's plan."""

    @property
    def root(self) -> Path: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def suites(self) -> Sequence[Suite]: ...
    @property
    def sut_names(self) -> Mapping[str, str]: ...
    @property
    def models(self) -> dict[str, Any]: ...
    def scoring_settings(self, suite: str) -> dict[str, Any]: ...
