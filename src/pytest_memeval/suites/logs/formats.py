"""One chat, as OpenAI's API, ChatGPT's export or Claude's export writes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from pytest_memeval.contract import Role
from pytest_memeval.suites.shared.fields import Fields, objects
from pytest_memeval.suites.shared.oddities import Oddities
from pytest_memeval.suites.shared.turns import TOOL_RESULTS, call_text, role_of, text_of

TIME_KEYS = ("time", "timestamp", "created_at", "create_time", "created", "date")

# In seconds this is the year 5138, so a larger number is in milliseconds.
_MOST_SECONDS = 1e11
# Kinds of ChatGPT's content that were no part of the talk.
_BACKSTAGE = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")


@dataclass(frozen=True, slots=True)
class Turn:
    # The log's own id for it, or its place in its chat, from 1.
    id: str
    role: Role
    text: str
    time: datetime | None
    speaker: str | None = None


def time_of(holder: Fields) -> datetime | None:
    key = holder.spelling(*TIME_KEYS)
    if not (text := holder.text(key, "").strip()) or text == "0":
        return None
    try:
        if (number := float(text)) >= 1e8:
            return datetime.fromtimestamp(number / (1000 if number > _MOST_SECONDS else 1), UTC)
    except (ValueError, OverflowError, OSError):
        pass
    return holder.time(key)


def api_turns(message: Fields, place: int, oddities: Oddities) -> Iterator[Turn]:
    """A message of a chat API, or an item of OpenAI's Responses API."""
    id, kind = message.text("id", "").strip() or str(place), message.text("type", "")
    if kind in TOOL_RESULTS:
        yield Turn(id, "tool", text_of(message, "output"), time_of(message))
    elif kind in ("function_call", "custom_tool_call"):
        yield Turn(id, "assistant", call_text(message), time_of(message))
    elif kind == "reasoning" or kind.endswith("_call"):
        return
    elif role := role_of(message, message.spelling("role", "sender", "type"), oddities):
        speaker = message.text(message.spelling("name", "speaker"), "") or None
        role = "tool" if _only_results(message) else role
        yield Turn(id, role, text_of(message, "content", "parts"), time_of(message), speaker)


def _only_results(message: Fields) -> bool:
    """Anthropic's API sends what a tool gave back as the user's message."""
    parts = message.values.get("content")
    kinds = (
        [isinstance(p, dict) and p.get("type") for p in parts] if isinstance(parts, list) else []
    )
    return bool(kinds) and all(kind in TOOL_RESULTS for kind in kinds)


def openai_turns(chat: Fields, oddities: Oddities) -> Iterator[Turn]:
    for place, message in enumerate(chat.children("messages"), 1):
        yield from api_turns(message, place, oddities)


def chatgpt_turns(chat: Fields, oddities: Oddities) -> Iterator[Turn]:
    mapping = chat.child("mapping")
    nodes = {id: mapping.child(id) for id in mapping.values}
    parents = {id: node.text("parent", "") for id, node in nodes.items()}
    messages = {id: node.child("message") for id, node in nodes.items() if node.has("message")}
    for id in _kept_branch(chat, "current_node", parents, messages):
        if (message := messages[id]).has("content") and _was_shown(message):
            author = message.child("author")
            if role := role_of(author, "role", oddities):
                text, recipient = text_of(message, "content"), message.text("recipient", "all")
                if text and role == "assistant" and recipient != "all":
                    text = f"[calls {recipient}: {text}]"
                yield Turn(id, role, text, time_of(message), author.text("name", "") or None)


def _was_shown(message: Fields) -> bool:
    hidden = "is_visually_hidden_from_conversation"
    if message.has("metadata") and message.child("metadata").flag(hidden):
        return False
    return message.child("content").text("content_type", "") not in _BACKSTAGE


def claude_turns(chat: Fields, oddities: Oddities) -> Iterator[Turn]:
    listed = enumerate(chat.children("chat_messages"), 1)
    messages = {message.text("uuid", str(place)): message for place, message in listed}
    # Older exports have no parents, and list only the branch that was kept.
    parents = {
        id: message.text("parent_message_uuid", before)
        for before, (id, message) in zip(["", *messages], messages.items(), strict=False)
    }
    if not any(message.has("parent_message_uuid") for message in messages.values()):
        branch = list(messages)
    else:
        branch = _kept_branch(chat, "current_leaf_message_uuid", parents, messages)
    for id in branch:
        message = messages[id]
        if role := role_of(message, "sender", oddities):
            # Where there are parts, `text` repeats them and adds the model's reasoning.
            said = text_of(message, "content" if message.values.get("content") else "text")
            files = objects(
                message.values.get("attachments") or [], f"{message.where}, attachments"
            )
            texts = [said, *(file.text("extracted_content", "") for file in files)]
            yield Turn(id, role, "\n\n".join(filter(None, texts)), time_of(message))


def _kept_branch(
    chat: Fields, key: str, parents: Mapping[str, str], messages: Mapping[str, Fields]
) -> list[str]:
    """The messages that lead to the one that `key` names, or else to the newest."""
    id = chat.text(key, "")
    if id not in parents and parents:
        inner = set(parents.values())
        leaves = [node for node in reversed(list(parents)) if node not in inner] or list(parents)
        times = {node: time_of(messages[node]) for node in leaves if node in messages}
        id = max(leaves, key=lambda node: times.get(node) or datetime.min.replace(tzinfo=UTC))
    branch: dict[str, None] = {}
    while id in parents:
        if id in branch:
            raise chat.error("a message is its own ancestor. Export the chats again.")
        branch[id] = None
        id = parents[id]
    return [id for id in reversed(branch) if id in messages]
