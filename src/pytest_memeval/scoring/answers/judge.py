"""The judge: a model with its prompts, or else shared words."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from pytest_memeval.models.prompts import Prompt

if TYPE_CHECKING:
    from pytest_memeval.models.client import Model

T = TypeVar("T")


@dataclass(frozen=True)
class Verdict:
    correct: bool
    # Any scores besides `answer.accuracy`.
    scores: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Judge:
    # None for the local judge.
    model: Model | None
    prompts: Mapping[str, Prompt]
    half_credit: bool = True

    def ask(self, prompt: str, parse: Callable[[str], T], **values: str) -> T:
        """Raises ModelError."""
        assert self.model is not None
        return self.model.ask(self.prompts[prompt].fill(**values), parse)
