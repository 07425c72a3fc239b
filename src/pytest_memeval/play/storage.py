"""A recording's replies in the shape of their JSON, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.contract import Evidence

_ID_FIELDS = ("source_ids", "supersedes", "conflicts_with")
_REPLY_FIELDS = (
    "shortened",
    "surplus",
    "returned",
    "answered",
    "answer",
    "unsupported",
    "left_out",
)


@dataclass(frozen=True)
class PackedItems:
    """Packed only as they are read, since a large case has hundreds of thousands."""

    items: list[Evidence]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(_pack_item, self.items)


def pack(recording: Recording) -> dict[str, Any]:
    """Each distinct item of evidence is stored once, and replies refer to it by place."""
    items: list[Evidence] = []
    places: dict[int, int] = {}

    def place(item: Evidence) -> int:
        if id(item) not in places:
            places[id(item)] = len(items)
            items.append(item)
        return places[id(item)]

    replies = {
        read: {
            "evidence": [place(item) for item in reply.evidence],
            "over_budget": [place(item) for item in reply.over_budget],
            **{
                name: value
                for name in _REPLY_FIELDS
                if (value := getattr(reply, name)) or value == ""
            },
        }
        for read, reply in recording.replies.items()
    }
    return {
        "capabilities": sorted(recording.capabilities),
        "uncut": recording.uncut,
        "refusals": recording.refusals,
        "error": recording.error,
        "items": PackedItems(items),
        "replies": replies,
    }


def unpack(packed: dict[str, Any]) -> Recording:
    """Raises ValueError if `packed` is damaged."""
    try:
        return _unpack(packed)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(error) from None


def _unpack(packed: dict[str, Any]) -> Recording:
    items = [_unpack_item(item) for item in packed["items"]]
    return Recording(
        capabilities=frozenset(packed["capabilities"]),
        uncut=packed["uncut"],
        refusals=packed["refusals"],
        error=packed["error"],
        replies={
            read: Reply(
                evidence=tuple(items[place] for place in reply["evidence"]),
                over_budget=tuple(items[place] for place in reply["over_budget"]),
                **{name: reply[name] for name in _REPLY_FIELDS if name in reply},
            )
            for read, reply in packed["replies"].items()
        },
    )


def _pack_item(item: Evidence) -> dict[str, Any]:
    packed: dict[str, Any] = {"text": item.text}
    for name in _ID_FIELDS:
        if ids := getattr(item, name):
            packed[name] = list(ids)
    if item.score is not None:
        packed["score"] = item.score
    if item.time is not None:
        packed["time"] = item.time.isoformat()
    if item.current is not None:
        packed["current"] = item.current
    return packed


def _unpack_item(packed: dict[str, Any]) -> Evidence:
    if not isinstance(packed["text"], str):
        raise TypeError("text")
    return Evidence(
        packed["text"],
        source_ids=tuple(packed.get("source_ids", ())),
        score=packed.get("score"),
        time=datetime.fromisoformat(packed["time"]) if "time" in packed else None,
        current=packed.get("current"),
        supersedes=tuple(packed.get("supersedes", ())),
        conflicts_with=tuple(packed.get("conflicts_with", ())),
    )
