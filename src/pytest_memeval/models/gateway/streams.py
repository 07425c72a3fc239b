"""Server-sent events, as the three streaming APIs use them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from pytest_memeval.models.failures import error_in

# [the event's name or None, its data: JSON, or a string such as "[DONE]"]
Event = list[Any]

_END_OF_EVENT = re.compile(rb"\r\n\r\n|\n\n|\r\r")
_LAST = ("message_stop", "response.completed", "response.incomplete")
_FAILED = ("error", "response.failed")
# The fields of a delta whose text goes on in the next event.
_RUNNING = {
    *("content", "text", "delta", "arguments", "partial_json", "refusal"),
    *("reasoning", "reasoning_content", "thinking"),
}
_INDEXES = ("output_index", "content_index", "summary_index", "type")


def split(data: bytes) -> tuple[list[bytes], bytes]:
    """The whole events, each with its blank line, and what is left."""
    ends = [0, *(found.end() for found in _END_OF_EVENT.finditer(data))]
    return [data[start:stop] for start, stop in pairwise(ends)], data[ends[-1] :]


def parsed(raw: bytes) -> Event | None:
    """None for a comment."""
    fields = [line.decode(errors="replace").partition(":") for line in raw.splitlines()]
    data = [value.removeprefix(" ") for name, _, value in fields if name == "data"]
    if not data:
        return None
    name = next((value.strip() for name, _, value in fields if name == "event"), None)
    try:
        value = json.loads("\n".join(data))
    except (ValueError, RecursionError):
        value = None
    return [name, value if isinstance(value, dict) else " ".join(data)]


def encoded(events: Sequence[Event]) -> bytes:
    return "".join(
        f"{f'event: {name}{chr(10)}' if name else ''}"
        f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
        for name, data in events
    ).encode()


def finishes(event: Event) -> bool:
    """Whether a client may stop reading here."""
    data = event[1]
    if isinstance(data, str):
        return data == "[DONE]"
    return data.get("type") in _LAST or any(c.get("finish_reason") for c in _choices(data))


def failure_in(event: Event) -> object:
    name, data = event
    failed = name in _FAILED or (isinstance(data, dict) and data.get("type") in _FAILED)
    return error_in(data) or (data if failed else None)


def is_only_usage(event: Event) -> bool:
    return isinstance(event[1], dict) and bool(event[1].get("usage")) and not _choices(event[1])


def as_reply(events: Sequence[Event]) -> dict[str, Any]:
    """Enough of the whole reply for its tokens to be counted."""
    usage: dict[str, Any] = {}
    for _, data in events:
        holders = (
            (data, data.get("message"), data.get("response")) if isinstance(data, dict) else ()
        )
        for holder in holders:
            if isinstance(holder, dict) and isinstance(holder.get("usage"), dict):
                usage |= {key: value for key, value in holder["usage"].items() if value}
    said = "".join(holder[key] for run in _runs(events).values() for holder, key in run)
    return {"content": said, "usage": usage}


def renew(events: Sequence[Event], change: Callable[[str], str]) -> None:
    """An id or a date comes in many deltas, so each running text is changed as a whole."""
    for run in _runs(events, change).values():
        rest = change("".join([holder[key] for holder, key in run]))
        for holder, key in run[:-1]:
            holder[key], rest = rest[: len(holder[key])], rest[len(holder[key]) :]
        holder, key = run[-1]
        holder[key] = rest


def _choices(data: dict[str, Any]) -> list[dict[str, Any]]:
    choices = data.get("choices")
    return [one for one in choices if isinstance(one, dict)] if isinstance(choices, list) else []


def _runs(
    events: Sequence[Event], change: Callable[[str], str] = str
) -> dict[object, list[tuple[dict[str, Any], str]]]:
    """Where the pieces of each running text are. All other texts get `change` on the way."""
    runs: dict[object, list[tuple[dict[str, Any], str]]] = defaultdict(list)

    def walk(value: Any, channel: tuple[object, ...], in_delta: bool) -> None:
        is_object = type(value) is dict
        if is_object and "index" in value:
            channel = (*channel, str(value["index"]))
        for key, item in value.items() if is_object else enumerate(value):
            if type(item) is str:
                if key in _RUNNING and (in_delta or key == "delta"):
                    runs[channel, key].append((value, key))
                else:
                    value[key] = change(item)
            elif item and type(item) in (dict, list):
                walk(item, (*channel, key) if is_object else channel, in_delta or key == "delta")

    for _, data in events:
        if isinstance(data, dict):
            walk(data, tuple([str(data[name]) for name in _INDEXES if name in data]), False)
    return runs
