"""The one process that gathers results, keeps the checkpoint, writes the report and gates."""

import os
from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import CaseResult, Score
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.play.stuck import set_exit_code
from pytest_memeval.plugin import SCENARIO_FILE_ENDINGS, arguments
from pytest_memeval.plugin.invocation import record_invocation
from pytest_memeval.plugin.options import GATES, typed
from pytest_memeval.plugin.parcel import Parcel, detach
from pytest_memeval.plugin.state import RunState
from pytest_memeval.plugin.terminal import Terminal
from pytest_memeval.redact import redact
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.envelope.runs import REPORT_NAME
from pytest_memeval.report.gates.requested import check_gate_settings
from pytest_memeval.run.checkpoint import Checkpoint
from pytest_memeval.run.engine_estimate import estimate_engines, remember_bills
from pytest_memeval.run.ledger import Ledger, key_of
from pytest_memeval.run.packed import json_pieces, pack_case, unpack_case
from pytest_memeval.run.resume import resumed_cases
from pytest_memeval.run.runner import may_call_models
from pytest_memeval.run.summary import Stopwatch, save_findings, summarise, write_outputs
from pytest_memeval.settings.models import uses_models
from pytest_memeval.text import one_line, plural, printable

_LISTING_OPTIONS = ("collectonly", "showfixtures", "show_fixtures_per_test", "setuponly")


class Controller:
    def __init__(self, config: pytest.Config, state: RunState, terminal: Terminal) -> None:
        self._config = config
        self._state = state
        self._terminal = terminal
        self._stopwatch = Stopwatch()
        self._ledger = Ledger()
        self._session: pytest.Session | None = None
        self._selected: list[Job] = []
        self._selection = arguments.selection(config, state.prefixes)
        self._checkpoint: Checkpoint | None = None
        self._is_new = True
        self._interrupted = False
        self._unread_files: set[str] = set()
        # By engine, probe id and run.
        self._node_ids: dict[tuple[str, str, int], str] = {}
        check_gate_settings(state.plan, run=state.suites_are_wanted)

    def begin(self) -> None:
        """Called once the engines' names are final."""
        config, state = self._config, self._state
        state.excuses.read_earlier_report()
        if not config.getoption("memeval_no_baseline"):
            state.excuses.baselines.load(partial=bool(self._selection or state.plan.samples))
        if not any(config.getoption(name, False) for name in _LISTING_OPTIONS):
            self._open_checkpoint()

    def _open_checkpoint(self) -> None:
        state = self._state
        part = self._selection if state.suites_are_wanted else {"suites": "none"}
        if self._config.getoption("memeval_resume"):
            self._checkpoint = Checkpoint.resume(state.plan, part)
            self._is_new = self._checkpoint is None
            if self._checkpoint is None:
                self._terminal.header.append("memeval: no unfinished run to resume")
            else:
                cases = resumed_cases(self._checkpoint.folder, state.plan)
                state.resumed = {key_of(case): case for case in cases}
                name, played = self._checkpoint.folder.name, plural(len(cases), "case")
                self._terminal.header.append(f"memeval: resuming {name}, with {played} played")
        self._checkpoint = self._checkpoint or Checkpoint.create(state.plan, part)
        state.folder = self._checkpoint.folder

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and report.nodeid.lower().endswith(SCENARIO_FILE_ENDINGS):
            self._unread_files.add(report.nodeid)

    def pytest_keyboard_interrupt(self) -> None:
        # Also for pytest.exit(), which may ask for the exit code 0.
        self._interrupted = True

    def select(self, node_ids: Iterable[str]) -> None:
        """Note which probes are to run, and refuse if their models would cost too much."""
        plan = self._state.plan
        self._selected = list(self._state.node_ids.select(node_ids).values())
        if plan.settings.replay == "only" or not (
            self._checkpoint or self._config.option.collectonly
        ):
            return
        done = {key for key, case in self._state.resumed.items() if not case.error}
        unplayed = [job for job in plan.with_controls(self._selected) if job.key not in done]
        try:
            self._terminal.say(estimate_engines(plan, unplayed, self._state.folder))
            if may_call_models(plan.settings):
                from pytest_memeval.run.estimate import check_cost

                self._terminal.say(check_cost(plan.settings, unplayed, self._state.folder))
        except InputError as error:
            if self._checkpoint is None:
                self._terminal.say(redact(str(error)))
                return
            self._state.usage_error = str(error)
            self._raise_usage_error()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._raise_usage_error()
        if session.items:
            self.select(item.nodeid for item in session.items)
        try:
            return (yield)
        finally:
            self._raise_usage_error()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        parcel = detach(report)
        if parcel is None and report.passed:
            return
        found = self._state.node_ids.find(report.nodeid)
        if found:
            job, probe = found
            self._node_ids[job.engine, job.probe_id(probe), job.run] = report.nodeid
        if parcel is not None:
            self._receive(parcel, own_test=None if found else report.nodeid)
            if found and "play" in parcel:
                self._ledger.choose(found[0].key, found[0].probe_id(found[1]), parcel["play"])
        elif found and (report.failed or report.skipped):
            self._note_unplayed(report, *found)

    def _receive(self, parcel: Parcel, own_test: str | None = None) -> None:
        for place, text in enumerate(parcel.get("cases", ())):
            self._ledger.add(parcel["play"], case := unpack_case(text))
            if own_test:
                self._node_ids |= {(r.engine, r.id, r.run): own_test for r in case.results}
            if place not in parcel.get("unsaved", ()):
                self._keep(text)

    def _note_unplayed(self, report: pytest.TestReport, job: Job, probe: ProbeRef) -> None:
        """Another fixture failed or skipped around this probe, or its worker died."""
        if report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "skipped"
            score = Score(outcome="unsupported", reason=one_line(redact(reason), 200), skipped=True)
        else:
            crash = getattr(report.longrepr, "reprcrash", None)
            reason = crash.message if crash else str(report.longrepr).removeprefix("Errored: ")
            score = Score(outcome="errored", reason=one_line(redact(reason), 200))
        case = replace(job, probes=(probe,)).case_result([job.result(probe, score)])
        play = os.urandom(8).hex()
        self._receive({"play": play, "cases": [pack_case(case)]})
        self._ledger.choose(job.key, job.probe_id(probe), play)

    def _keep(self, packed: str) -> None:
        try:
            if self._checkpoint is not None:
                self._checkpoint.append(json_pieces(packed))
        except StopRun as error:
            self._state.stopped = str(error)
            runner: Any = self._config.pluginmanager.get_plugin("dsession") or self._session
            runner.shouldstop = str(error)

    def _raise_usage_error(self) -> None:
        if self._state.usage_error:
            raise pytest.UsageError(printable(redact(self._state.usage_error))) from None

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        checkpoint, self._checkpoint = self._checkpoint, None
        if checkpoint is None:
            return
        cases, settings = self._ledger.cases(), self._state.plan.settings
        has_gates = bool(settings.fail_under or settings.fail_over or settings.compare)
        if self._state.usage_error or not (cases or self._selected or has_gates):
            checkpoint.close(finished=False, discard=self._is_new and not cases)
            if (option := typed(self._config, *GATES)) and not self._state.usage_error:
                self._terminal.say(f"\nmemeval: {option} was given, but no probe ran.")
                _fail(session)
            return
        report = summarise(
            self._state.plan,
            self._selected,
            cases,
            self._state.excuses,
            run_id=checkpoint.folder.name,
            stopwatch=self._stopwatch,
            selection=self._selection,
            unread_files=self._unread_files,
            interrupted=self._interrupted,
            narrowed=bool(self._selection or session.shouldfail or self._unread_files)
            or any("::" in argument for argument in self._config.args),
        )
        if uses_models(settings.answer, settings.judge):
            from pytest_memeval.run.billing import with_lost_calls

            report.model_use = with_lost_calls(report.model_use, checkpoint.folder)
        remember_bills(self._state.plan, self._state.plan.with_controls(self._selected), cases)
        for probe in report.probes:
            if node_id := self._node_ids.get((probe.engine, probe.id, probe.run)):
                vars(probe)["node_id"] = arguments.as_argument(self._config, node_id)
        written = self._write(report, checkpoint.folder)
        finished = written and not self._interrupted and _is_complete(self._selected, cases)
        checkpoint.close(finished=finished)
        self._terminal.report, self._terminal.can_resume = report, not finished
        if not (report.verdict.passed and written):
            _fail(session)

    def _write(self, report: Report, folder: Path) -> bool:
        settings = self._state.plan.settings
        path = settings.report or folder / REPORT_NAME
        try:
            record_invocation(report.run, self._config, self._state.plan.root, folder)
            save_findings(report, folder, self._config.invocation_params.dir)
            write_outputs(report, path, settings.markdown)
            if settings.report:
                # The run's id stands for this copy, which the next run does not replace.
                write_outputs(report, folder / REPORT_NAME, None)
        except (OSError, InputError) as error:
            self._terminal.footer.append(f"The report was not written: {error}")
            return False
        inside = path.is_relative_to(self._config.invocation_params.dir)
        shown = path.relative_to(self._config.invocation_params.dir) if inside else path
        self._terminal.footer.append(f"Report: {shown}")
        return True

    def pytest_unconfigure(self) -> None:
        if self._session is not None:
            set_exit_code(int(self._session.exitstatus))
        # The session never started.
        if self._checkpoint is not None:
            self._checkpoint.close(finished=False, discard=self._is_new)


def _fail(session: pytest.Session) -> None:
    if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _is_complete(selected: list[Job], cases: list[CaseResult]) -> bool:
    results = [result for case in cases for result in case.results]
    done = {(result.engine, result.id, result.run) for result in results}
    return all(result.outcome != "errored" for result in results) and all(
        (job.engine, job.probe_id(probe), job.run) in done
        for job in selected
        for probe in job.probes
    )
