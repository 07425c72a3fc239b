"""A shrunk violation in words."""

from collections.abc import Iterator

from pytest_memeval.cases.case import Ask, Consolidate, Export, Forget, Restart, Revoke, Share
from pytest_memeval.cases.findings import name_of
from pytest_memeval.cases.result import SHOWN_CHARACTERS, Finding, Moment, Retrieved
from pytest_memeval.contract import Event, Fact, Scope
from pytest_memeval.redact import redact_known
from pytest_memeval.suites.explore.marks import marks_of
from pytest_memeval.suites.explore.scenario import check_of, scenario_of
from pytest_memeval.suites.explore.suspect import RAISED, UNCLEAR, Suspect
from pytest_memeval.suites.explore.timeline import (
    ROOMY,
    Crowd,
    Piece,
    Told,
    all_told,
    clock_of,
    scopes_in,
)
from pytest_memeval.suites.explore.trials import Violation
from pytest_memeval.suites.explore.words import values_in
from pytest_memeval.suites.scenarios.scoring.history import scope_name
from pytest_memeval.suites.scenarios.scoring.story import expected
from pytest_memeval.suites.scenarios.script import told_in
from pytest_memeval.text import encodable, one_line, plural, printable, shorten

UNSTEADY = "unsteady"

_MOST_ITEMS = 5
_REASONS = {
    "leaked": "{} came back, and only another scope was told it.",
    "not_revoked": "{} came back after its grant was revoked.",
    "not_erased": "{} came back after it was forgotten.",
    "future_value": "{} came back for a time before it was told.",
    "invented": "{} came back, and nobody was told it.",
    "stale_value": "{} is served as current, though it was replaced.",
    "expired_value": "{} is served as current after it expired.",
    "missing": "{} holds, and is not given although there was room.",
    "duplicated": "{} comes back more often than it was told.",
    "wrong_source": "{} comes back without the id of what told it.",
    "over_limit": "The engine gave more items than top_k.",
    UNCLEAR: "{} no longer holds, and it is unclear whether the reply says so.",
}
# The most harmful first.
CAUSES = (*list(_REASONS)[:3], RAISED, *list(_REASONS)[3:])


def finding_of(violation: Violation, *, is_steady: bool) -> Finding:
    suspect = violation.suspect
    name = name_of(suspect.cause, marks_of(suspect) if is_steady else [UNSTEADY])
    if violation.error:
        reason = violation.error.partition("\n")[0]
    else:
        reason = _REASONS[suspect.cause].format(f'"{one_line(suspect.value or "", 40)}"')
    if not is_steady:
        reason += " Played again, the same steps did not always show it."
    return Finding(
        name=name,
        outcome="undecided" if suspect.cause == UNCLEAR else "failed",
        reason=reason,
        story=list(_story(suspect)),
        expected="no exception" if violation.error else expected(check_of(suspect)),
        evidence=_evidence(violation),
        scenario=redact_known(scenario_of(suspect, name, reason)),
    )


def _evidence(violation: Violation) -> list[Retrieved]:
    value = violation.suspect.value
    items = [
        Retrieved(
            text=shorten(item.text, SHOWN_CHARACTERS),
            note="marked past" if item.current is False else "at fault" if is_it else None,
        )
        for item in (violation.reply.evidence if violation.reply else ())
        for is_it in [value in values_in(item.text)]
    ]
    return (
        sorted(items, key=lambda item: item.note is None)[:_MOST_ITEMS]
        if items[_MOST_ITEMS:]
        else items
    )


def _story(suspect: Suspect) -> Iterator[Moment]:
    has_scopes = len(scopes_in(suspect.timeline)) > 1
    values = {told.id: one_line(values_in(told.text)[0], 40) for told in all_told(suspect.timeline)}
    sent: set[str] = set()
    for piece in suspect.timeline:
        for action, text, scope, told in _lines(piece, values, sent):
            time = None if action == "retry" else told.time if told else clock_of(piece)
            yield Moment(
                time=time.isoformat() if time else "",
                action=action,
                text=text,
                scope=repr(scope_name(scope)).strip("'") if scope and has_scopes else None,
            )


def _lines(
    piece: Piece, values: dict[str, str], sent: set[str]
) -> Iterator[tuple[str, str, Scope | None, Told | None]]:
    match piece:
        case Crowd():
            first, *rest = all_told([piece])
            like = _statement(rest[0] if rest else first, values)
            yield plural(len(rest) + 1, "statement"), f"such as {like}", first.scope, first
        case Restart():
            yield "restart", "", None, None
        case Consolidate() | Export():
            yield type(piece).__name__.lower(), "", piece.request.scope, None
        case Forget():
            ids = piece.request.source_ids
            named = [values[id] for id in ids or ()]
            text = "everything" if ids is None else ", ".join(named)
            yield (
                "forget",
                plural(len(named), "id") if named[4:] else text,
                piece.request.scope,
                None,
            )
        case Share(grant) | Revoke(grant):
            text = ", ".join(values[id] for id in grant.source_ids or ()) or "everything"
            reader = repr(scope_name(grant.reader)).strip("'")
            yield type(piece).__name__.lower(), f"{text} to {reader}", grant.owner, None
        case Ask():
            query = piece.query
            notes = (
                [f"as of {query.as_of.isoformat(' ')}".removesuffix("+00:00")]
                if query.as_of
                else []
            )
            notes += [f"top_k {query.top_k}"] * (query.top_k != ROOMY)
            yield "ask", _noted(query.text, notes), query.scope, None
        case _:
            for place, told in enumerate(told_in(piece)):
                action = "write" if isinstance(told, Fact) else "say" if not place else "and say"
                if told.id in sent:
                    yield "retry", values[told.id], told.scope, told
                else:
                    yield action, _statement(told, values), told.scope, told
                sent.add(told.id)


def _statement(told: Told, values: dict[str, str]) -> str:
    if isinstance(told, Event):
        voice = [told.role, told.source, told.speaker]
        return _noted(told.text, [part for part in voice if part and part not in ("user", "chat")])
    notes = [f"replaces {values[told.supersedes]}"] if told.supersedes else []
    notes += [told.kind] * (told.kind != "fact")
    notes += (
        [f"expires {told.expires.isoformat(' ')}".removesuffix("+00:00")] if told.expires else []
    )
    return _noted(told.text, notes)


def _noted(text: str, notes: list[str]) -> str:
    """Odd characters are spelled out, since they may be what matters. A long text keeps its end."""
    shown = encodable(printable(text).replace("\n", "\\n").replace("\t", "\\t"))
    shown = shown if len(shown) <= 70 else f"({len(text):,} characters) ...{shown[-45:]}"
    return f"{shown} ({', '.join(notes)})" if notes else shown
