"""Turning the `expect` of each read into probes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from pytest_memeval.cases.case import Probe, Step
from pytest_memeval.scoring.words import fold
from pytest_memeval.suites.scenarios import spec
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.probes import Outline
from pytest_memeval.suites.scenarios.reader import ScenarioError
from pytest_memeval.suites.scenarios.timeline import Read, Timeline
from pytest_memeval.text import one_line

_CHECK_KEYS = frozenset(one.name for one in fields(Check)) - {"read"}
_NEED_PRESENT = ("ahead_of", "first", "uncut", "cites", "dated", "replaces")
_NEED_RANKS = ("ahead_of", "first", "limited", "descending")


@dataclass
class _Draft:
    checks: list[Check] = field(default_factory=list)
    needs: set[str] = field(default_factory=set)
    rests_on: set[str] = field(default_factory=set)


def probes_of(
    scenario: spec.Scenario, timeline: Timeline, steps: Sequence[Step]
) -> tuple[Probe, ...]:
    drafts: dict[str, _Draft] = {}
    numbers: dict[int, int] = {}
    for read in timeline.reads:
        number = numbers.setdefault(read.number, len(numbers) + 1)
        for place, expect in enumerate(read.step.expect):
            verb = "ask" if isinstance(read.step, spec.AskStep) else "export"
            name = f"{verb}-{number}" + (f".{place + 1}" if len(read.step.expect) > 1 else "")
            draft = drafts.setdefault(expect.probe or name, _Draft())
            try:
                draft.checks.append(check_of(expect, read, timeline))
                draft.rests_on.update(t.id for id in expect.rests_on for t in timeline.lookup(id))
            except ScenarioError as error:
                raise ScenarioError(str(error), "steps", read.number, "expect", place) from None
            draft.needs.update(expect.needs)
    if not drafts:
        raise ScenarioError("nothing is checked. Add an `ask` step with an `expect`.", "steps")
    outline = Outline(steps)
    return tuple(
        outline.probe(
            name,
            draft.checks,
            about=scenario.about or "",
            axis=scenario.axis,
            track=timeline.track,
            needs=draft.needs,
            rests_on=draft.rests_on,
        )
        for name, draft in drafts.items()
    )


def check_of(expect: spec.Expect, read: Read, timeline: Timeline) -> Check:
    given: dict[str, Any] = {}
    for key in sorted(expect.model_fields_set & _CHECK_KEYS):
        value = getattr(expect, key)
        if key == "paired":
            value = tuple(tuple(timeline.texts(t, read.round or 0)[0] for t in p) for p in value)
        elif isinstance(value, tuple):
            value = tuple(text for each in value for text in timeline.texts(each, read.round))
        given[key] = value
    check = Check(read=read.id, **given)
    paired = (value for pair in check.paired for value in pair)
    implied = (*check.present, *check.negated, *check.affirmed, *check.once, *paired)
    check = replace(check, present=tuple(dict.fromkeys(implied)))
    if problem := _problem(check, isinstance(read.step, spec.ExportStep)):
        raise ScenarioError(problem)
    return check


def _problem(check: Check, on_export: bool) -> str | None:
    """Why this check could never pass, or never fail."""
    wanted = {fold(value) for value in check.present}
    for key in _NEED_PRESENT:
        if getattr(check, key) and not wanted:
            return f"`{key}` is about the `present` values. Name at least one."
    for key in _NEED_RANKS:
        if getattr(check, key) and on_export:
            return f"`{key}` is about ranks, which an export has not. Put it on an `ask`."
    if check.conflict is not None and len(wanted) < 2:
        return "`conflict` is about the `present` values. Name at least two."
    if check.complete and not (check.cites or check.conflict):
        return "`complete` sharpens `cites: true` or `conflict: true`. Add one of those."
    if check.premise and not (check.absent or check.stale or check.ahead_of):
        return "`premise` is about unwanted values. Name one in `absent`, `stale` or `ahead_of`."
    if check.abstain and wanted:
        return "`abstain` and `present` cannot both hold. Put the control on another `ask`."
    if both := [v for v in (*check.absent, *check.stale, *check.ahead_of) if fold(v) in wanted]:
        return f"{one_line(both[0], 40)!r} is both wanted and unwanted. Keep one."
    if not (check.values or check.abstain or check.limited or check.descending):
        return "this expects nothing. Add a key such as `present`, `absent` or `abstain`."
    return None
