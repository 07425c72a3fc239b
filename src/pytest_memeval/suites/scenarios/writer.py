"""Writing concrete steps and their probes as a scenario file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

import yaml

from pytest_memeval.cases.case import (
    Ask,
    Consolidate,
    Export,
    Forget,
    Ingest,
    Probe,
    Restart,
    Revoke,
    Share,
    Step,
    Together,
    Write,
)
from pytest_memeval.contract import Event, Fact, Scope
from pytest_memeval.suites.scenarios.checks import Check, Checks
from pytest_memeval.suites.scenarios.probes import make_probe
from pytest_memeval.suites.scenarios.script import told_in
from pytest_memeval.suites.scenarios.spec import FORMAT_VERSION
from pytest_memeval.suites.scenarios.timeline import DEFAULT_SCOPE

Keys = dict[str, Any]


def scenario_text(id: str, steps: Sequence[Step], probe: Probe, *, diagnose: bool) -> str:
    """With `diagnose`, reading the file adds exports to `steps`."""
    assert isinstance(probe.expect, Checks)
    scenario = {
        "version": FORMAT_VERSION,
        "id": id,
        "about": probe.expect.about or None,
        "axis": probe.ref.axis,
        "tracks": probe.ref.track,
        "diagnose": None if diagnose else False,
        "steps": steps_as_keys(steps, [probe]),
    }
    return as_yaml(_given(scenario))


def steps_as_keys(
    steps: Sequence[Step], probes: Sequence[Probe], *, limits: bool = True
) -> list[Keys]:
    """Without `limits`, questions take the run's top-k and budget."""
    return list(_Steps(steps, probes, limits))


def as_yaml(keys: Keys) -> str:
    return yaml.dump(keys, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)


def beyond_implied(steps: Sequence[Step], probe: Probe) -> tuple[list[str], list[str]]:
    """The `needs` and `rests_on` of a probe that its steps do not imply."""
    assert isinstance(probe.expect, Checks)
    implied = make_probe(probe.ref.id, steps, probe.expect.each, axis=probe.ref.axis)
    assert isinstance(implied.expect, Checks)
    known = set(implied.expect.rests_on)
    return sorted(probe.needs - implied.needs), [i for i in probe.expect.rests_on if i not in known]


class _Steps:
    """Each step gives its own time, so that one can be deleted without moving the others."""

    def __init__(self, steps: Sequence[Step], probes: Sequence[Probe], limits: bool) -> None:
        self._steps, self._probes, self._limits = steps, probes, limits
        self._beyond = {probe.ref.id: beyond_implied(steps, probe) for probe in probes}
        told = [one for step in steps for one in told_in(step)]
        named = {id for id, count in Counter(one.id for one in told).items() if count > 1}
        named.update(id for _, rests_on in self._beyond.values() for id in rests_on)
        named.update(one.supersedes for one in told if isinstance(one, Fact) and one.supersedes)
        for step in steps:
            named.update(step.request.source_ids or () if isinstance(step, Forget) else ())
            named.update(step.grant.source_ids or () if isinstance(step, Share) else ())
        self._grants = _numbered("grant", [s.grant.id for s in steps if isinstance(s, Share)])
        self._shared: set[str] = set()
        self._ids = _numbered("told", [one.id for one in told if one.id in named])
        calls = [
            call.events[0].session
            for step in steps
            for call in (step.steps if isinstance(step, Together) else [step])
            if isinstance(call, Ingest)
        ]
        self._sessions = _numbered("chat", [s for s, count in Counter(calls).items() if count > 1])
        self._sent: set[str] = set()

    def __iter__(self) -> Iterator[Keys]:
        return (_given(keys) for step in self._steps for keys in self._step(step))

    def _step(self, step: Step) -> Iterator[Keys]:
        match step:
            case Ingest() | Write():
                # `at` and `session` would start another call to ingest.
                first, *rest = told_in(step)
                yield self._statement(first, "at", opens=True)
                yield from (self._statement(one, "dated", opens=False) for one in rest)
            case Together():
                inner = [_given(self._statement(t, "dated", opens=True)) for t in told_in(step)]
                yield {"together": inner}
            case Consolidate():
                yield {"consolidate": True, **_when(step.request.now, step.request.scope)}
            case Forget():
                ids = step.request.source_ids
                erased = "all" if ids is None else _Row(self._ids[id] for id in ids)
                yield {"forget": erased, **_when(step.request.now, step.request.scope)}
            case Share(grant) if grant.id in self._shared:
                yield {"retry": self._grants[grant.id]}
            case Share(grant):
                self._shared.add(grant.id)
                ids = grant.source_ids
                yield {
                    "share": "all" if ids is None else _Row(self._ids[id] for id in ids),
                    "id": self._grants[grant.id],
                    **_when(grant.time, grant.owner),
                    "reader": _given(_scope(grant.reader) | {"user": grant.reader.user}),
                }
            case Revoke(grant):
                yield {"revoke": self._grants[grant.id], "at": grant.time}
            case Restart():
                yield {"restart": True}
            case Ask():
                query = step.query
                yield {
                    "ask": query.text,
                    **_when(query.now, query.scope),
                    "as_of": query.as_of,
                    "top_k": query.top_k if self._limits else None,
                    "budget": (query.budget or 0) if self._limits else None,
                    "expect": self._expects(step.id),
                }
            case Export():
                when = _when(step.request.now, step.request.scope)
                yield {"export": True, **when, "expect": self._expects(step.id)}
            case _:
                raise ValueError(f"A scenario file has no step like {type(step).__name__}.")

    def _statement(self, told: Event | Fact, time_key: str, *, opens: bool) -> Keys:
        if told.id in self._sent:
            return {"retry": self._ids[told.id], "at": told.time if time_key == "at" else None}
        self._sent.add(told.id)
        shared = {"id": self._ids.get(told.id), time_key: told.time, **_scope(told.scope)}
        if isinstance(told, Event):
            return {
                "say": told.text,
                **shared,
                "session": self._sessions.get(told.session) if opens else None,
                "role": _unless(told.role, "user"),
                "speaker": told.speaker,
                "source": _unless(told.source, "chat"),
            }
        return {
            "write": told.text,
            **shared,
            "key": told.key,
            "value": _unless(told.value, told.text),
            "kind": _unless(told.kind, "fact"),
            "supersedes": told.supersedes and self._ids[told.supersedes],
            "expires": told.expires,
        }

    def _expects(self, read: str) -> Keys | list[Keys] | None:
        expects = [
            self._expect(probe, check)
            for probe in self._probes
            for check in _checks(probe)
            if check.read == read
        ]
        return expects[0] if len(expects) == 1 else expects or None

    def _expect(self, probe: Probe, check: Check) -> Keys:
        keys: Keys = {"probe": probe.ref.id}
        for field in fields(check):
            value = getattr(check, field.name)
            if field.name != "read" and value != field.default:
                keys[field.name] = _Row(value) if isinstance(value, tuple) else value
        # An expectation may only name statements that came before it.
        if check is [c for c in _checks(probe) if c.read == self._last_read(probe)][-1]:
            needs, rests_on = self._beyond[probe.ref.id]
            keys["needs"] = _Row(needs) or None
            keys["rests_on"] = _Row(self._ids[id] for id in rests_on) or None
        return _given(keys)

    def _last_read(self, probe: Probe) -> str:
        reads = (step.id for step in reversed(self._steps) if isinstance(step, Ask | Export))
        return next(id for id in reads if id in probe.reads)


def _checks(probe: Probe) -> Sequence[Check]:
    assert isinstance(probe.expect, Checks)
    return probe.expect.each


def _numbered(prefix: str, names: Sequence[str]) -> dict[str, str]:
    return {name: f"{prefix}-{number}" for number, name in enumerate(dict.fromkeys(names), 1)}


def _when(time: datetime, scope: Scope) -> Keys:
    return {"at": time, **_scope(scope)}


def _scope(scope: Scope) -> Keys:
    return {
        "user": _unless(scope.user, DEFAULT_SCOPE.user),
        "workspace": _unless(scope.workspace, DEFAULT_SCOPE.workspace),
        "project": scope.project,
    }


def _unless(value: str, default: str) -> str | None:
    return None if value == default else value


def _given(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if value is not None}


class _Row(list[Any]):
    """A list that is written on one line."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    # Only double quotes keep every kind of line break, and spell out what would steer a terminal.
    return dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, None if text.isprintable() else '"'
    )


def _represent_time(dumper: yaml.SafeDumper, time: datetime) -> yaml.Node:
    text = time.isoformat(" ").removesuffix("+00:00")
    return dumper.represent_scalar("tag:yaml.org,2002:timestamp", text)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(datetime, _represent_time)
_Dumper.add_representer(
    _Row, lambda dumper, row: dumper.represent_sequence("tag:yaml.org,2002:seq", row, True)
)
