"""A log with the anchors that a model found in it, as `memeval construct` hands it to a suite."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_memeval.suites.shared.fields import Fields
from pytest_memeval.suites.shared.history import Message, Session
from pytest_memeval.text import one_line

# Where the data says who labelled it.
LABELS_KEY = "labels"


@dataclass(frozen=True, kw_only=True)
class Log:
    """All that goes into one memory, in time order."""

    name: str
    sessions: Sequence[Session]


@dataclass(frozen=True, kw_only=True)
class Task:
    request: str
    expected: str


@dataclass(frozen=True, kw_only=True)
class Anchor:
    """A fact, the turns that tell it, and three ways to ask for it."""

    id: str
    statement: str
    type: str
    turns: Sequence[Message]
    question: str
    answer: str
    first: Task
    followup: Task


@dataclass(frozen=True, kw_only=True)
class Segment:
    """Turns in a row, of one session."""

    id: str
    turns: Sequence[Message]
    anchors: Sequence[Anchor] = ()


@dataclass(frozen=True, kw_only=True)
class Labelled:
    log: Log
    # All of the log, in time order.
    segments: Sequence[Segment]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a suite keeps labelled logs."""

    # Of its file. None means that it is a folder.
    suffixes: tuple[str, ...] | None
    # Is given the logs, what to store under LABELS_KEY, and the path.
    write: Callable[[Sequence[Labelled], dict[str, Any], Path], None]
    # Raises InputError, before any call is paid for, if these logs cannot be written there.
    check: Callable[[Sequence[Log], Path], None]


def labellers_in(record: Fields) -> list[str]:
    """The models that a record's labels come from, if it says."""
    if not record.has(LABELS_KEY):
        return []
    labels = record.child(LABELS_KEY)
    names = [labels.filled("model"), labels.text("reviewer", "")]
    return [one_line(name, 100) for name in dict.fromkeys(names) if name]


def labelling_warnings(models: Iterable[str]) -> dict[str, str]:
    if not (names := " and ".join(dict.fromkeys(models))):
        return {}
    return {
        "model_labelled": f"The data is model-labelled, by {names}. Some of its labels may be "
        "wrong, and its figures compare only with others on the same data."
    }
