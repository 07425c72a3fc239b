"""Small translations between the contract and what engines take and give."""

import re
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import TypeVar
from uuid import uuid4

from pytest_memeval.contract import Event, Evidence, Fact

Told = TypeVar("Told", bound=Event | Fact)

# For `metadata()["left_out"]`.
TWO_ROLES = "The roles tool and external: such events are sent as the user's."


def not_blank(events: Iterable[Told]) -> list[Told]:
    """Data sets have a few blank turns. Embedding APIs and several engines reject those."""
    return [event for event in events if event.text.strip()]


def chat_role(event: Event) -> str:
    return "assistant" if event.role == "assistant" else "user"


def escaped(name: str, forbidden: str) -> str:
    """`name` without the characters that match `forbidden`. Different names stay different.

    A hash would be simpler, but would hide an engine that confuses names that look alike.
    """
    return re.sub(rf"\+|{forbidden}", lambda found: f"+{ord(found[0]):x}+", name)


def new_prefix() -> str:
    """For the names of scopes, so that they are nobody else's and hold nothing yet."""
    return f"memeval-{uuid4().hex[:8]}-"


def interleaved(*rankings: Iterable[Evidence]) -> list[Evidence]:
    """The first of each ranking, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*rankings)) if item is not None]
