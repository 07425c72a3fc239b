"""Exploring one timeline: from its seed to its findings.

Nothing is carried from one timeline to the next, so workers and resumed runs find the same.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pytest_memeval.cases.case import Ask
from pytest_memeval.cases.findings import accounts_for, cause_of, name_of
from pytest_memeval.cases.result import Finding
from pytest_memeval.contract import Fact
from pytest_memeval.play.calls import kind_raised
from pytest_memeval.play.capabilities import explain_missing
from pytest_memeval.play.stage import Stage
from pytest_memeval.suites.explore.generator import Recipe, first_words
from pytest_memeval.suites.explore.marks import marks_of
from pytest_memeval.suites.explore.shrinking import Shrinker, focused
from pytest_memeval.suites.explore.story import finding_of
from pytest_memeval.suites.explore.suspect import RAISED, Suspect
from pytest_memeval.suites.explore.timeline import Timeline, mended, scopes_in, told_alone
from pytest_memeval.suites.explore.trials import Trial, Violation, try_out
from pytest_memeval.suites.explore.words import oddity_of

# How many steps at which the engine raises are left out, to reach the rest of a timeline.
_MOST_DETOURS = 3
# What a call needs to be given at all. An engine may still raise Unsupported at it.
_METHODS = ("forget", "consolidate", "restart", "revoke")


@dataclass(kw_only=True)
class Explored:
    findings: dict[str, Finding] = field(default_factory=dict)
    # Whether it had several scopes, so that a reply could leak.
    is_guarded: bool = False
    # Why the timeline could not be judged.
    error: str | None = None
    unsupported: str | None = None


def explore(stage: Stage, recipe: Recipe) -> Explored:
    capabilities = stage.player.recording.capabilities
    if recipe.track == "scripted" and "write" not in capabilities:
        return Explored(unsupported=explain_missing(["write"]))
    timeline = recipe.timeline(capabilities)
    trial = try_out(stage, timeline)
    while declined := {name: why for name, why in _declined(trial).items() if name in capabilities}:
        if "write" in declined:
            return Explored(unsupported=declined["write"])
        capabilities -= set(declined)
        trial = try_out(stage, timeline := recipe.timeline(capabilities))
    if why := _declined(trial).get("ingest"):
        return Explored(unsupported=why)
    return _Explorer(stage, recipe.track).run(timeline, trial)


def _declined(trial: Trial) -> dict[str, str]:
    """Method -> why the engine would not take it. The model cannot know what such a call did."""
    recording = trial.recording
    found = {
        name: why for reply in recording.replies.values() for name, why in reply.left_out.items()
    }
    return found | {name: why for name, why in recording.refusals.items() if name in _METHODS}


class _Explorer:
    def __init__(self, stage: Stage, track: str) -> None:
        self._stage, self._track = stage, track
        self._explored = Explored()
        # Names that need no further shrinking, with any that they account for. They are kept by
        # the kind of statement at fault, since nearly every long timeline has a plain name's marks.
        self._known: dict[frozenset[object], set[str]] = defaultdict(set)

    def run(self, timeline: Timeline, trial: Trial) -> Explored:
        explored, gave_values = self._explored, trial.gave_values
        explored.is_guarded = len(scopes_in(timeline)) > 1
        for detours in range(_MOST_DETOURS + 1):
            error = trial.recording.error
            if error and not (trial.broke_at is not None and kind_raised(error) and self._works()):
                return Explored(error=error)
            self._take(trial.violations)
            if trial.broke_at is None or explored.error or detours == _MOST_DETOURS:
                break
            timeline = mended(
                [*timeline[: trial.broke_at], *timeline[trial.broke_at + 1 :]], timeline
            )
            trial = try_out(self._stage, timeline)
        if not (explored.findings or explored.error or gave_values):
            plain = try_out(self._stage, first_words(self._track))
            explored.error = plain.recording.error
            if self._track == "scripted":
                self._take(plain.violations)
            if not (plain.gave_values or explored.findings):
                explored.unsupported = "the engine gives back nothing, even of a plain statement"
        return explored

    def _works(self) -> bool:
        """Whether an exception is one of these steps, and not of an engine that is down."""
        return not try_out(self._stage, first_words(self._track)).recording.error

    def _take(self, violations: Iterable[Violation]) -> None:
        # Later reads show the same fault again, and so do the other values of a crowd.
        firsts: dict[object, Violation] = {}
        for violation in violations:
            firsts.setdefault(_kind(violation.suspect), violation)
        for violation in firsts.values():
            suspect = violation.suspect
            rough = name_of(suspect.cause, marks_of(focused(suspect, wide=True)))
            known = self._known[_traits(suspect)]
            if not any(accounts_for(name, rough) for name in known):
                known.update([rough, self._shrink(violation)])

    def _shrink(self, violation: Violation) -> str:
        shrinker = Shrinker(self._stage, violation)
        is_steady = shrinker.shrink()
        finding = finding_of(shrinker.best, is_steady=is_steady)
        if cause_of(finding.name) == RAISED and not is_steady:
            self._explored.error = violation.error
            return finding.name
        # What to keep of a chat is the engine's choice, so long as it is the same without the rest.
        is_choice = (
            finding.name in ("missing.chat", "missing.unsteady") and self._track == "agentic"
        )
        if not is_choice:
            self._explored.findings.setdefault(finding.name, finding)
        return finding.name


def _traits(suspect: Suspect) -> frozenset[object]:
    tellings = suspect.model.everywhere(suspect.value or "")
    return frozenset(
        (oddity_of(one.told.text), isinstance(one.told, Fact) and one.told.kind) for one in tellings
    )


def _kind(suspect: Suspect) -> object:
    read, value = suspect.read, suspect.value or ""
    is_alone = any(value in told.text for told in told_alone(suspect.timeline))
    return (
        suspect.cause,
        is_alone and value,
        suspect.is_within_one_user,
        type(read),
        isinstance(read, Ask) and not read.query.as_of,
    )
