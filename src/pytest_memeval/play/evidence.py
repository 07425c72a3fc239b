"""Checking what an engine returns, and cutting it to top-k and to the budget."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from math import isfinite
from uuid import UUID

from pytest_memeval.contract import Evidence
from pytest_memeval.errors import EngineError
from pytest_memeval.text import count_tokens, cut_to_tokens, encodable

MOST_ITEMS = 1_000_000


def listed(method: str, reply: object) -> list[object]:
    """The items of a reply, which may be any iterable with an order."""
    unordered_or_single = (str, bytes, Mapping, set, frozenset)
    if isinstance(reply, unordered_or_single) or not isinstance(reply, Iterable):
        raise EngineError(
            f"{method}() returned {_kind(reply)}. "
            "Return a list of Evidence or of strings, best first, or [] for nothing."
        )
    items = [item for _, item in zip(range(MOST_ITEMS + 1), reply, strict=False)]
    if len(items) > MOST_ITEMS:
        raise EngineError(f"{method}() returned more than {MOST_ITEMS:,} items.")
    return items


def checked(method: str, item: object) -> Evidence:
    """One item as Evidence whose fields have exactly the contract's types."""
    if isinstance(item, str):
        return Evidence(str(item))
    if not isinstance(item, Evidence):
        raise EngineError(
            f"{method}() returned a list that holds {_kind(item)}. "
            "Each item must be a pytest_memeval.Evidence or a string."
        )
    if not isinstance(item.text, str):
        raise _wrong_field(method, "text", item.text, "a string")
    if item.time is not None and not isinstance(item.time, datetime):
        raise _wrong_field(method, "time", item.time, "a datetime or None")
    if not _is_flag(item.current):
        raise _wrong_field(method, "current", item.current, "True, False or None")
    return Evidence(
        item.text,
        source_ids=_ids(method, "source_ids", item.source_ids),
        score=_score(method, item.score),
        time=item.time,
        current=None if item.current is None else bool(item.current),
        supersedes=_ids(method, "supersedes", item.supersedes),
        conflicts_with=_ids(method, "conflicts_with", item.conflicts_with),
    )


def texts_of(items: Iterable[object]) -> list[str]:
    """Of items that are not scored, and so need not be well formed."""
    texts = (item.text if isinstance(item, Evidence) else item for item in items)
    return [text for text in texts if isinstance(text, str)]


def within_budget(items: Sequence[Evidence], budget: int | None) -> tuple[list[Evidence], int]:
    """What fits, and how many of those are whole. The first that does not fit is shortened."""
    if budget is None:
        return list(items), len(items)
    for whole, item in enumerate(items):
        tokens = count_tokens(item.text)
        if tokens > budget:
            start = cut_to_tokens(item.text, budget)
            return [*items[:whole], *([replace(item, text=start)] if start else [])], whole
        budget -= tokens
    return list(items), len(items)


def _ids(method: str, field: str, ids: object) -> tuple[str, ...]:
    if ids is None or (isinstance(ids, tuple) and not ids):
        return ()
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise _wrong_field(method, field, ids, "a list of ids, even for one id")
    try:
        found = sorted(ids, key=str) if isinstance(ids, set | frozenset) else list(ids)
    except Exception as error:
        raise EngineError(
            f"{method}() returned Evidence whose {field} raised {type(error).__name__} when read. "
            "Give a list."
        ) from None
    for one in found:
        if not isinstance(one, str | UUID):
            raise _wrong_field(method, f"{field}[...]", one, "the id string that it was given")
    return tuple([encodable(str(one)) for one in found])


def _is_flag(value: object) -> bool:
    try:
        return value in (None, True, False)
    except (TypeError, ValueError):
        return False


def _score(method: str, score: float | None) -> float | None:
    if score is None:
        return None
    try:
        number = float(score)
    except (TypeError, ValueError, OverflowError):
        raise _wrong_field(method, "score", score, "a number or None") from None
    return number if isfinite(number) else None


def _wrong_field(method: str, field: str, value: object, wanted: str) -> EngineError:
    return EngineError(
        f"{method}() returned Evidence whose {field} is {_kind(value)}. It must be {wanted}."
    )


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
