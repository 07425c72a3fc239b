"""Which failures do not fail a run, and the baselines that decide it."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pytest_memeval.cases.own import OWN_TESTS, RESERVED_SUITES
from pytest_memeval.cases.result import Result
from pytest_memeval.cases.suite import Suite
from pytest_memeval.errors import InputError
from pytest_memeval.files import RUNS_FOLDER
from pytest_memeval.report.envelope.differences import differences
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.gates.baseline import baseline_gate, standing
from pytest_memeval.report.gates.baseline_file import (
    Baseline,
    Entry,
    entry_name,
    read_baseline,
    write_baseline,
)
from pytest_memeval.settings.model import BASELINES, Settings
from pytest_memeval.text import plural


class GatedRun(Protocol):
    """What the gates need to know of a run's plan."""

    @property
    def root(self) -> Path: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def suites(self) -> Sequence[Suite]: ...
    @property
    def sut_names(self) -> Sequence[str]: ...
    @property
    def models(self) -> dict[str, Any]: ...
    def scoring_settings(self, suite: str) -> dict[str, Any]: ...


@dataclass(kw_only=True)
class Excuses:
    plan: GatedRun
    # Engine name -> its baseline.
    baselines: dict[str, Baseline] = field(default_factory=dict)
    # Whether this run records the baselines, and the command that would.
    recording: bool = False
    command: str = ""

    def load(self, *, partial: bool) -> None:
        """Read the baselines. `partial` says that this run leaves out some probes."""
        folder = self.plan.settings.baselines
        if not (self.recording or folder.is_dir() or folder == self.plan.root / BASELINES):
            raise InputError(
                f"{folder}: no such folder of baselines, so nothing would be gated. Check its "
                "spelling, or record into it with --snapshot-update."
            )
        for engine in self.plan.sut_names:
            path = self._path(engine)
            baseline = self.baselines[engine] = read_baseline(path)
            for suite in self.plan.suites:
                changed = self._changed_settings(baseline, suite.name)
                if changed and (partial or not self.recording):
                    raise InputError(
                        f"{path} was recorded with other settings for {suite.name}: "
                        f"{'; '.join(changed)}. Use those settings, replace it with "
                        "--snapshot-update on the whole suite, or keep a second baseline with "
                        "--memeval-baselines=FOLDER."
                    )

    def to_json(self) -> dict[str, Any]:
        return {
            engine: {**asdict(baseline), "entries": {k: [*v] for k, v in baseline.entries.items()}}
            for engine, baseline in self.baselines.items()
        }

    def load_json(self, values: dict[str, Any]) -> None:
        for engine, baseline in values.items():
            entries = {name: Entry(*entry) for name, entry in baseline["entries"].items()}
            self.baselines[engine] = Baseline(baseline["settings"], entries)

    def excuse(self, result: Result) -> str | None:
        """Why this failure does not fail the run, if it does not."""
        if result.suite == OWN_TESTS and result.tags.get("marked") == "xfail":
            return "marked xfail"
        if self.recording:
            return "recorded in the baseline"
        baseline = self.baselines.get(result.engine)
        if baseline and result.suite in baseline.settings:
            place = standing(baseline, result)
            if place == "same":
                return "known failure"
            if place == "regressed":
                return None
            # An upgrade of ours must not turn CI red. A user's own new probe should.
            if result.suite not in RESERVED_SUITES:
                return f"{place} since the baseline"
        if self.plan.settings.compare is not None and result.suite not in RESERVED_SUITES:
            return "the comparison with the earlier report decides"
        return None

    def regressed(self, result: Result) -> bool:
        baseline = self.baselines.get(result.engine)
        return not self.recording and bool(baseline and standing(baseline, result) == "regressed")

    def recorded_outcomes(self) -> dict[tuple[str, str], str]:
        return {
            (engine, name): entry.outcome
            for engine, baseline in self.baselines.items()
            for name, entry in baseline.entries.items()
        }

    def gates(self, results: Sequence[Result]) -> list[Gate]:
        gates = []
        for engine, baseline in self.baselines.items():
            own = [result for result in results if result.engine == engine]
            covered = [result for result in own if result.suite in baseline.settings]
            if own and self.recording:
                gates.append(self._record(engine, own))
            elif covered:
                gates.append(self._gate(engine, covered))
        return gates

    def _gate(self, engine: str, results: Sequence[Result]) -> Gate:
        baseline = self.baselines[engine]
        gate = baseline_gate(baseline, results, self._shown(engine), self.command)
        # Whether the user's own probes run is known only now.
        for suite in sorted({result.suite for result in results}):
            if changed := self._changed_settings(baseline, suite):
                message = f"recorded with other settings for {suite}: {'; '.join(changed)}"
                return gate.model_copy(update={"status": "failed", "message": message})
        return gate

    def _record(self, engine: str, results: Sequence[Result]) -> Gate:
        from filelock import FileLock

        path = self._path(engine)
        settled = [result for result in results if result.outcome != "errored"]
        message = f"recorded {plural(len(settled), 'probe')}"
        if errored := len(results) - len(settled):
            message += f"; left out {errored:,} that errored"
        failed = False
        try:
            # Read again under the lock: another run may have recorded other probes meanwhile.
            with FileLock(self.plan.root / RUNS_FOLDER / "baselines.lock"):
                if settled:
                    write_baseline(self._updated(read_baseline(path), settled), path)
        except (OSError, InputError) as error:
            failed, message = True, f"not recorded: {getattr(error, 'strerror', None) or error}"
        return Gate(
            kind="baseline",
            name=self._shown(engine),
            engine=engine,
            status="failed" if failed else "passed",
            message=message,
        )

    def _updated(self, baseline: Baseline, results: Sequence[Result]) -> Baseline:
        for suite in {result.suite for result in results}:
            if suite not in RESERVED_SUITES and self._changed_settings(baseline, suite):
                entries = baseline.entries.items()
                baseline.entries = {k: v for k, v in entries if not k.startswith(f"{suite}::")}
            baseline.settings[suite] = self.plan.scoring_settings(suite)
        for result in results:
            baseline.entries[entry_name(result)] = Entry(result.outcome, result.case_hash)
        return baseline

    def _changed_settings(self, baseline: Baseline, suite: str) -> list[str]:
        if suite not in baseline.settings:
            return []
        return differences(baseline.settings[suite], self.plan.scoring_settings(suite))

    def _path(self, engine: str) -> Path:
        return self.plan.settings.baselines / f"{engine}.ambr"

    def _shown(self, engine: str) -> str:
        path = self._path(engine)
        inside = path.is_relative_to(self.plan.root)
        return Path(os.path.relpath(path, self.plan.root)).as_posix() if inside else path.name
