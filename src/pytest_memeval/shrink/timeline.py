"""A shrunk case in a few lines."""

from collections.abc import Sequence
from datetime import datetime

from pytest_memeval.cases.case import Ask, Consolidate, Export, Forget, Revoke, Share
from pytest_memeval.contract import Event, Fact, Scope
from pytest_memeval.shrink.pieces import Draft, Piece
from pytest_memeval.suites.scenarios.scoring.diagnosis import quoted
from pytest_memeval.suites.scenarios.scoring.history import scope_name
from pytest_memeval.suites.scenarios.scoring.story import expected, grant_in_words
from pytest_memeval.text import one_line, plural

_MOST_LINES = 12
_WIDTH = 90


def timeline(draft: Draft) -> list[str]:
    contents = [piece.content for piece in draft.pieces]
    texts = {one.id: one.text for one in contents if isinstance(one, Event | Fact)}
    rows = [_row(piece, texts) for piece in draft.pieces]
    several = len({scope for _, scope, _, _ in rows if scope}) > 1
    lines = []
    for content, (time, scope, action, text) in zip(contents, rows, strict=True):
        who = f"{action} ({scope_name(scope)})" if several and scope else action
        when = f"{time:%Y-%m-%d %H:%M}" if time else ""
        lines.append(f"{when:<17}{one_line(f'{who}: {text}' if text else who, _WIDTH - 17)}")
        lines += [
            f"{'':<17}{one_line(f'expect: {expected(check)}', _WIDTH - 17)}"
            for check in draft.checks
            if isinstance(content, Ask | Export) and check.read == content.id
        ]
    return _abridged(lines)


def _row(piece: Piece, texts: dict[str, str]) -> tuple[datetime | None, Scope | None, str, str]:
    at_once = ", at once" if piece.overlaps else ""
    match one := piece.content:
        case Event():
            action = one.role if one.source == "chat" else one.source
            text = f"{one.speaker}: {one.text}" if one.speaker else one.text
            return one.time, one.scope, action + at_once, text
        case Fact():
            text = f"{one.text} (expires {one.expires:%Y-%m-%d %H:%M})" if one.expires else one.text
            return one.time, one.scope, ("replace" if one.supersedes else "write") + at_once, text
        case Ask(query=query):
            past = f" (as of {query.as_of:%Y-%m-%d %H:%M})" if query.as_of else ""
            return query.now, query.scope, "ask", query.text + past
        case Forget(request=request):
            ids = request.source_ids
            text = "everything" if ids is None else ", ".join(quoted(texts[id]) for id in ids)
            return request.now, request.scope, "forget", text
        case Share(grant=grant) | Revoke(grant=grant):
            text = grant_in_words(grant, [texts[id] for id in grant.source_ids or ()])
            return grant.time, grant.owner, type(one).__name__.lower(), text
        case Consolidate(request=request) | Export(request=request):
            return request.now, request.scope, type(one).__name__.lower(), ""
    return None, None, type(one).__name__.lower(), ""


def _abridged(lines: Sequence[str]) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return list(lines)
    half = _MOST_LINES // 2
    return [*lines[:half], f"... {plural(len(lines) - 2 * half, 'more line')} ...", *lines[-half:]]
