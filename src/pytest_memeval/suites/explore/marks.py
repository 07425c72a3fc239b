"""What a timeline is made of. Once it is shrunk, these marks are what its fault takes."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import combinations, pairwise

from pytest_memeval.cases.case import (
    Ask,
    Consolidate,
    Export,
    Forget,
    Ingest,
    Restart,
    Revoke,
    Share,
)
from pytest_memeval.contract import Event, Fact
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.draft import DAY
from pytest_memeval.suites.explore.suspect import RAISED, Suspect
from pytest_memeval.suites.explore.timeline import (
    ROOMY,
    Crowd,
    Timeline,
    clock_of,
    scopes_in,
    times_in,
    told_alone,
)
from pytest_memeval.suites.scenarios.script import told_in


def marks_of(suspect: Suspect) -> frozenset[str]:
    timeline = suspect.timeline
    return frozenset(
        [
            *_relations(suspect),
            *_statements(timeline),
            *_operations(timeline),
            *_reads(suspect),
            *time_marks(timeline),
        ]
    )


def time_marks(timeline: Timeline) -> Iterator[str]:
    """Plain steps are a day apart."""
    times = times_in(timeline)
    gaps = [later - earlier for earlier, later in pairwise(sorted(set(times)))]
    if any(gap < DAY for gap in gaps):
        yield "short_wait"
    if any(gap > DAY for gap in gaps):
        yield "long_wait"
    if any(time.utcoffset() for time in times):
        yield "offsets"


def _relations(suspect: Suspect) -> Iterator[str]:
    tellings = [suspect.model.tellings[told.id] for told in told_alone(suspect.timeline)]
    if suspect.is_within_one_user:
        yield "same_user"
    for one in tellings:
        is_at_fault = one.value == suspect.value
        if one.successor and is_at_fault:
            yield "replaced"
        if one.target and (is_at_fault or one.target.value != suspect.value):
            yield "correct"
        if isinstance(one.told, Fact) and one.told.supersedes and not one.target:
            yield "foreign_id"
    for one, other in combinations(tellings, 2):
        if one.told.time == other.told.time:
            yield "same_time"
        if one in other.ancestors():
            yield from ["repeat"] * (one.value == other.value)
        elif one.value == other.value:
            yield "repeat"
        elif one.told.scope == other.told.scope:
            yield "rival" if one.key == other.key else "neighbour"


def _statements(timeline: Timeline) -> Iterator[str]:
    scopes = scopes_in(timeline)
    if len(scopes) > 1:
        yield "scopes"
    if any(scope.project for scope in scopes):
        yield "projects"
    elif not set(scopes) <= set(words.PLAIN_SCOPES):
        yield "odd_names"
    for told in told_alone(timeline):
        yield from filter(None, [words.oddity_of(told.text)])
        if words.LONG_VALUE in told.text or (isinstance(told, Fact) and words.LONG_KEY in told.key):
            yield "odd_names"
        if isinstance(told, Event):
            yield "chat"
            if (told.role, told.source, told.speaker) != ("user", "chat", None):
                yield "voices"
        elif told.kind == "core" or told.expires:
            yield "core" if told.kind == "core" else "expiry"
    calls = {piece.events[0].id: piece.events for piece in timeline if isinstance(piece, Ingest)}
    if any(len(events) > 1 for events in calls.values()):
        yield "batch"
    if max(Counter(events[0].session for events in calls.values()).values(), default=0) > 1:
        yield "session"


def _operations(timeline: Timeline) -> Iterator[str]:
    scopes = {told.id: told.scope for told in told_alone(timeline)}
    sent: set[str] = set()
    changed: set[str] = set()
    latest: datetime | None = None
    for place, piece in enumerate(timeline):
        if isinstance(piece, Crowd):
            yield "crowd"
        elif isinstance(piece, Forget):
            ids = piece.request.source_ids
            yield "forget_all" if ids is None else "forget"
            if any(scopes.get(id, piece.request.scope) != piece.request.scope for id in ids or ()):
                yield "foreign_id"
            changed.update(sent if ids is None else ids)
        elif isinstance(piece, Share):
            yield "share"
            if ids := piece.grant.source_ids:
                yield "named"
                yield from ["foreign_id"] * any(scopes[id] != piece.grant.owner for id in ids)
        elif isinstance(piece, Revoke):
            yield "revoke"
        elif isinstance(piece, Restart | Consolidate):
            is_last = all(
                isinstance(p, Ask | Export | Restart | Consolidate) for p in timeline[place:]
            )
            yield type(piece).__name__.lower() + ("" if is_last else "_midway")
        for told in () if isinstance(piece, Crowd) else told_in(piece):
            if told.id in sent:
                yield "late_retry" if told.id in changed else "retry"
                continue
            sent.add(told.id)
            if isinstance(told, Fact) and told.supersedes:
                changed.add(told.supersedes)
            if latest and told.time < latest:
                yield "backfill"
        latest = max(filter(None, [latest, clock_of(piece)]), default=None)


def _reads(suspect: Suspect) -> Iterator[str]:
    if any(isinstance(piece, Ask | Export) for piece in suspect.timeline[:-1]):
        yield "earlier_read"
    for piece in suspect.timeline:
        if isinstance(piece, Export):
            yield "export"
        elif isinstance(piece, Ask):
            yield from ["as_of"] * bool(piece.query.as_of)
            yield from ["small_top_k"] * (
                piece.query.top_k < ROOMY and suspect.cause != "over_limit"
            )
            yield from ["large_top_k"] * (piece.query.top_k > ROOMY)
            if oddity := words.oddity_of(piece.query.text):
                yield from ("odd_query", oddity)
    if suspect.cause == RAISED and isinstance(suspect.read, Ask):
        yield "ask"
