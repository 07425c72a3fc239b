"""A run's baselines: reading them, and then gating or recording each engine."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_memeval.cases.result import Result
from pytest_memeval.errors import InputError
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.gates.baseline import BaselineGate
from pytest_memeval.report.gates.baseline_file import (
    Baseline,
    baseline_path,
    entry_name,
    read_baseline,
    shown_path,
)
from pytest_memeval.report.gates.findings import BY_FINDINGS, findings_gate
from pytest_memeval.report.gates.gated_run import GatedRun
from pytest_memeval.report.gates.unrecorded import former_suite, other_baselines, would_gate
from pytest_memeval.report.gates.update import Update
from pytest_memeval.report.gates.waivers import Waivers
from pytest_memeval.settings.model import BASELINES

# Of a suite's entries, those whose probes no longer exist.
Gone = Callable[[str, Sequence[str]], Iterable[str]]


@dataclass(kw_only=True)
class Baselines:
    plan: GatedRun
    # Engine name -> its baseline. Empty in a run that uses none.
    by_engine: dict[str, Baseline] = field(default_factory=dict)
    # Whether this run records the baselines, and the command that would.
    recording: bool = False
    command: str = ""
    # Whether an option names their folder.
    asked_for: bool = False
    # The engines that come with us. None of them is one of the user's under a new name.
    built_in: Collection[str] = ()

    def load(self, *, partial: bool) -> None:
        """`partial` says that this run leaves out some probes."""
        plan, folder = self.plan, self.plan.settings.baselines
        chosen = self.asked_for or folder != plan.root / BASELINES or folder.is_symlink()
        if chosen and not self.recording and not any(folder.glob("*.ambr")):
            raise InputError(
                f"{folder}: no such folder of baselines, or it holds none, so nothing would be "
                "gated. Check its spelling, or record into it with --memeval-update."
            )
        for engine in plan.sut_names:
            self.by_engine[engine] = read_baseline(self._path(engine))
            for suite in plan.suites:
                changed = self._differences(engine, suite.name)
                if changed and (partial or not self.recording):
                    raise InputError(
                        f"{self._path(engine)} was recorded with other settings for {suite.name}: "
                        f"{'; '.join(changed)}. Use those settings, replace it with "
                        "--memeval-update on the whole suite, or keep a second baseline with "
                        "--memeval-baselines=FOLDER."
                    )

    def outcomes(self) -> dict[tuple[str, str], str]:
        return {
            (engine, name): entry.outcome
            for engine, baseline in self.by_engine.items()
            for name, entry in baseline.entries.items()
        }

    def outcome_of(self, result: Result) -> str | None:
        """What is recorded for that probe, unless its case has changed since."""
        baseline = self.by_engine.get(result.engine)
        entry = baseline.entries.get(entry_name(result)) if baseline else None
        return entry.outcome if entry and entry.case_hash in result.hashes else None

    def record(self, results: Sequence[Result], gone: Gone, *, finished: bool) -> Iterator[Gate]:
        for engine, own in grouped(results, lambda result: result.engine).items():
            update = Update(
                root=self.plan.root,
                folder=self.plan.settings.baselines,
                settings={s: self.plan.scoring_settings(s) for s in {r.suite for r in own}},
                whole=self._whole(own),
                gone=gone,
            )
            why = "the run ended early. To finish it, add --memeval-resume"
            yield update.record(own) if finished else update.refusal(engine, why)

    def gates(self, results: Sequence[Result], gone: Gone, waivers: Waivers) -> Iterator[Gate]:
        for engine, baseline in self.by_engine.items():
            own = [result for result in results if result.engine == engine]
            covered = [result for result in own if result.suite in baseline.settings]
            # Whether the user's own probes run is known only now.
            for suite in sorted({result.suite for result in covered}):
                if changed := "; ".join(self._differences(engine, suite)):
                    yield self._failure(
                        engine, f"recorded with other settings for {suite}: {changed}"
                    )
                    covered = [result for result in covered if result.suite != suite]
            by_probe = [r for r in covered if baseline.settings[r.suite] != BY_FINDINGS]
            for suite, explored in grouped(covered, lambda result: result.suite).items():
                if baseline.settings[suite] == BY_FINDINGS:
                    yield findings_gate(
                        baseline,
                        explored,
                        waivers=waivers,
                        name=self._shown(engine),
                        command=self.command,
                    )
            if by_probe:
                yield BaselineGate(
                    baseline=baseline,
                    name=self._shown(engine),
                    command=self.command,
                    whole=self._whole(own),
                    gone=gone,
                    waived=waivers.for_failure,
                ).judge(by_probe)
            for suite, unrecorded in self._unrecorded(engine, own).items():
                if why := self._why_missed(engine, unrecorded, alone=not covered):
                    gate = self._failure(engine, f"Nothing gates {suite}: {why}")
                    gate.advice = (
                        f"To record these results: {self.command}\n"
                        "To run without a baseline, add --memeval-no-baseline."
                    )
                    yield gate

    def warnings(self, results: Sequence[Result]) -> Iterator[tuple[str, str]]:
        """In a project that has baselines, a reader would take a green run for a gated one."""
        if self.recording or not any(self.plan.settings.baselines.glob("*.ambr")):
            return
        for engine in self.by_engine:
            for suite in self._unrecorded(engine, [r for r in results if r.engine == engine]):
                if self._is_measured(suite):
                    yield "no_baseline", f"{suite}: no baseline records it for {engine}."

    def _unrecorded(self, engine: str, results: Sequence[Result]) -> dict[str, list[Result]]:
        recorded = self.by_engine[engine].settings
        return grouped((r for r in results if r.suite not in recorded), lambda r: r.suite)

    def _why_missed(self, engine: str, results: Sequence[Result], *, alone: bool) -> str | None:
        """Why the lack of a baseline for one suite's `results` is a fault, if it is."""
        plan, baseline = self.plan, self.by_engine[engine]
        measured = self._is_measured(results[0].suite)
        if not baseline.settings:
            for other, stray in other_baselines(plan.settings.baselines, [*plan.sut_names]):
                unrelated = engine in self.built_in and other not in self.built_in
                if not unrelated and would_gate(stray, results, measured=measured):
                    return (
                        f"there is no baseline for {engine}, but there is {other}.ambr. "
                        "If the engine was renamed, rename that file too"
                    )
        if former := former_suite(baseline, results, [suite.name for suite in plan.suites]):
            return f"the baseline has its cases under the name {former}"
        if self.asked_for and (alone or measured):
            lack = "does not record it" if baseline.settings else "does not exist"
            return f"--memeval-baselines is given, and this baseline {lack}"
        return None

    def _is_measured(self, name: str) -> bool:
        return any(suite.name == name and suite.kind == "benchmark" for suite in self.plan.suites)

    def _whole(self, results: Sequence[Result]) -> set[str]:
        ran = grouped({result.id for result in results}, lambda id: id.partition("::")[0])
        return {
            suite.name
            for suite in self.plan.suites
            if len(ran.get(suite.name, ())) == sum(len(case.probes) for case in suite.cases)
        }

    def _differences(self, engine: str, suite: str) -> list[str]:
        now = self.plan.scoring_settings(suite)
        return self.by_engine[engine].differences(suite, now, self.plan.root)

    def _failure(self, engine: str, message: str) -> Gate:
        name = self._shown(engine)
        return Gate(kind="baseline", name=name, engine=engine, status="failed", message=message)

    def _path(self, engine: str) -> Path:
        return baseline_path(self.plan.settings.baselines, engine)

    def _shown(self, engine: str) -> str:
        return shown_path(self._path(engine), self.plan.root)
