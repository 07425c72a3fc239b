"""Who said what in a turn, as data sets and chat APIs write it."""

import json
from collections.abc import Iterator
from typing import get_args

from pytest_memeval.contract import Role
from pytest_memeval.suites.shared.fields import Fields
from pytest_memeval.suites.shared.oddities import Oddities
from pytest_memeval.text import encodable

TEXT_KEYS = ("text", "content", "message")

# None is an instruction to the model, which nobody said.
_ROLES: dict[str, Role | None] = {
    **{role: role for role in get_args(Role)},
    "human": "user",
    **dict.fromkeys(("ai", "bot", "model", "gpt"), "assistant"),
    "function": "tool",
    **dict.fromkeys(("system", "developer")),
}
_TOOL_CALLS = ("function", "function_call", "tool_use", "tool_call", "custom_tool_call")
TOOL_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_UNSPOKEN = ("thinking", "reasoning", "reasoning_text", "redacted_thinking", "thoughts")


def role_of(turn: Fields, key: str, oddities: Oddities, default: Role | None = None) -> Role | None:
    """None for a system turn, which is counted and left out."""
    role = _ROLES[turn.choice(key, _ROLES, default)]
    if role is None:
        oddities["system_turns"] += 1
    return role


def text_of(turn: Fields, *keys: str) -> str:
    """Its text or its content parts, under any of `keys` or the usual names, and its tool calls."""
    key = turn.spelling(*keys, *TEXT_KEYS)
    calls = [*turn.children("tool_calls")] if turn.has("tool_calls") else []
    calls += [turn.child("function_call")] if turn.has("function_call") else []
    if not calls and isinstance(turn.values.get(key), str):
        return turn.text(key)
    if key not in turn.values and not calls:
        turn.get(key)
    said = [*_texts(turn, key, depth=2), turn.text("refusal", ""), *map(call_text, calls)]
    return "\n".join(filter(None, said))


def _texts(holder: Fields, key: str, depth: int) -> Iterator[str]:
    """Images, sound and a model's reasoning have none."""
    content = holder.values.get(key)
    if not isinstance(content, list | dict):
        yield holder.text(key, "")
        return
    for place, value in enumerate(content if isinstance(content, list) else [content]):
        if value is None or isinstance(value, str):
            yield encodable(value or "")
            continue
        part = Fields(value, f"{holder.where}, {key}[{place}]")
        kind = part.text(part.spelling("type", "content_type"), "")
        if kind in _TOOL_CALLS:
            yield call_text(part)
        elif kind not in _UNSPOKEN and depth:
            yield from _texts(part, part.spelling("text", "parts", "content", "refusal"), depth - 1)


def call_text(call: Fields) -> str:
    call = call.child("function") if call.has("function") else call
    given = call.values.get(call.spelling("arguments", "input", "args"), "")
    arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    return f"[calls {call.text('name', 'a tool')}: {encodable(arguments)}]"
