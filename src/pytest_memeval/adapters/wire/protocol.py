"""What both ends agree on: `b2`, and our extension of it.

A session starts with a plain `b2` hello. An engine that knows the extension says so in its reply,
and no other engine is ever sent a message of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

from pytest_memeval.adapters.wire.codec import (
    Malformed,
    Message,
    decode,
    excerpt,
    load_message,
    take,
)
from pytest_memeval.contract import (
    CONTRACT_VERSION,
    FEATURES,
    OPTIONAL_METHODS,
    REQUIRED_METHODS,
    Event,
    Fact,
    Grant,
    Query,
    Request,
)
from pytest_memeval.errors import suggest

B2 = "b2"
# The key in a hello's reply, and the start of each op: "memeval.query".
EXTENSION = "memeval"
METHODS = (*REQUIRED_METHODS, *OPTIONAL_METHODS)

# Method -> the name and the type of its argument, for those that have one.
ARGUMENTS: dict[str, tuple[str, Any]] = {
    "ingest": ("events", Sequence[Event]),
    "query": ("query", Query),
    "answer": ("query", Query),
    "write": ("fact", Fact),
    "consolidate": ("request", Request),
    "forget": ("request", Request),
    "share": ("grant", Grant),
    "revoke": ("grant", Grant),
    "export": ("request", Request),
}

# Error codes with a meaning. Any other is a fault of the engine.
UNSUPPORTED = "unsupported_capability"
REFUSED = "refused"
NO_SESSION = "session_not_initialized"
# Only from an engine that is `metered`. They end the run.
COST_LIMIT = "cost_limit"
BAD_SETTINGS = "bad_settings"

# How long an engine may take over its first `hello`, unless the settings say otherwise.
START_SECONDS = 60


@dataclass(frozen=True, kw_only=True)
class Offer:
    """What an engine that knows the extension says of itself."""

    version: int
    methods: Sequence[str] = ()
    features: Sequence[str] = ()
    # Whether a server keeps its clients apart, so that one's reset spares the others.
    parallel: bool = False
    # Whether it takes an Allowance with each request, and says what it Paid.
    metered: bool = False


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """What the run may spend on models, and has spent, in dollars."""

    limit: float | None = None
    spent: float = 0
    # The run's [models.prices].
    prices: dict | None = None  # type: ignore[type-arg]
    # The number of the repeat, and of the confirming play. Each has cached replies of its own.
    run: int = 1
    take: int = 0


@dataclass(frozen=True, kw_only=True)
class Paid:
    """The model calls since the last reply."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0


@dataclass(frozen=True, kw_only=True)
class Failure:
    code: str = "error"
    message: str = ""

    def __str__(self) -> str:
        return f"{self.code}: {self.message}".removesuffix(": ")


class Noise(Malformed):
    """What is no reply at all, such as a line of a log."""


def load_reply(line: bytes) -> Message:
    try:
        reply = load_message(line)
    except Malformed as problem:
        raise Noise(*problem.args) from None
    if not isinstance(reply.get("ok"), bool):
        raise Noise(f"JSON that is no reply, since `ok` is not true or false: {excerpt(line)}")
    return reply


def failure_of(reply: Message) -> Failure | None:
    if reply["ok"]:
        return None
    error = reply.get("error")
    if not isinstance(error, dict):
        return Failure(message=error if isinstance(error, str) else "")
    return Failure(**{key: str(error[key]) for key in ("code", "message") if error.get(key)})


def offer_of(hello_ack: Message) -> Offer | None:
    values = take(hello_ack, EXTENSION, dict | None)
    if values is None:
        return None
    # First, since the rest of another version's offer may have any shape.
    version = decode(int, values.get("version"), f"{EXTENSION}.version")
    if version != CONTRACT_VERSION:
        raise Malformed(
            f"version {version} of the extension, where this release of pytest-memeval "
            f"speaks version {CONTRACT_VERSION}"
        )
    offer: Offer = decode(Offer, values, EXTENSION)
    named = (("method", offer.methods, METHODS), ("feature", offer.features, FEATURES))
    for noun, names, known in named:
        for name in names:
            if name not in known:
                advice = suggest(name[:40], known).removesuffix(".")
                raise Malformed(f"the unknown {noun} {name[:40]!r}. {advice}")
    return offer


def identity_of(hello_ack: Message) -> dict[str, str]:
    """Name and version. `commit` is left out: ShisaD reports that of the folder it lies in."""
    identity = take(hello_ack, "identity", dict | None) or {}
    keys = {"name": "id", "version": "version"}
    return {ours: str(identity[theirs]) for ours, theirs in keys.items() if identity.get(theirs)}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
