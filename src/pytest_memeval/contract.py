"""What an adapter sees. Standard library only."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Literal

CONTRACT_VERSION = 1

REQUIRED_METHODS = ("reset", "ingest", "query")
OPTIONAL_METHODS = (
    "write",
    "consolidate",
    "forget",
    "share",
    "revoke",
    "export",
    "answer",
    "settle",
    "restart",
    "metadata",
    "usage",
)
FEATURES = ("as_of", "scopes", "projects", "expiry", "source_ids", "conflicts", "concurrent")

Role = Literal["user", "assistant", "tool", "external"]
Source = Literal["chat", "email", "document", "summary"]
Kind = Literal["fact", "core", "ephemeral"]


class Unsupported(Exception):
    """Raise when the engine cannot do what a call asks. Probes that need it are skipped."""


class Refused(Exception):
    """Raise when the engine declines a write. The refusal is recorded and play goes on."""

    def __init__(self, reason: str = "") -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True, kw_only=True, slots=True)
class Scope:
    """Whose memory this is. Scopes that differ in any field see each other only by a grant."""

    user: str
    workspace: str = "default"
    # Set only for an adapter that has the feature "projects".
    project: str | None = None

    @property
    def key(self) -> str:
        """One token for engines that have a single namespace."""
        key = f"{self.user}__{self.workspace}"
        return key if self.project is None else f"{key}__{self.project}"

    def __repr__(self) -> str:
        # The hashes of cases are made from this, and baselines hold those.
        project = "" if self.project is None else f", project={self.project!r}"
        return f"Scope(user={self.user!r}, workspace={self.workspace!r}{project})"


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    """Something that was said or received. The engine decides what to keep of it."""

    id: str
    text: str
    time: datetime
    scope: Scope
    session: str = ""
    role: Role = "user"
    speaker: str | None = None
    source: Source = "chat"


@dataclass(frozen=True, kw_only=True, slots=True)
class Fact:
    """A statement to store exactly. `supersedes` is the id of the fact that it replaces."""

    id: str
    key: str
    value: str
    text: str
    time: datetime
    scope: Scope
    kind: Kind = "fact"
    supersedes: str | None = None
    expires: datetime | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Query:
    """A question, asked at the simulated time `now`, about `as_of` if that is set."""

    text: str
    scope: Scope
    now: datetime
    as_of: datetime | None = None
    top_k: int = 5
    budget: int | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Request:
    """The argument of `consolidate`, `forget` and `export`. No `source_ids` means all."""

    scope: Scope
    now: datetime
    source_ids: Sequence[str] | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Grant:
    """Lets `reader` read what `owner` was told. No `source_ids` means all, later writes too.

    `revoke` gets the same grant, with the time of revoking.
    """

    id: str
    owner: Scope
    reader: Scope
    source_ids: Sequence[str] | None = None
    time: datetime


@dataclass(frozen=True, slots=True)
class Evidence:
    """One memory that an engine returns. `current=False` marks history or expired content."""

    text: str
    _: KW_ONLY
    source_ids: Sequence[str] = ()
    score: float | None = None
    time: datetime | None = None
    current: bool | None = None
    supersedes: Sequence[str] = ()
    conflicts_with: Sequence[str] = ()
