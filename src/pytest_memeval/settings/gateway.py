"""The settings table [gateway]. Every run imports this, so it is light."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from pytest_memeval.files import cache_folder
from pytest_memeval.settings.models import Address

# auto: replay what is recorded, and record the rest. only: call nothing. off: call everything.
Replay = Literal["auto", "only", "off"]


class GatewaySettings(Address):
    # Other servers for Anthropic's messages and for embeddings.
    anthropic: Address | None = None
    embeddings: Address | None = None
    timeout: float = Field(600, gt=0)
    # Where recordings are kept, in place of the cache folder.
    folder: Path | None = None
    # Patterns of further values that differ from run to run.
    ignore: list[str] = []

    @field_validator("ignore", mode="before")
    @classmethod
    def _one_or_more(cls, patterns: object) -> object:
        return [patterns] if isinstance(patterns, str) else patterns

    @field_validator("ignore")
    @classmethod
    def _check_patterns(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            try:
                matches_nothing = re.fullmatch(pattern, "")
            except re.error as error:
                raise ValueError(f"{pattern!r} is no regular expression ({error})") from None
            if matches_nothing:
                raise ValueError(f"{pattern!r} matches an empty text. Use + in place of *")
        return patterns

    def recordings(self) -> Path:
        return self.folder or cache_folder() / "recordings"
