"""Turning a scenario's steps into concrete ones: ids, times, scopes and filled-in text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import TypeGuard

from pytest_memeval.cases.case import (
    Ask,
    Consolidate,
    Export,
    Forget,
    Ingest,
    Restart,
    Revoke,
    Share,
    Together,
    Write,
)
from pytest_memeval.contract import Event, Fact, Grant, Query, Request, Scope
from pytest_memeval.errors import suggest
from pytest_memeval.suites.scenarios import spec
from pytest_memeval.suites.scenarios.reader import ScenarioError
from pytest_memeval.suites.scenarios.script import Beat, NewCall, Noise
from pytest_memeval.suites.scenarios.templates import Draw
from pytest_memeval.text import one_line
from pytest_memeval.times import Duration

_FLOOD = 50
START = datetime(2023, 3, 6, 9, tzinfo=UTC)
DEFAULT_SCOPE = Scope(user="sam")
MOST_ITEMS = 200_000
MOST_CHARACTERS = 50_000_000

_TICK = Duration(seconds=60)
_NOT_IN_KEYS = re.compile(
    "my|our|an|the|is|are|am|was|has|have|to|of|at|in|on|for|and|that|this|these|days|being"
    "|record|note|name|named|called|use|go|now|new|from"
)


@dataclass(frozen=True, kw_only=True)
class Read:
    """An ask or export, with what its step expects."""

    id: str
    step: spec.AskStep | spec.ExportStep
    # Which step it is, and which of the values of a list it was asked for.
    number: int
    round: int | None


@dataclass(kw_only=True)
class Timeline:
    track: str
    # None when the scenario declares no values, so that its text is literal.
    draw: Draw | None
    top_k: int
    budget: int
    beats: list[Beat] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    # A step's id -> what it told. That is several things if it names a list of values.
    named: dict[str, list[Event | Fact]] = field(default_factory=dict)
    grants: dict[str, list[Grant]] = field(default_factory=dict)
    ids: set[str] = field(default_factory=set)
    # The events of each statement that floods the memory with plain talk.
    floods: list[Event] = field(default_factory=list)
    clock: datetime = START
    _session: str | None = None
    _counts: Counter[object] = field(default_factory=Counter)

    def add(self, step: spec.Timed, number: int) -> None:
        if step.at and step.after:
            raise ScenarioError("has both `at` and `after`. Keep one.")
        self.clock = step.at or (step.after or _TICK).after(self.clock)
        goes_on = isinstance(step, spec.Statement | spec.NoiseStep | spec.RetryStep)
        if step.at or step.after or getattr(step, "session", None) is not None or not goes_on:
            self._session = None
            if goes_on:
                self.beats.append(NewCall())
        self.beats.extend(self._beats(step, number))

    def texts(self, template: str, round: int | None = None) -> list[str]:
        """One text for each value of the list that `template` names, or that for `round`."""
        if self.draw is None:
            return [template]
        rounds = range(self.draw.rounds(template)) if round is None else [round]
        return [self._counted(self.draw.fill(template, number)) for number in rounds]

    def lookup(self, name: str) -> list[Event | Fact]:
        if name not in self.named:
            advice = suggest(name[:100], list(self.named)[:30]) if self.named else ""
            raise ScenarioError(
                f"no earlier statement has the id {one_line(name, 40)!r}. "
                + (advice or "Give one an `id`.")
            )
        return self.named[name]

    def _beats(self, step: spec.Timed, number: int) -> Iterator[Beat]:
        match step:
            case spec.RetryStep() if step.retry in self.grants:
                yield from map(Share, self._granted(step.retry))
            case spec.Statement() | spec.RetryStep():
                yield from (t if isinstance(t, Event) else Write(t) for t in self._told(step))
            case spec.TogetherStep():
                yield Together(tuple(self._overlapping(step)))
            case spec.NoiseStep():
                yield self._noise(step)
            case spec.ConsolidateStep():
                self._grow("items", step.consolidate, MOST_ITEMS)
                yield from [Consolidate(self._request(step))] * step.consolidate
            case spec.ForgetStep():
                yield Forget(self._request(step, self._ids_or_all(step.forget)))
            case spec.ShareStep():
                yield from map(Share, self._new_grants(step))
            case spec.RevokeStep():
                yield from (Revoke(replace(g, time=self.clock)) for g in self._granted(step.revoke))
            case spec.RestartStep(restart=True):
                yield Restart()
            case spec.AskStep():
                yield from self._asks(step, number)
            case spec.ExportStep(export=True):
                id = self._new_id(step.id, "export")
                self.reads.append(Read(id=id, step=step, number=number, round=None))
                yield Export(id, self._request(step))

    def _overlapping(self, step: spec.TogetherStep) -> Iterator[Ingest | Write]:
        for inner in step.together:
            if inner.at or inner.after:
                raise ScenarioError("overlapping steps share a time. Use `dated`, or set it here.")
            self._session = None
            yield from (
                Ingest((t,)) if isinstance(t, Event) else Write(t) for t in self._told(inner)
            )
        self._session = None

    def _told(self, step: spec.Statement | spec.RetryStep) -> list[Event | Fact]:
        if isinstance(step, spec.RetryStep):
            self._grow("items", len(again := self.lookup(step.retry)), MOST_ITEMS)
            self._session = again[-1].session if isinstance(again[-1], Event) else None
            return again
        verb = next(verb for verb in ("say", "write", "tell") if hasattr(step, verb))
        texts = self.texts(getattr(step, verb))
        told: list[Event | Fact] = []
        for round, text in enumerate(texts):
            self.clock += timedelta(seconds=1 if round else 0)
            id = self._new_id(step.id, "told", round if len(texts) > 1 else None)
            if isinstance(step, spec.FactKeys) and (verb == "write" or self.track == "scripted"):
                told.append(self._fact(step, id, text, round))
            elif isinstance(step, spec.EventKeys):
                told.append(self._event(step, id, text, round))
        if step.id:
            self.named[step.id] = told
        if len(told) >= _FLOOD and getattr(step, "session", None) is None:
            self.floods += (event for event in told if _is_plain_talk(event))
        return told

    def _event(self, step: spec.EventKeys, id: str, text: str, round: int) -> Event:
        if step.session is not None:
            self._session = self._optional(step.session, round)
        return Event(
            id=id,
            text=text,
            time=step.dated or self.clock,
            scope=self._scope(step, round),
            session=self._open_session(),
            role=step.role,
            speaker=self._optional(step.speaker, round),
            source=step.source,
        )

    def _fact(self, step: spec.FactKeys, id: str, text: str, round: int) -> Fact:
        scope, time = self._scope(step, round), step.dated or self.clock
        olds = self.lookup(step.supersedes) if step.supersedes else None
        old = olds[round % len(olds)] if olds else None
        declared = self.draw.values.values() if self.draw else ()
        choices = (values[round % len(values)] for values in declared)
        # Names and codes are values. Common nouns and phrases belong in the key.
        drawn = [v for v in choices if v in text and not v.islower() and " " not in v]
        key = self._optional(step.key, round) or (old.key if isinstance(old, Fact) else None)
        return Fact(
            id=id,
            key=key or self._new_key(text, drawn, scope),
            value=self._optional(step.value, round) or (drawn[0] if len(drawn) == 1 else text),
            text=text,
            time=time,
            scope=scope,
            kind=step.kind,
            supersedes=old.id if old else None,
            expires=step.expires.after(time)
            if isinstance(step.expires, Duration)
            else step.expires,
        )

    def _new_key(self, text: str, drawn: list[str], scope: Scope) -> str:
        """The text's first words, less its values. A repeated key would suggest a conflict."""
        words = [w for w in re.findall(r"\w\w+", text[:200]) if not any(v in w for v in drawn)]
        plain = [word.lower() for word in words if not _NOT_IN_KEYS.fullmatch(word.lower())]
        key = "_".join(plain[:4]) or "note"
        self._counts[scope, key] += 1
        return key if self._counts[scope, key] == 1 else f"{key}_{self._counts[scope, key]}"

    def _noise(self, step: spec.NoiseStep) -> Noise:
        self._grow("items", step.noise, MOST_ITEMS)
        start, self.clock = self.clock, self.clock + timedelta(seconds=10 * step.noise)
        scope, session = self._scope(step), self._open_session()
        return Noise(items=step.noise, scope=scope, start=start, end=self.clock, session=session)

    def _asks(self, step: spec.AskStep, number: int) -> Iterator[Ask]:
        texts = self.texts(step.ask)
        for place, text in enumerate(texts):
            round = place if len(texts) > 1 else None
            id = self._new_id(step.id, "ask", round)
            self.reads.append(Read(id=id, step=step, number=number, round=round))
            query = Query(
                text=text,
                scope=self._scope(step, place),
                now=self.clock,
                as_of=step.as_of,
                top_k=step.top_k or self.top_k,
                budget=self.budget if step.budget is None else step.budget or None,
            )
            yield Ask(id, query)

    def _ids_or_all(self, names: tuple[str, ...]) -> tuple[str, ...] | None:
        if [name.lower() for name in names] == ["all"] and names[0] not in self.named:
            return None
        return tuple(told.id for name in names for told in self.lookup(name))

    def _new_grants(self, step: spec.ShareStep) -> list[Grant]:
        """One for each value of the list that its scopes name."""
        if not step.share:
            raise ScenarioError("shares nothing. Give the ids of statements, or `all`.")
        names = (n for one in (step, step.reader) for n in (one.user, one.workspace, one.project))
        rounds = self.draw.rounds(" ".join(filter(None, names))) if self.draw else 1
        ids = self._ids_or_all(step.share)
        grants = [
            Grant(
                id=self._new_id(step.id, "grant", round if rounds > 1 else None),
                owner=self._scope(step, round),
                reader=self._scope(step.reader, round),
                source_ids=ids,
                time=self.clock,
            )
            for round in range(rounds)
        ]
        if any(grant.owner == grant.reader for grant in grants):
            raise ScenarioError("the reader is the owner. Name another scope as `reader`.")
        if step.id:
            self.grants[step.id] = grants
        return grants

    def _granted(self, name: str) -> list[Grant]:
        if name not in self.grants:
            advice = suggest(name[:100], list(self.grants)[:30]) if self.grants else ""
            raise ScenarioError(
                f"no earlier `share` has the id {one_line(name, 40)!r}. "
                + (advice or "Give one an `id`.")
            )
        self._grow("items", len(self.grants[name]), MOST_ITEMS)
        return self.grants[name]

    def _request(self, step: spec.Scoped, ids: tuple[str, ...] | None = None) -> Request:
        return Request(scope=self._scope(step), now=self.clock, source_ids=ids)

    def _scope(self, step: spec.ScopeKeys, round: int = 0) -> Scope:
        return Scope(
            user=self._optional(step.user, round) or DEFAULT_SCOPE.user,
            workspace=self._optional(step.workspace, round) or DEFAULT_SCOPE.workspace,
            project=self._optional(step.project, round),
        )

    def _open_session(self) -> str:
        if self._session is None:
            self._counts["session"] += 1
            self._session = f"session-{self._counts['session']}"
        return self._session

    def _optional(self, template: str | None, round: int) -> str | None:
        return template and self.texts(template, round)[0]

    def _new_id(self, given: str | None, kind: str, round: int | None = None) -> str:
        self._grow("items", 1, MOST_ITEMS)
        self._counts[kind] += 1
        id = given if round is None or given is None else f"{given}-{round + 1}"
        id = id or f"{kind} {self._counts[kind]}"
        if id in self.ids or (
            not round and (given in self.grants or (round == 0 and given in self.named))
        ):
            raise ScenarioError(
                f"the id {one_line(id, 40)!r} is taken. Choose another, or use `retry` to resend."
            )
        self.ids.add(id)
        return id

    def _counted(self, text: str) -> str:
        self._grow("characters", len(text) + 20, MOST_CHARACTERS)
        return text

    def _grow(self, what: str, by: int, limit: int) -> None:
        self._counts[what] += by
        if self._counts[what] > limit:
            raise ScenarioError(f"the scenario passes the limit of {limit:,} {what}. Split it.")


def _is_plain_talk(told: Event | Fact) -> TypeGuard[Event]:
    """A fact can say all that such an event does."""
    return isinstance(told, Event) and (told.role, told.source, told.speaker) == (
        "user",
        "chat",
        None,
    )
