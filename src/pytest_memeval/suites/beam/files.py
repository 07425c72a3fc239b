"""Finding and reading BEAM's chats, as GitHub's JSON or as the hub's Parquet."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.suites.shared.fields import Fields, objects
from pytest_memeval.suites.shared.parquet import is_parquet, parquet_rows
from pytest_memeval.suites.shared.records import RecordFile

SIZES = ("100K", "500K", "1M", "10M")
LARGEST_QUESTIONS = 1_000_000
# Ability -> the field with its reference text, and its axis.
ABILITIES = {
    "abstention": ("ideal_response", "abstention"),
    "contradiction_resolution": ("ideal_answer", "contradiction"),
    "event_ordering": ("answer", "temporal"),
    "information_extraction": ("answer", None),
    "instruction_following": ("expected_compliance", "core_memory"),
    "knowledge_update": ("answer", "correction"),
    "multi_session_reasoning": ("answer", "multi_hop"),
    "preference_following": ("expected_compliance", "core_memory"),
    "summarization": ("ideal_summary", None),
    "temporal_reasoning": ("answer", "temporal"),
}

_COLUMNS = ("conversation_id", "chat", "probing_questions")
# Upstream's spelling.
_TRUNCATED = "chat_trunecated.json"


@dataclass(frozen=True)
class Chat:
    name: str
    # Each is a session: an object with `turns`, or a list of messages.
    batches: list[tuple[object, str]]
    questions: Fields


@dataclass(frozen=True)
class ChatFile:
    """A Parquet file of chats, or one chat's JSON with its `questions` beside it."""

    path: Path
    # One of SIZES, or empty if the path does not tell.
    size: str
    questions: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [self.path, self.questions] if self.questions else [self.path]

    def chats(self, start: int = 0) -> Iterator[Chat]:
        if self.questions is None:
            yield from map(_row_chat, parquet_rows(self.path, _COLUMNS, "BEAM", start))
            return
        batches: list[tuple[object, str]] = []
        for number, (value, _) in enumerate(RecordFile(self.path, ["turns"]), 1):
            batches += _batches(value, Fields(value, f"{self.path}: record {number}").where)
        file = RecordFile(self.questions, ABILITIES)
        questions = [Fields(value, str(self.questions)) for value, _ in file]
        if questions[1:]:
            raise InputError(f"{self.questions}: must be one object, with a list for each ability.")
        yield Chat(self.path.absolute().parent.name, batches, questions[0])


def find_files(path: Path, size: str | None, truncated: bool) -> list[ChatFile]:
    """In the repository or any folder of it down to one chat's, or in a download from the hub."""
    paths = [path]
    if path.is_dir():
        patterns = ("chat.json", "*/chat.json", "*/*/chat.json", "chats/*/*/chat.json")
        for pattern in (*patterns, "*.parquet", "data/*.parquet"):
            if paths := [found for found in path.glob(pattern) if not found.name.startswith(".")]:
                break
    files = [_chat_file(found, truncated) for found in paths]
    files = [file for file in files if not size or file.size.lower() in (size, "")]
    if not files:
        wanted = f" of the size {size.upper()}" if size else ""
        raise InputError(
            f"{path}: holds no chat.json and no Parquet file{wanted}. "
            "Give the folder of BEAM's data."
        )
    return sorted(files, key=_order)


def _chat_file(path: Path, truncated: bool) -> ChatFile:
    if is_parquet(path):
        return ChatFile(path, _size(path.stem.partition("-")[0]))
    if truncated and path.name == "chat.json" and path.with_name(_TRUNCATED).is_file():
        path = path.with_name(_TRUNCATED)
    questions = path.parent / "probing_questions" / "probing_questions.json"
    if not questions.is_file():
        raise InputError(
            f"{path}: has no probing_questions/probing_questions.json beside it. "
            "Give a chat's whole folder."
        )
    return ChatFile(path, _size(path.absolute().parent.parent.name), questions)


def _size(name: str) -> str:
    return name.upper() if name.upper() in SIZES else ""


def _order(file: ChatFile) -> tuple[int, int, Path]:
    return (*SIZES, "").index(file.size), len(str(file.path.parent)), file.path


def _batches(item: object, where: str) -> list[tuple[object, str]]:
    """`item` itself, or at 10M the batches of the plan that it holds."""
    keys = item if isinstance(item, dict) else {}
    plans = [key for key in keys if re.fullmatch(r"plan-\d+", key) and keys[key] is not None]
    if not plans:
        return [(item, where)]
    found = (batch for key in plans for batch in objects(keys[key], f"{where}, {key}"))
    return [(batch.values, batch.where) for batch in found]


def _row_chat(row: Fields) -> Chat:
    batches = [
        batch
        for place, item in enumerate(row.items("chat"))
        for batch in _batches(item, f"{row.where}, chat[{place}]")
    ]
    questions = Fields(_literal(row), f"{row.where}, probing_questions")
    return Chat(row.filled("conversation_id"), batches, questions)


def _literal(row: Fields) -> object:
    """The hub keeps the questions as the text of a Python literal."""
    text = row.text("probing_questions").strip()
    if len(text) > LARGEST_QUESTIONS:
        raise row.error(
            f"'probing_questions' is longer than the limit of {LARGEST_QUESTIONS:,} characters."
        )
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise row.error("'probing_questions' is neither a Python literal nor JSON. Download it again.")
