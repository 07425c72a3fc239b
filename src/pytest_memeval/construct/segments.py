"""Cutting a log into segments, and showing turns to a model."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from hashlib import sha256

from pytest_memeval.suites.shared.history import Message, Session
from pytest_memeval.suites.shared.labelled import Log, Segment
from pytest_memeval.text import count_tokens, cut_to_tokens

SEGMENT_TOKENS = 800
# Anchors come from what people said. The rest is only there to be understood by.
_CONTEXT_TOKENS = 100
_PAUSE = timedelta(hours=6)


def is_told(turn: Message) -> bool:
    return turn.role not in ("assistant", "tool")


def shown(turn: Message) -> str:
    """As much of a turn as a model is shown."""
    return cut_to_tokens(turn.text, SEGMENT_TOKENS if is_told(turn) else _CONTEXT_TOKENS)


def listing(turns: Iterable[Message]) -> str:
    """A line for each turn. Its words are a JSON string, so they cannot pose as another turn."""
    return "\n".join(
        f"[{number}] {_name(turn)}: {json.dumps(shown(turn), ensure_ascii=False)}"
        for number, turn in enumerate(turns, 1)
    )


def segments_of(log: Log) -> list[Segment]:
    """In time order. Their ids stay the same when newer chats are added to the log."""
    runs = [run for session in log.sessions for run in _runs(session)]
    runs.sort(key=lambda run: run[0].time)
    return [Segment(id=f"seg{number}", turns=run) for number, run in enumerate(runs, 1)]


def sampled(segments: Sequence[Segment], most: int | None) -> list[Segment]:
    """Those to label. A larger sample holds the smaller ones, so their replies are cached."""
    told = [segment for segment in segments if any(map(is_told, segment.turns))]
    return sorted(told, key=lambda one: sha256(listing(one.turns).encode()).digest())[:most]


def _runs(session: Session) -> Iterator[list[Message]]:
    run: list[Message] = []
    size = 0
    for turn in session.messages:
        tokens = count_tokens(listing([turn]))
        if run and (size + tokens > SEGMENT_TOKENS or turn.time - run[-1].time > _PAUSE):
            yield run
            run, size = [], 0
        run.append(turn)
        size += tokens
    yield run


def _name(turn: Message) -> str:
    speaker = "".join(c for c in (turn.speaker or "")[:60] if c.isalnum() or c in " .'-_").strip()
    return speaker if speaker and is_told(turn) else turn.role
