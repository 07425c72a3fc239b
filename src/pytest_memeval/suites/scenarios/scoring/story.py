"""A probe in words: what was told, asked and expected, and what came back."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.case import Ask, Consolidate, Forget, Restart, Revoke, Share, Step
from pytest_memeval.cases.grants import covers
from pytest_memeval.cases.result import SHOWN_CHARACTERS, Moment, Retrieved
from pytest_memeval.contract import Event, Fact, Grant, Scope
from pytest_memeval.suites.scenarios.checks import Check, Checks
from pytest_memeval.suites.scenarios.scoring.background import returned
from pytest_memeval.suites.scenarios.scoring.diagnosis import Problem, quoted
from pytest_memeval.suites.scenarios.scoring.history import History, Reading, erases, scope_name
from pytest_memeval.suites.scenarios.scoring.rules import Judged
from pytest_memeval.suites.scenarios.script import full_text
from pytest_memeval.text import plural, shorten

_MOST_MOMENTS = 6
_MOST_ITEMS = 10
_MOST_VALUES = 4
_NOTES = {
    "leaked": "leaked",
    "not_revoked": "revoked",
    "not_erased": "forgotten",
    "future_value": "future",
    "stale_value": "stale",
    "expired_value": "expired",
    "outranked": "ranked above",
}


def told(checks: Checks, judged: Judged, problem: Problem | None) -> list[Moment]:
    """The steps before this read that its expectation rests on."""
    reading = judged.reading
    basis = [one for _, one in reading.history.named(checks.rests_on, reading.number)]
    # With many statements, keep to those that bear on this read, and then on this problem.
    at_fault = [problem.value] if problem and problem.value else []
    for values in (judged.check.values, [*at_fault, *judged.check.present], at_fault):
        if len(basis) > _MOST_MOMENTS:
            telling = {one.id for value in values for one in reading.sources(value)}
            basis = [one for one in basis if one.id in telling] or basis
    shown = basis[-_MOST_MOMENTS:]
    history = reading.history
    statements = history.named((one.id for one in shown), reading.number)
    changes = history.changes(statements[0][0], reading.number) if statements else []
    # A grant of a whole scope may come before what it shares.
    earlier = history.changes(0, statements[0][0]) if statements and history.has_scopes else []
    changes = [*(pair for pair in earlier if isinstance(pair[1], Share | Revoke)), *changes]
    moments: list[Moment] = []
    for _, step in sorted([*statements, *changes], key=lambda pair: pair[0]):
        if isinstance(step, Event | Fact):
            moments.append(_statement(step, judged.check.values, history))
        elif isinstance(step, Share | Revoke):
            if step.grant.reader == reading.scope or any(covers(step.grant, t) for t in shown):
                moments.append(_grant(step, history))
        elif (change := _change(step, shown, history)) and change != moments[-1]:
            moments.append(change)
    if len(moments) > _MOST_MOMENTS + 2:
        return [*moments[:_MOST_MOMENTS], *moments[-2:]]
    return moments


def background(judged: Judged, told: Sequence[Moment]) -> tuple[tuple[Moment, ...], int]:
    """The events besides `told` that came back, and how many are in neither."""
    reading = judged.reading
    events = returned(reading, _MOST_ITEMS) if isinstance(reading.step, Ask) else []
    moments = (_statement(one, judged.check.values, reading.history) for _, one in events)
    others = tuple(moment for moment in moments if moment not in told)
    shown = len(others) + sum(moment.is_event for moment in told)
    return others, reading.told_count - shown


def asked(reading: Reading) -> Moment:
    action, text = "export", "all that the scope holds"
    if isinstance(reading.step, Ask):
        action, text = "ask", shorten(reading.step.query.text, SHOWN_CHARACTERS)
    if reading.as_of:
        text += f" (as of {reading.as_of.isoformat(' ', 'seconds')})"
    scope = _scope(reading.scope, reading.history)
    return Moment(time=reading.now.isoformat(), action=action, text=text, scope=scope)


def expected(check: Check) -> str:
    return "; ".join(_demands(check))


def evidence(judged: Judged) -> list[Retrieved]:
    reading = judged.reading
    notes = {
        problem.place: _NOTES.get(problem.cause, problem.cause.replace("_", " "))
        for problem in reversed(judged.problems)
    }
    items, served = [], reading.served
    for place, (item, given) in enumerate(zip(served.statements, served.items, strict=True)):
        note = notes.get(place) or ("expected" if judged.is_wanted(place) else None)
        if note is None and given.current is False:
            note = "marked past"
        if note is None and place >= min(served.whole, served.ranked):
            note = "over budget" if place < served.ranked else "past top-k"
        # An export has no ranks, so only the items that matter are worth showing.
        if note or isinstance(reading.step, Ask):
            items.append(Retrieved(text=_excerpt(item.text, judged.check.values), note=note))
        if len(items) == _MOST_ITEMS:
            break
    return items


def _demands(check: Check) -> Iterator[str]:
    if check.abstain:
        yield "no evidence"
    if check.present:
        yield _listed(check.present) + (" at rank 1" if check.first else " present")
    for values, demand in (
        (check.absent, "{} absent"),
        (check.stale, "{} not served as current"),
        (check.ahead_of, "ranked above {}"),
        (check.negated, "{} with a negation"),
        (check.affirmed, "{} without a negation"),
        (check.hearsay, "{} not credited to the user"),
        (check.once, "{} stored once"),
        (check.replaces, "linked to the {} that it supersedes"),
    ):
        if values:
            yield demand.format(_listed(values))
    for wanted, demand in (
        (check.paired, "each with its own"),
        (check.limited, "at most top_k statements"),
        (check.cites, "citing its source"),
        (check.complete, "with none left out"),
        (check.descending, "with scores that do not rise"),
        (check.dated, "dated when it was told"),
        (check.conflict, "linked as a conflict"),
        (check.conflict is False, "not linked as a conflict"),
    ):
        if wanted:
            yield demand


def _listed(values: Sequence[str]) -> str:
    more = len(values) - _MOST_VALUES
    return ", ".join(map(quoted, values[:_MOST_VALUES])) + (f" and {more} more" if more > 0 else "")


def _statement(one: Event | Fact, values: Sequence[str], history: History) -> Moment:
    if isinstance(one, Event):
        action: str = one.role if one.source == "chat" else one.source
        text = _excerpt(full_text(one), values)
    else:
        action, text = "replace" if one.supersedes else "write", _excerpt(one.text, values)
        if one.kind == "core":
            text += " (core)"
        if one.expires:
            text += f" (expires {one.expires.isoformat(' ', 'seconds')})"
    scope = _scope(one.scope, history)
    return Moment(time=one.time.isoformat(), action=action, text=text, scope=scope)


def _change(step: Step, shown: Sequence[Event | Fact], history: History) -> Moment | None:
    if isinstance(step, Restart):
        return Moment(time="", action="restart")
    if not isinstance(step, Forget | Consolidate):
        return None
    action, text = "consolidate" if isinstance(step, Consolidate) else "forget", ""
    if action not in history.recording.capabilities:
        return None
    if isinstance(step, Forget):
        ids, erased = step.request.source_ids, [one for one in shown if erases(step, one)]
        text = "everything" if ids is None else plural(len(ids), "id")
        if ids and erased:
            text += f": {quoted(erased[0].text)}" + (", ..." if len(ids) > 1 else "")
    scope = _scope(step.request.scope, history)
    return Moment(time=step.request.now.isoformat(), action=action, text=text, scope=scope)


def grant_in_words(grant: Grant, texts: Sequence[str]) -> str:
    """`texts` are those of the statements that it names."""
    named = ", ".join([*(quoted(text, 40) for text in texts[:2]), *["..."] * (len(texts) > 2)])
    return f"{'everything' if grant.source_ids is None else named} to {scope_name(grant.reader)}"


def _grant(step: Share | Revoke, history: History) -> Moment:
    grant = step.grant
    named = history.named(grant.source_ids or (), len(history.steps))
    return Moment(
        time=grant.time.isoformat(),
        action="share" if isinstance(step, Share) else "revoke",
        text=grant_in_words(grant, list(dict.fromkeys(one.text for _, one in named))),
        scope=scope_name(grant.owner),
    )


def _scope(scope: Scope, history: History) -> str | None:
    return scope_name(scope) if history.has_scopes else None


def _excerpt(text: str, values: Sequence[str]) -> str:
    """A long text from just before the first value in it."""
    if len(text) > SHOWN_CHARACTERS:
        lower = text.lower()
        start = min((at for v in values if (at := lower.find(v.lower())) >= 0), default=0)
        text = f"...{text[start - 40 :]}" if start > 60 else text
    return shorten(text, SHOWN_CHARACTERS)
