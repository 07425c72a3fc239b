"""The settings tables [answer], [judge] and [models]."""

from typing import Literal

from pytest_memeval.tables import Table


class AnswerSettings(Table):
    mode: Literal["none", "harness", "sut"] = "none"


class JudgeSettings(Table):
    enabled: bool = True


class ModelsSettings(Table):
    """What all model calls of a run share."""

    concurrency: int = 8
