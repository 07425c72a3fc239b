"""What was run, on what, and where: the part of a report that makes it auditable."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_memeval.cases.result import SUT_ARM, CaseResult, ProbeIdentity, Result
from pytest_memeval.contract import CONTRACT_VERSION
from pytest_memeval.files import builtin_suites_folder
from pytest_memeval.report.envelope.facts import RunFacts
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import EngineInfo, RunInfo, SuiteInfo
from pytest_memeval.report.envelope.scrub import scrub_data
from pytest_memeval.report.statistics.metrics import (
    ANSWER_ACCURACY,
    PASS_RATE,
    metric_names,
)
from pytest_memeval.report.statistics.suite_info import describe_suite
from pytest_memeval.version import __version__

_GIT_SECONDS = 5


def describe_run(facts: RunFacts, cases: Sequence[CaseResult]) -> RunInfo:
    settings = facts.settings
    commit, changed = _commit(facts.root)
    peaks = [facts.peak_memory, *(case.peak_memory for case in cases)]
    return RunInfo(
        id=facts.run_id,
        started=facts.started,
        elapsed=facts.elapsed,
        peak_memory=max(filter(None, peaks), default=None),
        plugin_version=__version__,
        contract_version=CONTRACT_VERSION,
        editable_install=is_editable_install(),
        python=".".join(map(str, sys.version_info[:3])),
        platform=sys.platform,
        commit=commit,
        uncommitted_changes=changed,
        seed=settings.seed,
        runs=settings.runs,
        profile=settings.profile,
        selection=scrub_data(facts.selection, facts.root),
        models=scrub_data(facts.models, Path.cwd()),
        settings=scrub_data(settings.for_report(), facts.root),
        interrupted=facts.interrupted,
        settings_hash=facts.settings_hash,
    )


def is_editable_install() -> bool:
    """Only a wheel holds the suites inside the package."""
    return Path(__file__).parents[2] not in builtin_suites_folder().parents


def _commit(root: Path) -> tuple[str | None, bool | None]:
    """The project's commit, and whether tracked files differ from it."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"]
    try:
        done = subprocess.run(
            command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return None, None
    lines = done.stdout.decode(errors="replace").splitlines()
    commits = [line.split()[-1] for line in lines if line.startswith("# branch.oid ")]
    if not commits or not commits[0].isalnum():
        return None, None
    return commits[0], any(not line.startswith("#") for line in lines)


def describe_suites(facts: RunFacts, probes: Sequence[ProbeIdentity]) -> Iterator[SuiteInfo]:
    loaded = {suite.name: suite for suite in facts.suites}
    by_suite = grouped(probes, lambda probe: probe.suite)
    for name in dict.fromkeys([*by_suite, *sorted(loaded)]):
        planned = by_suite.get(name, [])
        count = len({probe.id for probe in planned})
        if name not in loaded:
            yield SuiteInfo(
                name=name,
                kind="lifecycle",
                claim="lifecycle",
                headline=PASS_RATE,
                probes=count,
                selected=count,
            )
            continue
        info = describe_suite(loaded[name])
        info.selected = count
        info.departures += loaded[name].answering_departures
        info.details = scrub_data(loaded[name].details, facts.root)
        info.sample = list(facts.samples[name]) if name in facts.samples else None
        names = metric_names([probe for probe in planned if isinstance(probe, Result)])
        # With no judge, there are answer metrics but the outcomes still follow the retrieval.
        if info.kind == "benchmark" and ANSWER_ACCURACY in names:
            info.claim = "answer"
        yield info


def describe_engines(cases: Sequence[CaseResult], root: Path) -> Iterator[EngineInfo]:
    by_arm = grouped(cases, lambda case: (case.engine, case.arm))
    for engine, arm in sorted(by_arm, key=lambda key: (key[1] != SUT_ARM, key)):
        played = by_arm[engine, arm]
        yield EngineInfo(
            engine=engine,
            arm=arm,
            capabilities=sorted({name for case in played for name in case.capabilities}),
            metadata=scrub_data(next((c.metadata for c in played if c.metadata), {}), root),
        )
