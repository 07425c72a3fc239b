"""Node ids: which probe each one names, and which of them an argument selects."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.job import Job, JobKey
from pytest_memeval.errors import InputError
from pytest_memeval.plugin import SCENARIO_FILE_ENDINGS
from pytest_memeval.run.plan import Plan

ROOT = "memeval"


class NodeIds:
    """Built from the plan alone, because xdist's controller collects nothing."""

    def __init__(self, plan: Plan, rootpath: Path) -> None:
        self._plan = plan
        self.rootpath = rootpath
        self._probes: dict[str, tuple[Job, ProbeRef]] = {}
        self._files: dict[str, list[Job]] = {}
        self.suite_jobs = plan.jobs()
        for job in self.suite_jobs:
            self._add(f"{ROOT}::{job.suite.name}", job)

    def file_jobs(self, file_id: str, path: Path) -> list[Job]:
        """The jobs of one of the user's scenario files, whose node id is `file_id`."""
        if file_id not in self._files:
            self._files[file_id] = list(self._plan.jobs_of(self._plan.load_scenarios(path)))
            for job in self._files[file_id]:
                self._add(file_id, job)
        return self._files[file_id]

    def case_name(self, job: Job) -> str:
        # A case of the user's own has its file's path in front.
        return job.case.id.rpartition("/")[2]

    def item_name(self, job: Job, probe: ProbeRef) -> str:
        parameters = [job.engine] if len(self._plan.suts) > 1 else []
        if self._plan.settings.runs > 1:
            parameters.append(f"run{job.run}")
        return f"{probe.id}[{'-'.join(parameters)}]" if parameters else probe.id

    def find(self, node_id: str) -> tuple[Job, ProbeRef] | None:
        file_id = node_id.partition("::")[0]
        if file_id.lower().endswith(SCENARIO_FILE_ENDINGS) and file_id not in self._files:
            try:
                self.file_jobs(file_id, self.rootpath / file_id)
            except InputError:
                # A worker reports it, as a collection error.
                self._files[file_id] = []
        # Under --dist=loadgroup, xdist appends "@GROUP".
        return self._probes.get(node_id) or self._probes.get(node_id.rpartition("@")[0])

    def select(self, node_ids: Iterable[str]) -> dict[JobKey, Job]:
        """The jobs that these ids belong to, each with only those probes."""
        jobs: dict[JobKey, Job] = {}
        wanted: dict[JobKey, set[str]] = {}
        for job, probe in filter(None, map(self.find, node_ids)):
            jobs[job.key] = job
            wanted.setdefault(job.key, set()).add(probe.id)
        return {
            key: replace(job, probes=tuple(p for p in job.probes if p.id in wanted[key]))
            for key, job in jobs.items()
        }

    def check_prefixes(self, prefixes: Iterable[str]) -> None:
        for prefix in prefixes:
            if prefix != ROOT and not any(selects(prefix, known) for known in self._probes):
                suites = ", ".join(f"{s.name}:{s.tier}" for s in self._plan.suites)
                raise InputError(
                    f"Not found: {prefix}. This run has {suites}. Check --memeval-suite, "
                    "or list the ids with `pytest memeval --collect-only -q` and the same options."
                )

    def _add(self, parent_id: str, job: Job) -> None:
        for probe in job.probes:
            node_id = f"{parent_id}::{self.case_name(job)}::{self.item_name(job, probe)}"
            self._probes[node_id] = job, probe


def selects(prefix: str, node_id: str) -> bool:
    return node_id == prefix or node_id.startswith((f"{prefix}::", f"{prefix}["))


def take_prefixes(config: pytest.Config) -> list[str]:
    """Take the arguments that name our items away from pytest, which would look for files."""
    prefixes, kept = [], []
    for argument in config.args:
        start, separator, rest = argument.removesuffix("::").partition("::")
        path = Path(os.path.normpath(config.invocation_params.dir / start))
        ours = start == ROOT or (path == config.rootpath / ROOT and not path.exists())
        if ours and config.args_source is pytest.Config.ArgsSource.ARGS:
            prefixes.append(f"{ROOT}{separator}{rest}")
        # The user may have a folder of the same name.
        if not ours or (not rest and path.exists()):
            kept.append(argument)
    # A new list: syrupy reads the old one, and with no arguments would delete unused snapshots.
    config.args = kept
    return prefixes
