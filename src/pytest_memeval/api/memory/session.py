"""One test's case, played and scored step by step as the test goes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from typing import NoReturn, ParamSpec, Protocol, TypeVar

from pytest_memeval.api.memory.arguments import ids_of, validated
from pytest_memeval.cases.case import Ask, Case, Export, Probe, Step
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import UNMET, CaseResult, Score
from pytest_memeval.contract import Event, Evidence, Fact, Grant, Request, Scope
from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.play.capabilities import explain_missing
from pytest_memeval.run.runner import Runner
from pytest_memeval.scoring.score import unscorable
from pytest_memeval.suites.playing import results_of
from pytest_memeval.suites.scenarios import spec
from pytest_memeval.suites.scenarios.checks import Check
from pytest_memeval.suites.scenarios.expectations import check_of
from pytest_memeval.suites.scenarios.padding import with_exports
from pytest_memeval.suites.scenarios.probes import make_probe, scope_of, scopes_of
from pytest_memeval.suites.scenarios.reader import ScenarioError
from pytest_memeval.suites.scenarios.scoring.scores import ScenarioScorer
from pytest_memeval.suites.scenarios.script import steps_of, told_in, with_noise
from pytest_memeval.suites.scenarios.templates import Draw
from pytest_memeval.suites.scenarios.timeline import Timeline
from pytest_memeval.suites.scenarios.vocabulary import builtin_vocabularies

__tracebackhide__ = True

P = ParamSpec("P")
T = TypeVar("T")


# The steps that could lose something.
_RISKY = ("consolidate", "forget", "restart", "revoke")


class Host(Protocol):
    """The test runner."""

    def skip(self, reason: str) -> NoReturn: ...

    def explain(self, score: Score) -> str: ...


@dataclass(frozen=True)
class Miss:
    """An expectation that was not met, with the case as it stood then."""

    error: AssertionError
    score: Score
    case: Case


def _at_the_call(method: Callable[P, T]) -> Callable[P, T]:
    """Errors point at the line of the test, with no frames of ours."""

    @wraps(method)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            return method(*arguments, **keywords)
        except (InputError, EngineError, StopRun) as error:
            raise error.with_traceback(None) from None

    return call


class Session:
    def __init__(self, runner: Runner, job: Job, adapter: object, host: Host) -> None:
        self.adapter = adapter
        self.misses: list[Miss] = []
        self._job, self._host = job, host
        self._stage = runner.stage(job, adapter)
        self._player = self._stage.player
        self._recording = self._player.recording
        self._timeline = Timeline(
            track="agentic", draw=None, top_k=job.suite.top_k, budget=job.suite.budget or 0
        )
        self._noise = Draw(f"{job.seed}/{job.case.id}", "dev", builtin_vocabularies())
        self._steps: list[Step] = []
        self._told: set[Event | Fact] = set()
        # The scopes that were told something since they were last read, and when.
        self._unread: dict[Scope, datetime] = {}
        # Whether the clock was just set, so that the next step happens at that very time.
        self._clock_is_set = False
        self._met: list[tuple[Check, Score]] = []
        self._inspected = False
        self._open: ExitStack | None = None

    @property
    def engine(self) -> str:
        return self._job.engine

    @property
    def now(self) -> datetime:
        return self._timeline.clock

    @property
    def error(self) -> str | None:
        """What went wrong in the engine, even if the test caught it."""
        return self._recording.error

    @property
    def track(self) -> str | None:
        kinds = {type(one) for one in self._told}
        return ("agentic" if Event in kinds else "scripted") if kinds else None

    def open(self) -> None:
        with ExitStack() as stack:
            stack.enter_context(self._stage.session())
            self._open = stack.pop_all()

    def close(self) -> None:
        """Resets the memory. If that fails, `error` says so."""
        stack, self._open = self._open, None
        with suppress(EngineError):
            if stack is not None:
                stack.close()

    @_at_the_call
    def advance(self, by: object) -> None:
        with _naming("advance"):
            self._timeline.add(validated(spec.Timed, {"after": by}, "advance"), 0)
        self._clock_is_set = True

    @_at_the_call
    def ids(self, told: Iterable[object], method: str) -> list[str]:
        return ids_of(told, self._told, method)

    def tell(self, verb: str, text: str, **keys: object) -> Event | Fact:
        id = f"{'event' if verb == 'say' else 'fact'}-{len(self._told) + 1}"
        self.change(verb, text, id=id, **keys)
        [told] = self._timeline.named[id]
        self._told.add(told)
        return told

    def share(self, ids: object, **keys: object) -> Grant:
        id = f"grant-{len(self._timeline.grants) + 1}"
        self.change("share", ids, id=id, **keys)
        return self._timeline.grants[id][0]

    @_at_the_call
    def revoke(self, grant: object) -> None:
        if not (isinstance(grant, Grant) and [grant] == self._timeline.grants.get(grant.id)):
            raise InputError("revoke(): give what share() returned in this test.")
        self.change("revoke", grant.id)

    @_at_the_call
    def change(self, verb: str, argument: object, **keys: object) -> None:
        steps = self._add(verb, argument, keys)
        optional = verb == "consolidate" and self._job.probes[0].axis != "consolidation"
        needed = verb in ("write", "share", *_RISKY) and not optional
        if needed and verb not in self._recording.capabilities:
            self._host.skip(explain_missing([verb]))
        # Once the memory is reset, a fixture that tidies up has nothing left to change.
        if self._open is not None:
            self._export_for_diagnosis()
            if verb in _RISKY:
                self._take_stock()
            self._play(steps)

    @_at_the_call
    def read(self, verb: str, argument: object, **keys: object) -> str:
        if self._open is None:
            raise InputError(f"{verb}(): the test has ended, and its memory is reset.")
        self._play(self._add(verb, argument, keys))
        read = self._timeline.reads[-1].id
        # A plain `assert` must not judge what the engine could not be asked.
        if score := unscorable(self._probe(Check(read=read)), self._recording):
            self._stop(score)
        return read

    def evidence(self, read: str) -> tuple[Evidence, ...]:
        self._inspected = True
        return self._recording.replies[read].evidence

    @_at_the_call
    def expect(self, read_id: str, **keys: object) -> None:
        expect = validated(spec.Expect, keys, "expect")
        read = next(read for read in reversed(self._timeline.reads) if read.id == read_id)
        with _naming("expect"):
            check = check_of(expect, read, self._timeline)
        probe = self._probe(check, expect.rests_on)
        score = self._score(probe)
        if score.outcome == "failed" and self._export_for_diagnosis():
            score = self._score(probe)
        if score.outcome in UNMET:
            self.misses.append(
                Miss(AssertionError(self._host.explain(score)), score, self._case(probe))
            )
            raise self.misses[-1].error
        if score.outcome != "passed":
            self._stop(score)
        self._met.append((check, score))

    def passed(self) -> Score:
        """The score of a test that passed. It shows the first expectation."""
        if not self._met:
            return Score(outcome="passed")
        # One test is one probe, so a control on any of its questions serves them all.
        controlled = self._inspected or any(check.present for check, _ in self._met)
        warnings = {
            code: message
            for _, score in reversed(self._met)
            for code, message in score.warnings.items()
            if not (controlled and code == "no_control")
        }
        return self._met[0][1].model_copy(update={"warnings": warnings})

    def case_result(self) -> CaseResult:
        """Timings, usage and the like, with no results yet."""
        return self._stage.case_result([])

    def _add(self, verb: str, argument: object, keys: dict[str, object]) -> list[Step]:
        method = "tell" if verb == "say" else verb
        if self._clock_is_set and keys.get("at") is None:
            keys["at"] = self.now
        step = validated(spec.STEPS[verb], {verb: argument, **keys}, method)
        start = len(self._timeline.beats)
        with _naming(method):
            self._timeline.add(step, len(self._steps))
            self._clock_is_set = False
            beats, track = self._timeline.beats[start:], self._job.probes[0].track or "agentic"
            steps = steps_of(with_noise(beats, self._noise, track, self._timeline.ids))
        has_project = any(scope.project for step in steps for scope in scopes_of(step))
        if has_project and "projects" not in self._recording.capabilities:
            self._host.skip(explain_missing(["projects"]))
        self._timeline.ids.update(one.id for step in steps for one in told_in(step))
        return steps

    def _play(self, steps: Sequence[Step]) -> None:
        try:
            for step in steps:
                self._player.play(step)
                self._steps.append(step)
                self._unread.update((one.scope, self.now) for one in told_in(step))
                if isinstance(step, Ask | Export):
                    self._unread.pop(scope_of(step), None)
        except EngineError as error:
            self._recording.error = self._recording.error or str(error)
            raise

    def _export_for_diagnosis(self) -> bool:
        """Ends a run of questions as a scenario's does. Gives whether that took an export."""
        start = len(self._steps)
        while start and isinstance(self._steps[start - 1], Ask | Export):
            start -= 1
        reads = self._steps[start:]
        exports = steps_of(with_exports(reads))[len(reads) :]
        self._play(exports)
        return bool(exports)

    def _take_stock(self) -> None:
        """Before a step that could lose something, as a scenario does."""
        for scope, time in list(self._unread.items()):
            id = f"stock {len(self._steps)} export"
            self._play([Export(id, Request(scope=scope, now=time))])

    def _probe(self, check: Check, rests_on: Sequence[str] = ()) -> Probe:
        ref = self._job.probes[0]
        track = ref.track or self.track
        return make_probe(
            ref.id, self._steps, [check], axis=ref.axis, track=track, rests_on=rests_on
        )

    def _case(self, probe: Probe) -> Case:
        return Case(
            id=self._job.case.id, steps=tuple(self._steps), probes=(probe,), scorer=ScenarioScorer()
        )

    def _score(self, probe: Probe) -> Score:
        result = results_of(self._stage, self._case(probe))[0]
        return Score(**{name: getattr(result, name) for name in Score.model_fields})

    def _stop(self, score: Score) -> NoReturn:
        if score.outcome == "unsupported":
            self._host.skip(str(score.reason))
        self._recording.error = self._recording.error or score.reason
        raise EngineError(score.reason)


@contextmanager
def _naming(method: str) -> Iterator[None]:
    try:
        yield
    except (ScenarioError, ValueError) as error:
        raise InputError(f"{method}(): {str(error).rstrip('.')}.") from None
