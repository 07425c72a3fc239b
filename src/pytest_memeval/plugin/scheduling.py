"""Under `-n N`, sending each job whole to one worker, and surviving a worker's crash."""

from collections.abc import Sequence
from typing import Any

import pytest
from xdist.scheduler import LoadScheduling

from pytest_memeval.cases.job import JobKey
from pytest_memeval.plugin.controller import Controller
from pytest_memeval.plugin.parcel import attach
from pytest_memeval.plugin.state import RunState
from pytest_memeval.plugin.worker import KEY, briefing

# A worker holds its last item back until it knows the next one.
_ITEMS_TO_KEEP_BUSY = 2


class JobScheduling(LoadScheduling):  # type: ignore[misc]
    """xdist's default scheduler, except that a batch never ends inside a job."""

    def __init__(self, config: pytest.Config, log: Any, state: RunState) -> None:
        super().__init__(config, log)
        self._node_ids = state.node_ids
        # A crashed item's node id -> the ids of its job's other probes, which will not be run.
        self.lost: dict[str, list[str]] = {}
        # The places in the collection of the probes of large cases.
        self._large: dict[int, JobKey] | None = None

    def remove_node(self, node: Any) -> str | None:
        held = self.node2pending[node]
        if held and (job := self._job_at(held[0])):
            others = [place for place in held[1:] if self._job_at(place) == job]
            self.lost[self.collection[held[0]]] = [self.collection[place] for place in others]
            held[1:] = [place for place in held[1:] if self._job_at(place) != job]
        crashed: str | None = super().remove_node(node)
        return crashed

    def _send_tests(self, node: Any, num: int) -> None:
        self._bring_large_forward(node)
        held, count, has_jobs = len(self.node2pending[node]), 0, False
        while count < len(self.pending):
            job = self._job_at(self.pending[count])
            busy = held + count >= _ITEMS_TO_KEEP_BUSY
            # Jobs go one at a time, since they are long. Other tests go as xdist would send them.
            if busy if job else count >= num and (busy or not has_jobs):
                break
            has_jobs = has_jobs or job is not None
            count += 1
            while job and count < len(self.pending) and self._job_at(self.pending[count]) == job:
                count += 1
        super()._send_tests(node, count)

    def _bring_large_forward(self, node: Any) -> None:
        """One to a worker at a time. Left to the end, one would keep all the others waiting."""
        if self._large is None:
            found = ((place, self._node_ids.find(self.collection[place])) for place in self.pending)
            self._large = {place: job[0].key for place, job in found if job and job[0].case.large}
        large = self._large
        if not large or not large.keys().isdisjoint(self.node2pending[node]):
            return
        if job := next(filter(None, map(large.get, self.pending)), None):
            self.pending.sort(key=lambda place: large.get(place) != job)

    def _job_at(self, place: int) -> JobKey | None:
        found = self._node_ids.find(self.collection[place])
        return found[0].key if found else None


class Distribution:
    """The controller's side of xdist."""

    def __init__(self, config: pytest.Config, state: RunState, controller: Controller) -> None:
        self._config = config
        self._state = state
        self._controller = controller
        self._collected = False
        if config.option.maxworkerrestart is None and config.option.tx:
            # xdist would give up after four crashes per worker, and drop the cases still to come.
            restarts = 4 * len(config.option.tx) + len(state.node_ids.suite_jobs)
            config.option.maxworkerrestart = str(restarts)

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[KEY] = briefing(self._state)

    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> JobScheduling | None:
        return JobScheduling(config, log, self._state) if config.option.dist == "load" else None

    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        if not self._collected:
            self._collected = True
            self._controller.select(ids)

    def pytest_testnodedown(self, node: Any) -> None:
        told = getattr(node, "workeroutput", {}).get(KEY, {})
        self._state.usage_error = self._state.usage_error or told.get("usage_error")
        self._state.stopped = self._state.stopped or told.get("stopped")

    @pytest.hookimpl(tryfirst=True)
    def pytest_handlecrashitem(
        self, crashitem: str, report: pytest.TestReport, sched: Any
    ) -> bool | None:
        if self._state.node_ids.find(crashitem) is None:
            return None
        lost = sched.lost.pop(crashitem, []) if isinstance(sched, JobScheduling) else []
        if self._config.pluginmanager.get_plugin("dsession").shouldstop:  # type: ignore[union-attr]
            # Ctrl-C reached the worker. Its case is unfinished, not errored.
            attach(report, {"stopped": True})
            return True
        report.longrepr = "Errored: the worker process died while it played this case."
        for node_id in lost:
            other = pytest.TestReport(
                node_id, report.location, {}, "failed", report.longrepr, "call"
            )
            vars(other)["node"] = report.node
            self._config.hook.pytest_runtest_logreport(report=other)
        return True
