"""Users' own tests that use the `memeval` fixture. Each counts as one probe."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NoReturn

import pytest

from pytest_memeval.api.memory import Memory
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import SUT_ARM, Result, Score
from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.play.calls import describe_error
from pytest_memeval.plugin import arguments
from pytest_memeval.plugin.nodes import ProbeItem
from pytest_memeval.plugin.own_tests_jobs import (
    FIXTURE,
    check_parametrized,
    job_of,
    turn_of,
    turns_of,
)
from pytest_memeval.plugin.parcel import attach
from pytest_memeval.plugin.state import RunState
from pytest_memeval.redact import redact
from pytest_memeval.report.render.failure import explain_failure
from pytest_memeval.run.packed import pack_case
from pytest_memeval.run.runner import Runner
from pytest_memeval.text import one_line

if TYPE_CHECKING:
    from pytest_memeval.api.memory.session import Miss, Session

PLUGIN_NAME = "memeval-own-tests"

# Every result of a test goes under one name for its play, so that the last replaces the others.
_PLAY = "test"
_UNFINISHED = "The test did not finish: its process died, or the run was interrupted."
_UNFAILABLE = ("never_told", "no_control")
# When a test's phases end differently, the one that is listed later counts.
_GRAVITY = ("passed", "unsupported", "undecided", "failed", "errored")


@dataclass
class _Attempt:
    """One run of one test, from its setup to its teardown."""

    item: pytest.Item
    job: Job
    session: Session | None = None
    score: Score | None = None
    marked_xfail: bool = False

    def skip(self, reason: str) -> NoReturn:
        # Without this, pytest would name a line of ours as the place of the skip.
        raise pytest.skip.Exception(f"unsupported: {reason}", _use_item_location=True)

    def explain(self, score: Score) -> str:
        path = os.path.relpath(self.item.path, self.item.config.invocation_params.dir)
        names = self.item.parent.nodeid.split("::")[1:] if self.item.parent else []
        command = arguments.command(self.item.config, "::".join([path, *names, self.item.name]))
        return explain_failure(self.result(score), command)

    def result(self, score: Score) -> Result:
        probe = self.job.probes[0]
        track = probe.track or (self.session.track if self.session else None)
        tags = {"marked": "xfail"} if self.marked_xfail else {}
        return self.job.result(replace(probe, track=track, tags=tags), score)

    def miss(self, error: BaseException) -> Miss | None:
        misses = self.session.misses if self.session else ()
        return next((miss for miss in misses if miss.error is error), None)


_ATTEMPT = pytest.StashKey[_Attempt]()
# What the test has come to so far, in case a plugin runs it again.
_RESULT = pytest.StashKey[Result]()


def memory_for(request: pytest.FixtureRequest) -> Iterator[Memory]:
    """The body of the `memeval` fixture."""
    __tracebackhide__ = True
    plugin = request.config.pluginmanager.get_plugin(PLUGIN_NAME)
    assert isinstance(plugin, OwnTests)
    session = plugin.open_session(request)
    yield Memory(session, {})
    known = session.error
    session.close()
    if session.error != known:
        pytest.fail(str(session.error), pytrace=False)


class OwnTests:
    def __init__(self, state: RunState) -> None:
        self._state = state

    @cached_property
    def _runner(self) -> Runner:
        # A test has one result per engine, so a reader's control arms have no place.
        settings = self._state.plan.settings
        answer = settings.answer.model_copy(update={"controls": []})
        return Runner(
            settings=settings.model_copy(update={"answer": answer}), folder=self._state.folder
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Generator[None, None, None]:
        yield
        turns = turns_of(self._state.plan)
        if FIXTURE in metafunc.fixturenames and len(turns) > 1:
            ids = [turn.label or pytest.HIDDEN_PARAM for turn in turns]
            metafunc.parametrize(FIXTURE, turns, indirect=True, ids=ids)

    def open_session(self, request: pytest.FixtureRequest) -> Session:
        from pytest_memeval.api.memory.session import Session

        attempt, plan = self._attempt(request.node), self._state.plan
        try:
            check_parametrized(request.node, plan)
            adapter = self._state.adapter(turn_of(request.node, plan).engine, request)
            session = attempt.session = Session(self._runner, attempt.job, adapter, attempt)
            session.open()
            return session
        except (InputError, EngineError) as error:
            message = str(error)
        except (pytest.FixtureLookupError, StopRun, pytest.exit.Exception):
            raise
        except Exception as error:
            message = describe_error("The engine's fixture", error)
        pytest.fail(redact(message), pytrace=False)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        try:
            yield
        except AssertionError as error:
            if _ATTEMPT in item.stash and item.config.getoption("memeval_shrink"):
                self._shrink(item.stash[_ATTEMPT], error)
            raise
        attempt = item.stash.get(_ATTEMPT, None)
        if attempt and attempt.session and attempt.job.arm == SUT_ARM:
            for code, message in attempt.session.passed().warnings.items():
                if code in _UNFAILABLE:
                    item.warn(pytest.PytestWarning(f"memeval {code}: {message}"))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not _is_own(item):
            return report
        attempt = self._attempt(item)
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, StopRun):
            self._state.stopped = item.session.shouldstop = str(error)
        if score := _score_of(attempt, report, error):
            self._note(attempt, score, report)
        if call.when == "setup":
            # It stands only if no result follows, so it is not for the checkpoint.
            unfinished = pack_case(attempt.job.errored(_UNFINISHED))
            attach(report, {"play": _PLAY, "cases": [unfinished], "unsaved": [0]})
        elif call.when == "teardown":
            del item.stash[_ATTEMPT]
            if attempt.score is not None:
                attach(report, {"play": _PLAY, "cases": [_packed(attempt, attempt.score)]})
        return report

    def _attempt(self, item: pytest.Item) -> _Attempt:
        if _ATTEMPT not in item.stash:
            item.stash[_ATTEMPT] = _Attempt(item, job_of(item, self._state.plan))
        return item.stash[_ATTEMPT]

    def _note(self, attempt: _Attempt, score: Score, report: pytest.TestReport) -> None:
        """Keep the score, and make pytest's outcome agree with it."""
        earlier = attempt.score
        is_graver = not earlier or _GRAVITY.index(score.outcome) > _GRAVITY.index(earlier.outcome)
        if is_graver:
            attempt.score = score
            attempt.marked_xfail = score.outcome == "failed" and hasattr(report, "wasxfail")
        if attempt.job.arm != SUT_ARM:
            excuse: str | None = "a control"
        elif score.outcome == "errored" and is_graver and not report.failed:
            # Neither `except` nor an xfail mark may pass off an error as a result.
            vars(report).pop("wasxfail", None)
            report.outcome = "failed"
            report.longrepr = (
                f"Errored: {(attempt.session and attempt.session.error) or score.reason}"
            )
            return
        elif score.outcome == "undecided" and report.failed:
            report.outcome = "skipped"
            path, line, _ = report.location
            report.longrepr = (path, (line or 0) + 1, f"Skipped: undecided: {score.reason}")
            return
        else:
            excuse = self._excuse(attempt, score)
        if report.failed and excuse:
            report.outcome, report.wasxfail = "skipped", excuse

    def _excuse(self, attempt: _Attempt, score: Score) -> str | None:
        failed = score.outcome == "failed"
        return self._state.excuses.excuse(attempt.result(score)) if failed else None

    def _shrink(self, attempt: _Attempt, error: AssertionError) -> None:
        from pytest_memeval.shrink import shrink_failure

        miss, job, session = attempt.miss(error), attempt.job, attempt.session
        if not (miss and session) or miss.score.outcome != "failed" or job.arm != SUT_ARM:
            return
        if self._excuse(attempt, miss.score) or attempt.item.get_closest_marker("xfail"):
            return
        # The replays use the same adapter, and must not count toward this test's usage.
        session.close()
        job = replace(job, case=replace(job.case, load=lambda: miss.case))
        command = partial(arguments.command, attempt.item.config)
        failure = attempt.result(miss.score)
        error.add_note(
            shrink_failure(self._runner, job, job.probes[0], failure, session.adapter, command)
        )


def _is_own(item: pytest.Item) -> bool:
    uses_it = FIXTURE in getattr(item, "fixturenames", ()) or _ATTEMPT in item.stash
    return uses_it and not isinstance(item, ProbeItem)


def _score_of(
    attempt: _Attempt, report: pytest.TestReport, error: BaseException | None
) -> Score | None:
    """What one phase of a test says about the engine, if anything."""
    session = attempt.session
    if session and session.error:
        return Score(outcome="errored", reason=session.error.partition("\n")[0])
    if error is None:
        if report.when != "call":
            return None
        return session.passed() if session else Score(outcome="passed")
    if miss := attempt.miss(error):
        return miss.score
    reason = one_line(redact(str(error)).partition("\n")[0], 200) or type(error).__name__
    if isinstance(error, pytest.skip.Exception):
        # Any other skip says something of this machine, such as that a database is down.
        meant = reason.startswith("unsupported: ") or bool(attempt.item.get_closest_marker("skip"))
        return Score(
            outcome="unsupported", reason=reason.removeprefix("unsupported: "), skipped=not meant
        )
    if report.when == "setup" and isinstance(error, pytest.xfail.Exception):
        return Score(outcome="unsupported", reason="marked xfail, and not run")
    if report.when == "call" and isinstance(error, AssertionError | pytest.fail.Exception):
        return Score(outcome="failed", reason=reason)
    if not isinstance(error, pytest.fail.Exception):
        reason = f"The test raised {type(error).__name__}: {reason}"
    return Score(outcome="errored", reason=reason)


def _packed(attempt: _Attempt, score: Score) -> str:
    played = attempt.session.case_result() if attempt.session else attempt.job.case_result([])
    error = played.error or (score.reason if score.outcome == "errored" else None)
    result, stash = attempt.result(score), attempt.item.stash
    if result.outcome != "errored" and _RESULT in stash:
        result = stash[_RESULT].replayed(result)
    if result.outcome == "failed":
        stash[_RESULT] = result
    final = played.model_copy(update={"results": [result], "error": error})
    return pack_case(final)
