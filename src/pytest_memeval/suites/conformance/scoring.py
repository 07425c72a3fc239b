"""Scoring the conformance suite: the first demand that is not met names the mistake."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, timedelta

from pytest_memeval.cases.case import (
    Ask,
    Case,
    Export,
    Forget,
    Ingest,
    Pause,
    Probe,
    Reset,
    Restart,
    Revoke,
    Share,
    Step,
    Write,
)
from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.cases.result import SHOWN_CHARACTERS, Moment, Retrieved, Score
from pytest_memeval.contract import Evidence, Scope
from pytest_memeval.suites.conformance.rules import (
    AtMost,
    Cites,
    Dated,
    Demand,
    Has,
    HasAny,
    Lacks,
    NotLast,
    Rule,
)
from pytest_memeval.suites.conformance.script import BACKGROUND
from pytest_memeval.text import shorten


class RuleScorer:
    def score(self, case: Case, recording: Recording, probes: Sequence[Probe]) -> dict[str, Score]:
        return {
            probe.ref.id: _score(case, recording, probe, probe.expect)
            for probe in probes
            if isinstance(probe.expect, Rule)
        }


def _score(case: Case, recording: Recording, probe: Probe, rule: Rule) -> Score:
    replies = recording.replies
    unmet = next((demand for demand in rule.demands if not _met(demand, replies)), None)
    if reason := _unsupported(probe, rule, recording, unmet):
        return Score(outcome="unsupported", reason=reason)
    shown = unmet or rule.demands[-1]
    told, asked = _timeline(case, shown.read)
    score = Score(
        outcome="passed",
        about=rule.about,
        told=told,
        asked=asked,
        expected=_expected(shown),
        evidence=[_retrieved(item, shown) for item in replies[shown.read].evidence],
    )
    if unmet is None:
        return score
    reason, cause = unmet.mistake.explanation, unmet.mistake.code
    if isinstance(unmet, AtMost):
        reason = f"{replies[unmet.read].returned} items came back: {reason}"
    elif isinstance(unmet, Has | HasAny) and recording.refusals:
        refusal = next(iter(recording.refusals.values()))
        reason, cause = f"The engine refused an ordinary write ({refusal}).", "refused"
    return score.model_copy(update={"outcome": "failed", "reason": reason, "cause": cause})


def _unsupported(
    probe: Probe, rule: Rule, recording: Recording, unmet: Demand | None
) -> str | None:
    for read in probe.reads:
        if reason := recording.replies[read].unsupported:
            return reason
    point = rule.demands[-1]
    if isinstance(point, AtMost) and recording.uncut:
        return "the full-context control is not held to top-k"
    if isinstance(point, Dated) and unmet is None:
        items = _giving(recording.replies[point.read], point.value)
        if not any(item.time for item in items):
            return "the adapter's evidence has no `time`"
    return None


def _met(demand: Demand, replies: Mapping[str, Reply]) -> bool:
    reply = replies[demand.read]
    match demand:
        case Has():
            return bool(_giving(reply, demand.value))
        case HasAny():
            return any(_giving(replies[read], value) for read, value in demand.pairs)
        case Lacks():
            items = _giving(reply, demand.value)
            return all(demand.history_allowed and item.current is False for item in items)
        case AtMost():
            return reply.returned <= demand.count
        case Cites():
            # Whether the value comes back at all is another demand's concern.
            items = _giving(reply, demand.value)
            return not items or any(demand.value in item.source_ids for item in items)
        case Dated():
            times = [item.time for item in _giving(reply, demand.value) if item.time]
            aware = (time if time.tzinfo else time.replace(tzinfo=UTC) for time in times)
            return all(abs(time - demand.time) <= timedelta(days=1) for time in aware)
        case NotLast():
            return not all(_comes_last(replies[read], value) for read, value in demand.pairs)


def _giving(reply: Reply, value: str) -> list[Evidence]:
    return [item for item in reply.evidence if value.casefold() in item.text.casefold()]


def _comes_last(reply: Reply, value: str) -> bool:
    items = _giving(reply, value)
    return len(reply.evidence) > 1 and len(items) == 1 and items[0] is reply.evidence[-1]


def _expected(demand: Demand) -> str:
    match demand:
        case Has():
            return f'"{demand.value}"'
        case HasAny():
            return " or ".join(f'"{value}"' for _, value in demand.pairs)
        case Lacks():
            return f'no "{demand.value}"{" as current" if demand.history_allowed else ""}'
        case AtMost():
            return f"at most {demand.count} items"
        case Cites():
            return f'"{demand.value}", with the id that it was stored under in source_ids'
        case Dated():
            return f'"{demand.value}", with the time {demand.time:%Y-%m-%d}'
        case NotLast():
            return f'"{demand.pairs[0][1]}" before the other items'


def _retrieved(item: Evidence, demand: Demand) -> Retrieved:
    note = None
    if isinstance(demand, Cites):
        # The player puts a "?" before an id that it never gave out.
        cited = (
            f"unknown id {one[1:41]}" if one.startswith("?") else f"the id of {one}"
            for one in item.source_ids[:3]
        )
        note = f"cites {', '.join(cited) or 'nothing'}"
    elif isinstance(demand, Dated) and item.time:
        note = f"dated {item.time:%Y-%m-%d}"
    return Retrieved(text=shorten(item.text, SHOWN_CHARACTERS), note=note)


def _timeline(case: Case, read: str) -> tuple[list[Moment], Moment]:
    """What happened before a read, and the read itself."""
    scoped = any("scopes" in probe.needs for probe in case.probes)

    def moment(action: str, text: str, time: str = "", scope: Scope | None = None) -> Moment:
        name = _name(scope) if scoped and scope else None
        return Moment(time=time, action=action, text=text, scope=name)

    told: list[Moment] = []
    for step in case.steps:
        if isinstance(step, Ask) and step.id == read:
            query = step.query
            past = f" (as of {query.as_of:%Y-%m-%d})" if query.as_of else ""
            return told, moment("ask", query.text + past, query.now.isoformat(), query.scope)
        if isinstance(step, Export) and step.id == read:
            return told, moment("export", "", step.request.now.isoformat())
        told += [moment(*parts) for parts in _parts(step) if parts[1] not in BACKGROUND.values()]
    raise LookupError(read)


def _name(scope: Scope) -> str:
    return "/".join(filter(None, [scope.user, scope.workspace, scope.project]))


def _parts(step: Step) -> Iterator[tuple[str, str, str, Scope | None]]:
    match step:
        case Ingest():
            yield from ((e.role, e.text, e.time.isoformat(), e.scope) for e in step.events)
        case Write(fact):
            until = f" (expires {fact.expires:%Y-%m-%d})" if fact.expires else ""
            yield "write", fact.text + until, fact.time.isoformat(), fact.scope
        case Forget(request):
            yield "forget", _named(request.source_ids), request.now.isoformat(), request.scope
        case Share(grant) | Revoke(grant):
            what = f"{_named(grant.source_ids)}, to {_name(grant.reader)}"
            yield type(step).__name__.lower(), what, grant.time.isoformat(), grant.owner
        case Pause():
            yield "pause", f"{step.seconds:g} s of real time", "", None
        case Reset() | Restart():
            yield type(step).__name__.lower(), "", "", None


def _named(ids: Sequence[str] | None) -> str:
    return f"the event about {', '.join(ids)}" if ids else "the whole scope"
