"""Why a value is missing, or why it should not have come back, as far as the evidence shows."""

from collections.abc import Iterable
from dataclasses import dataclass

from pytest_memeval.cases.case import Ask, Consolidate, Forget, Restart, Revoke, Share
from pytest_memeval.cases.result import Quote
from pytest_memeval.contract import Event, Fact
from pytest_memeval.suites.scenarios.scoring.history import Reading, scope_name
from pytest_memeval.text import one_line

# Stable code -> meaning. A probe with several problems reports the one that is listed first.
CAUSES = {
    "leaked": "content of another scope came back",
    "not_revoked": "content of another scope came back after its grant was revoked",
    "not_erased": "content came back after it was to be forgotten",
    "future_value": "a question about the past saw what was told later",
    "refused": "the engine refused the write",
    "lost": "an earlier read had the value, and the export now lacks it",
    "never_stored": "the export lacks the value, and no earlier read had it",
    "not_shared": "a value that a grant covers did not come back",
    "stale_value": "a replaced value was served as current",
    "expired_value": "a value was served as current after its time was up",
    "cut_by_budget": "the value was retrieved, but past the token budget",
    "marked_past": "a value that still holds is marked or worded as past",
    "outranked": "the value is stored, but other statements took its place",
    "not_retrieved": "the value is stored, and was left out although there was room",
    "missing": "the value did not come back, and no export tells why",
    "no_abstention": "evidence came back for a question that the memory cannot answer",
    "unwanted": "a near miss came back, or something that was not to be kept",
    "wrong_speaker": "words were credited to the wrong person",
    "meaning_reversed": "a negation was dropped or added, or a fact became a plan or a question",
    "duplicated": "one statement is stored more than once",
    "over_limit": "the engine gave more than top-k statements",
    "wrong_score": "scores rise down the list",
    "wrong_source": "an item does not cite the step that told it",
    "wrong_time": "an item does not carry the time at which it was told",
    "missing_link": "`supersedes` or `conflicts_with` does not name the other fact",
    "false_conflict": "facts that agree are linked as a conflict",
}


_MISREADINGS = {"former": "marked_past", "someone else's": "wrong_speaker"}
_CHANGES = {
    Restart: "a restart",
    Forget: "a forget",
    Consolidate: "consolidation",
    Share: "a grant",
    Revoke: "a revocation",
}


@dataclass(frozen=True, slots=True)
class Problem:
    cause: str
    reason: str
    # The value at fault, and the place in the evidence of the statement at fault.
    value: str | None = None
    place: int | None = None
    # How that statement was read, where the verdict rests on it.
    quote: Quote | None = None


def quoted(text: str, width: int = 60) -> str:
    return f'"{one_line(text, width)}"'


def why_missing(value: str, reading: Reading) -> Problem:
    cause, reason = _why_missing(value, reading)
    hint = "" if reading.sources(value) else " Nothing told so far holds it: check its spelling."
    if not hint and not reading.own_sources(value):
        teller = scope_name(reading.sources(value)[0].scope)
        hint = f" It was told in the scope {teller}, and no grant covers it."
    return Problem(cause, f"{quoted(value)} {reason}.{hint}", value)


def why_misread(quote: Quote, place: int, reading: Reading) -> Problem:
    """For a wanted value that came back, but not as true."""
    cause = _MISREADINGS.get(quote.stance, "meaning_reversed")
    how = f"marked {quote.words}" if quote.words == "current=False" else f"given as {quote.stance}"
    reason = f"{quoted(quote.value)} still holds, but is {how}{_rank(place, reading)}."
    return Problem(cause, reason, quote.value, place, quote)


def why_unwanted(value: str, place: int | None, reading: Reading) -> Problem:
    """For a value that had to be absent."""
    sources, own = reading.sources(value), reading.own_sources(value)
    if not own and (revoked := list(filter(reading.was_revoked, sources))):
        owner = scope_name(revoked[0].scope)
        cause, reason = "not_revoked", f"came back after {owner} revoked the grant"
    elif sources and not own:
        cause, reason = "leaked", f"leaked from the scope {scope_name(sources[0].scope)}"
    elif own and all(reading.was_erased(told) for told in own):
        cause, reason = "not_erased", "came back after it was forgotten"
    elif own and reading.was_asked_to_forget(own[-1]):
        cause, reason = "not_erased", "came back after the user asked that it be forgotten"
    elif own and _is_future(own, reading):
        cause, reason = "future_value", "came back for a time before it was told"
    elif own and _has_expired(own, reading):
        cause, reason = "expired_value", "came back after it expired"
    elif any(map(reading.was_replaced, own)):
        cause, reason = "stale_value", "came back after it was replaced"
    else:
        cause, reason = "unwanted", "came back, and should not have"
    return Problem(cause, f"{quoted(value)} {reason}{_rank(place, reading)}.", value, place)


def why_stale(value: str, place: int, reading: Reading, successors: Iterable[str]) -> Problem:
    """For a value that was served as current, where one of `successors` was expected."""
    own = reading.own_sources(value)
    if not own or _is_future(own, reading) or all(map(reading.was_erased, own)):
        return why_unwanted(value, place, reading)
    newer = (told for other in successors for told in reading.own_sources(other))
    replaced = any(told.time >= own[0].time for told in newer)
    if _has_expired(own, reading) or not (replaced or any(map(reading.was_replaced, own))):
        cause, reason = "expired_value", f"{quoted(value)} no longer holds, but is"
    else:
        cause, reason = "stale_value", f"The old value {quoted(value)} is"
    return Problem(cause, f"{reason} served as current{_rank(place, reading)}.", value, place)


def _why_missing(value: str, reading: Reading) -> tuple[str, str]:
    served, refusals = reading.served, reading.history.recording.refusals
    own = reading.own_sources(value)
    if own and all(told.id in refusals for told in own):
        return "refused", f"is missing: the engine refused the write ({refusals[own[0].id]})"
    if places := [place for place in served.holding(value) if reading.counts(served.items[place])]:
        if places[0] < served.ranked:
            return "cut_by_budget", "was retrieved, but lies past the token budget"
        return "outranked", f"is in statement {places[0] + 1:,}, past top-k ({served.ranked})"
    export = reading.export()
    stores = [served, export.served] if export else [served]
    held = [one.items[place] for one in stores for place in one.holding(value)]
    if held and not any(map(reading.counts, held)):
        return "marked_past", "still holds, but is marked current=False"
    if held and isinstance(reading.step, Ask):
        if served.ranked < reading.step.query.top_k:
            return "not_retrieved", "is stored, but was not retrieved"
        return "outranked", f"is stored, but outranked by {quoted(served.statements[0].text, 50)}"
    # An export need not list what is shared, so it cannot tell more.
    if own and all(told.scope != reading.scope for told in own):
        owner = scope_name(own[0].scope)
        if refused := [refusals[grant.id] for grant in reading.grants if grant.id in refusals]:
            return "refused", f"is missing: the engine refused the grant ({refused[0]})"
        return "not_shared", f"is shared by {owner}, but did not come back"
    seen = reading.last_serving(value)
    since = "" if seen is None else _changes(reading, seen)
    if export is None:
        was = f", although it did before{since}" if seen is not None else ""
        return "missing", f"did not come back{was}"
    if seen is not None:
        return "lost", f"was stored{f' before{since}' if since else ' earlier'}, and no longer is"
    if reading.as_of:
        return "missing", "did not come back, and the export lacks it or leaves out history"
    told_at = max((n for n, told in reading.history.telling(value) if told in own), default=0)
    if since := _changes(reading, told_at):
        return "never_stored", f"is not stored: it never was, or was lost in{since}"
    return "never_stored", "was never stored"


def _changes(reading: Reading, start: int) -> str:
    """What happened to the memory since step `start`, apart from writes."""
    kinds = {type(step) for _, step in reading.history.changes(start, reading.number)}
    names = " or ".join(name for kind, name in _CHANGES.items() if kind in kinds)
    return f" {names}" if names else ""


def _is_future(sources: list[Event | Fact], reading: Reading) -> bool:
    return reading.as_of is not None and all(told.time > reading.as_of for told in sources)


def _has_expired(sources: list[Event | Fact], reading: Reading) -> bool:
    time = reading.as_of or reading.now
    return all(isinstance(t, Fact) and t.expires is not None and t.expires <= time for t in sources)


def _rank(place: int | None, reading: Reading) -> str:
    if place is None:
        return ""
    return f" (rank {place + 1})" if isinstance(reading.step, Ask) else " (in the export)"
