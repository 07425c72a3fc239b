"""What passes between the gateway's parts."""

import json
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from pytest_memeval.models.usage import Tokens

CHAT = "/chat/completions"
RESPONSES = "/responses"
EMBEDDINGS = "/embeddings"
MESSAGES = "/messages"
BILLED = (CHAT, RESPONSES, EMBEDDINGS, MESSAGES, "/completions")
JSON = "application/json"
EVENTS = "text/event-stream"


@dataclass(frozen=True)
class Call:
    path: str
    # Empty for a GET.
    body: dict[str, Any]
    # In lower case.
    headers: Mapping[str, str] = field(default_factory=dict)


class Head(NamedTuple):
    status: int
    headers: dict[str, str]


# A Head, and then the body in pieces.
Answer = Generator[Head | bytes, None, None]


class BrokenStream(Exception):
    """Upstream's connection broke, so the engine's is to break too."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    # JSON, or a stream's events.
    reply: Any = None
    streamed: bool = False
    # Why there is no reply.
    failure: str | None = None
    # Dollars or tokens may have been spent on a failure too.
    tokens: Tokens = field(default_factory=lambda: Tokens(0))
    cost: float | None = 0.0
    # Dollars for a further call that checked this one. They are spent, but are not the engine's.
    overhead: float | None = 0.0
    # False if it came from the cache of the reader and the judge.
    live: bool = True


class Upstream(Protocol):
    def prepared(self, call: Call) -> Call:
        """The call with all that decides its reply."""

    def origin(self, call: Call) -> str:
        """Names the server. A live run does not take one server's reply for another's."""

    def send(self, call: Call, settle: Callable[[Outcome], None], *, fresh: bool) -> Answer:
        """Calls `settle` once, before the engine can see the end of the answer.

        Or raises EngineError, InputError or StopRun, which ends the case whatever the engine does.
        """


def whole(status: int, body: object, headers: Mapping[str, str] | None = None) -> Answer:
    yield Head(status, {"Content-Type": JSON, **(headers or {})})
    yield json.dumps(body).encode()


def refusal(status: int, message: str, *, retry: bool = False) -> Answer:
    """In a shape that both OpenAI's and Anthropic's clients read."""
    error = {"type": "memeval_gateway_error", "message": message}
    return whole(status, {"type": "error", "error": error}, {"x-should-retry": str(retry).lower()})
