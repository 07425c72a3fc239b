"""A suspect as a scenario, which every correct engine passes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pytest_memeval.cases.case import Ask, Case, Consolidate, Probe, Step
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import Outcome
from pytest_memeval.contract import Fact, Query
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.invariants import time_of
from pytest_memeval.suites.explore.model import Standing
from pytest_memeval.suites.explore.suspect import RAISED, Suspect
from pytest_memeval.suites.explore.timeline import ROOMY, all_told, scopes_in, steps_in, times_in
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.probes import make_probe, scope_of
from pytest_memeval.suites.scenarios.scoring.scores import ScenarioScorer
from pytest_memeval.suites.scenarios.timeline import DEFAULT_SCOPE, START
from pytest_memeval.suites.scenarios.writer import scenario_text

# Cause -> the key of an expectation that it fails. Those not listed fail `absent`.
_KEYS = {
    "stale_value": "stale",
    "expired_value": "stale",
    "unclear": "stale",
    "missing": "present",
    "wrong_source": "present",
    "duplicated": "once",
}


def check_of(suspect: Suspect) -> Check:
    read, value = suspect.read, suspect.value
    assert read
    if value is None:
        return Check(read=read.id, limited=True)
    key = _KEYS.get(suspect.cause, "absent")
    if key in ("present", "once"):
        once, cites = (value,) * (key == "once"), suspect.cause == "wrong_source"
        return Check(read=read.id, present=(value,), once=once, cites=cites)
    # What must come back keeps an empty memory from passing, if the reply has room for it.
    has_room = not isinstance(read, Ask) or len(suspect.model.tellings) <= read.query.top_k
    check = Check(read=read.id, present=tuple(suspect.required[:3]) if has_room else ())
    return replace(check, stale=(value,)) if key == "stale" else replace(check, absent=(value,))


def rules_on(suspect: Suspect, recording: Recording) -> Outcome:
    """What the rules of scenarios, which read wording, make of the last reply."""
    steps = tuple(steps_in(suspect.timeline))
    check, read = check_of(suspect), suspect.read
    assert read
    given = " ".join(item.text for item in recording.replies[check.read].evidence)
    standing = partial(suspect.model.standing, scope_of(read), time=time_of(read))
    valid = [v for v in words.values_in(given) if standing(v) is Standing.REQUIRED]
    check = replace(check, present=tuple(valid[:1]))
    probe = make_probe("finding", steps, [check])
    case = Case(id="finding", steps=steps, probes=(probe,))
    # Without the leak guard, which would answer another question.
    unguarded = replace(recording, capabilities=recording.capabilities - {"scopes"})
    return ScenarioScorer().score(case, unguarded, [probe])[probe.ref.id].outcome


def scenario_of(suspect: Suspect, name: str, about: str) -> str:
    if suspect.cause == RAISED and not isinstance(suspect.read, Ask):
        suspect = replace(suspect, timeline=(*suspect.timeline, _closing(suspect)))
    steps = tuple(steps_in(suspect.timeline))
    return scenario_text(name[:100], steps, _probe(suspect, steps, about), diagnose=False)


def _probe(suspect: Suspect, steps: Sequence[Step], about: str) -> Probe:
    told = all_told(steps)
    implied = {
        "consolidate": any(isinstance(step, Consolidate) for step in steps),
        "expiry": any(isinstance(one, Fact) and one.expires for one in told),
    }
    return make_probe(
        "finding",
        steps,
        [check_of(suspect)],
        about=about,
        track="scripted" if any(isinstance(one, Fact) for one in told) else "agentic",
        needs=[name for name, is_needed in implied.items() if is_needed],
    )


def _closing(suspect: Suspect) -> Ask:
    """A scenario needs a question, though this one is never reached."""
    scope = [*scopes_in(suspect.timeline), DEFAULT_SCOPE][0]
    now = max(times_in(suspect.timeline), default=START)
    return Ask(
        "last", Query(text=words.question(words.SUBJECTS[0]), scope=scope, now=now, top_k=ROOMY)
    )
