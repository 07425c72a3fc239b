"""Playing a job at its first probe, and giving each probe its outcome."""

import os
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import partial

import pytest

from pytest_memeval.cases.job import Job, JobKey
from pytest_memeval.cases.result import SUT_ARM, CaseResult, Result, Score
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.play.calls import describe_error
from pytest_memeval.plugin import arguments
from pytest_memeval.plugin.async_fixtures import is_async
from pytest_memeval.plugin.nodes import ProbeItem
from pytest_memeval.plugin.parcel import Parcel, attach
from pytest_memeval.plugin.progress import Progress
from pytest_memeval.plugin.shortcut import needs_phases, phases_are_watched, report_at_once
from pytest_memeval.plugin.state import RunState
from pytest_memeval.redact import redact
from pytest_memeval.report.render.failure import explain_error, explain_failure
from pytest_memeval.report.render.findings import explain_findings
from pytest_memeval.run.confirm import confirmed
from pytest_memeval.run.engines import Engine
from pytest_memeval.run.packed import pack_case
from pytest_memeval.run.runner import Runner


@dataclass
class _Play:
    # The results of the engine under test that no probe has shown yet, by probe id.
    results: dict[str, Result]
    # Both are for the first probe that needs them, and are then cleared.
    parcel: Parcel
    error: str | None
    # What --memeval-shrink made of the failure that is about to be shown.
    shrunk: str | None = None
    token: str = field(default_factory=lambda: os.urandom(8).hex())


class Playing:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self._jobs: dict[JobKey, Job] = {}
        self._plays: dict[JobKey, _Play] = {}
        self._shown: dict[JobKey, set[str]] = {}
        self._item: pytest.Item | None = None
        self._rerun: _Play | None = None
        # The function-scoped fixtures seen so far. A case's first probe shows all of its own.
        self._per_test: set[str] = set()
        # The probe that last failed on its merits, in case a plugin runs it again.
        self._failure: tuple[ProbeItem, Result] | None = None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._jobs = self._state.node_ids.select(item.nodeid for item in session.items)
        self._shrinks = session.config.getoption("memeval_shrink")
        self._takes_shortcut = not (self._shrinks or phases_are_watched(session.config))
        self._progress = progress = Progress(session.config)
        session.config.add_cleanup(progress.close)
        self._runner = Runner(
            settings=self._state.plan.settings, folder=self._state.folder, watch=progress.watch
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if not (self._takes_shortcut and isinstance(item, ProbeItem)):
            return None
        play = self._plays.get(item.job.key)
        result = play.results.get(item.job.probe_id(item.probe)) if play else None
        # A case's last probe tears down what its first set up. A failure may start the debugger.
        is_last = nextitem is None or nextitem.parent is not item.parent
        if result is None or is_last or not _is_quiet(result, item):
            return None
        if needs_phases(item, self._per_test):
            return None
        report_at_once(item, partial(self._decide, item))
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._item = item

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> None:
        if fixturedef.scope == "function":
            self._per_test.add(fixturedef.argname)
        # By now, a plugin that runs this async fixture has made its function a plain one.
        if isinstance(self._item, ProbeItem) and is_async(fixturedef.func):
            self._refuse(
                self._item.session,
                f"The probes need the async fixture {fixturedef.argname!r}, and no plugin "
                "runs it for a plain test. With anyio, add `anyio_backend` to its arguments. With "
                "pytest-asyncio, declare it with @pytest_asyncio.fixture.",
            )
            pytest.skip("the run was stopped")

    def run_probe(self, request: pytest.FixtureRequest) -> None:
        item: ProbeItem = request.node
        play, probe_id = self._plays.get(item.job.key), item.job.probe_id(item.probe)
        try:
            if self._failure and self._failure[0] is item:
                play = self._rerun = self._play_again(*self._failure, request)
            elif play is None or probe_id not in play.results:
                play = self._plays[item.job.key] = self._play(item, request)
            if self._shrinks:
                play.shrunk = self._shrunk(play.results[probe_id], item, request)
        except InputError as error:
            self._refuse(request.session, str(error))
        except StopRun as error:
            self._state.stopped = request.session.shouldstop = str(error)
        finally:
            self._progress.clear()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        # Raising pytest.fail or pytest.xfail would cost ten times all else that a probe does.
        report = yield
        if call.when == "call" and not call.excinfo and isinstance(item, ProbeItem):
            self._decide(item, report)
        return report

    def _decide(self, item: ProbeItem, report: pytest.TestReport) -> None:
        key, probe_id = item.job.key, item.job.probe_id(item.probe)
        play, self._rerun = self._rerun or self._plays.get(key), None
        if play is None or probe_id not in play.results:
            attach(report, {"stopped": True})
            _skip(report, item, "the run was stopped")
            return
        attach(report, {**play.parcel, "play": play.token})
        play.parcel = {}
        self._shown.setdefault(key, set()).add(item.probe.id)
        result = play.results.pop(probe_id)
        self._show(result, play, item, report)
        self._failure = (item, result) if report.failed and result.outcome == "failed" else None
        if not play.results and self._plays.get(key) is play:
            del self._plays[key]

    def _refuse(self, session: pytest.Session, message: str) -> None:
        # The controller prints the message, once.
        self._state.usage_error, session.shouldstop = message, "bad input"

    def _play(self, item: ProbeItem, request: pytest.FixtureRequest) -> _Play:
        job = self._jobs[item.job.key]
        plan = self._state.plan
        engine = plan.engine(job.engine)
        if shown := self._shown.get(job.key):
            # A rerun after an error. The probes that have had their turn keep their results.
            again = tuple(p for p in job.probes if p is item.probe or p.id not in shown)
            cases = [self._run(replace(job, probes=again), engine, request)]
            return _as_play(job, cases, unsaved=[])
        jobs = [(engine, job), *plan.control_jobs(job)]
        stored = [self._stored(job) for _, job in jobs]
        cases = [
            case or self._confirmed(job, engine, request)
            for case, (engine, job) in zip(stored, jobs, strict=True)
        ]
        return _as_play(job, cases, unsaved=[place for place, case in enumerate(stored) if case])

    def _confirmed(self, job: Job, engine: Engine, request: pytest.FixtureRequest) -> CaseResult:
        first = self._run(job, engine, request)
        if not self._state.plan.settings.confirm:
            return first
        return confirmed(
            first,
            job,
            self._state.excuses.baselines,
            lambda job, take: self._run(job, engine, request, take),
        )

    def _play_again(self, item: ProbeItem, first: Result, request: pytest.FixtureRequest) -> _Play:
        """The first try stays the result, here and in the checkpoint."""
        job = replace(self._jobs[item.job.key], probes=(item.probe,))
        case = self._run(job, self._state.plan.engine(job.engine), request, len(first.replays) + 1)
        later = next(result for result in case.results if result.arm == SUT_ARM)
        again = job.case_result([first.replayed(later)], model_use=case.model_use, bill=case.bill)
        return _as_play(job, [again], unsaved=[0])

    def _stored(self, job: Job) -> CaseResult | None:
        """The resumed run's results for `job`, if it has them all and none is an error."""
        case = self._state.resumed.pop(job.key, None)
        if case is None:
            return None
        wanted = {job.probe_id(probe) for probe in job.probes}
        results = [result for result in case.results if result.id in wanted]
        sound = all(
            r.outcome != "errored" and not r.skipped and job.has_case_of(r) for r in results
        )
        if not sound or {result.id for result in results} != wanted:
            return None
        hashes = {"case_hash": job.case.hash, "former_hash": job.case.former_hash}
        return case.model_copy(update={"results": [r.model_copy(update=hashes) for r in results]})

    def _run(
        self, job: Job, engine: Engine, request: pytest.FixtureRequest, take: int = 0
    ) -> CaseResult:
        fixture = self._state.fixtures[engine.name]
        try:
            adapter = self._state.adapter(engine, request)
        except (InputError, StopRun, KeyboardInterrupt, pytest.exit.Exception):
            raise
        except pytest.FixtureLookupError as error:
            raise InputError(_unseen(fixture, error.argname, request.node.nodeid)) from None
        except pytest.skip.Exception as skipped:
            reason = f"the fixture skipped: {redact(str(skipped))}"
            score = Score(outcome="unsupported", reason=reason, skipped=True)
            return job.case_result([job.result(probe, score) for probe in job.probes])
        except BaseException as error:
            return job.errored(describe_error(f"The fixture {fixture!r}", error))
        return (replace(self._runner, take=take) if take else self._runner).run(job, adapter)

    def _shrunk(
        self, result: Result, item: ProbeItem, request: pytest.FixtureRequest
    ) -> str | None:
        # A finding is shrunk already.
        is_news = result.outcome == "failed" and not (result.is_redeemed or result.findings)
        if not is_news or self._excuse(result, item):
            return None
        from pytest_memeval.shrink import shrink_failure

        adapter = self._state.adapter(self._state.plan.engine(result.engine), request)
        command = partial(arguments.command, item.config)
        return shrink_failure(self._runner, item.job, item.probe, result, adapter, command)

    def _excuse(self, result: Result, item: ProbeItem) -> str | None:
        excuses = self._state.excuses
        if item.job.suite.kind == "benchmark" and not excuses.waivers.for_failure(result):
            return "missed"
        return excuses.excuse(result)

    def _show(
        self, result: Result, play: _Play, item: ProbeItem, report: pytest.TestReport
    ) -> None:
        if result.outcome == "unsupported":
            _skip(report, item, f"unsupported: {result.reason}")
        elif result.outcome == "undecided":
            _skip(report, item, f"undecided: {result.reason}")
        elif result.outcome == "errored":
            report.outcome = "failed"
            error, play.error = play.error or str(result.reason), None
            report.longrepr = explain_error(error, _rerun_command(item))
        elif result.outcome == "failed" and not result.is_redeemed:
            if excuse := self._excuse(result, item):
                report.outcome, report.wasxfail = "skipped", excuse
                report.longrepr = None if item.job.suite.kind == "benchmark" else result.reason
            elif result.findings:
                excuses = self._state.excuses.of_findings(result)
                new = [name for name, excuse in excuses.items() if not excuse]
                report.outcome = "failed"
                report.longrepr = explain_findings(result, new, _rerun_command(item))
            else:
                start = "Regressed: " if self._state.excuses.regressed(result) else ""
                text = start + explain_failure(result, _rerun_command(item))
                report.outcome = "failed"
                report.longrepr = f"{text}\n{play.shrunk}" if play.shrunk else text


def _as_play(job: Job, cases: list[CaseResult], *, unsaved: list[int]) -> _Play:
    parcel: Parcel = {"cases": [pack_case(case) for case in cases], "unsaved": unsaved}
    results = {result.id: result for result in cases[0].results if result.arm == SUT_ARM}
    # The controller has all of it. Here, only a scenario's failure is explained.
    unshown: dict[str, object] = {
        "scores": {},
        "told": [],
        "background": (),
        "asked": None,
        "evidence": [],
    }
    for result in results.values():
        if result.outcome == "passed" or job.suite.kind == "benchmark":
            vars(result).update(unshown)
    return _Play(results=results, parcel=parcel, error=cases[0].error)


def _is_quiet(result: Result, item: ProbeItem) -> bool:
    measured = item.job.suite.kind == "benchmark"
    return result.outcome == "passed" or (measured and result.outcome != "errored")


def _skip(report: pytest.TestReport, item: ProbeItem, reason: str) -> None:
    report.outcome = "skipped"
    report.longrepr = (item.nodeid.partition("::")[0], 1, f"Skipped: {reason}")


def _rerun_command(item: ProbeItem) -> str:
    return arguments.command(item.config, arguments.as_argument(item.config, item.nodeid))


def _unseen(fixture: str, missing: str | None, node_id: str) -> str:
    if missing != fixture:
        return f"The fixture {fixture!r} asks for the fixture {missing!r}, which was not found."
    return (
        f"The fixture {fixture!r} cannot be seen from {node_id.partition('::')[0]}. "
        "Move it to a conftest.py higher up, or to a plugin."
    )
