"""The evidence of a `b2` query, whose shape differs from engine to engine."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from pytest_memeval.adapters.wire.codec import Malformed, Message, decode, take
from pytest_memeval.contract import Evidence, Query


@dataclass(frozen=True, kw_only=True)
class _Links:
    supersedes_source_id: str | None = None
    superseded_by_source_id: str | None = None
    conflict_source_ids: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class _Scores:
    effective: float | None = None


@dataclass(frozen=True, kw_only=True)
class _Row:
    content: str | None = None
    text: str | None = None
    key: str | None = None
    source_id: str | None = None
    rank: int = 0
    score: float | None = None
    scores: _Scores = _Scores()
    created_at: datetime | None = None
    metadata: _Links = _Links()


def read_evidence(reply: Message, sources: Mapping[str, str], query: Query) -> list[Evidence]:
    """`sources` maps the engine's source ids to ours."""

    def ours(*ids: str | None) -> tuple[str, ...]:
        return tuple(sources.get(one, one) for one in ids if one)

    ranked = []
    for number, values in enumerate(take(reply, "evidence", list)):
        place = f"evidence[{number}]"
        row: _Row = decode(_Row, values, place)
        links = row.metadata
        item = Evidence(
            _text(row, values.get("value"), place),
            source_ids=ours(row.source_id),
            score=row.scores.effective if row.score is None else row.score,
            time=row.created_at,
            # What has been replaced since may well have been current at the time asked about.
            current=False if links.superseded_by_source_id and not query.as_of else None,
            supersedes=ours(links.supersedes_source_id),
            conflicts_with=ours(*links.conflict_source_ids),
        )
        ranked.append((row.rank, item))
    if all(rank for rank, _ in ranked):
        ranked.sort(key=lambda pair: pair[0])
    return [item for _, item in ranked]


def _text(row: _Row, value: object, place: str) -> str:
    if text := row.content or row.text:
        return text
    if value is not None:
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return f"{row.key}: {shown}" if row.key else shown
    if row.content is None and row.text is None:
        raise Malformed(f"a message whose `{place}` has no `content`, `text` or `value`")
    return ""
