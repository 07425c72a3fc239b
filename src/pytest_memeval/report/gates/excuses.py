"""Which failures do not fail a run."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pytest_memeval.cases.findings import accounts_for
from pytest_memeval.cases.own import OWN_TESTS, RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM, Result
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.gates.baseline import LOSSES, standing
from pytest_memeval.report.gates.baseline_file import Baseline, Entry
from pytest_memeval.report.gates.baselines import Baselines
from pytest_memeval.report.gates.findings import is_known, one_per_finding
from pytest_memeval.report.gates.waivers import Waivers
from pytest_memeval.text import one_line


@dataclass
class Excuses:
    baselines: Baselines
    # What the earlier report has: (engine, probe id, case hash) -> whether that probe leaked.
    _leaked: dict[tuple[str, str, str], bool] = field(default_factory=dict)
    # And its findings, as (engine, name).
    _found: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        plan = self.baselines.plan
        self._compare = plan.settings.compare
        self._own_suites = {suite.name for suite in plan.suites if suite.own}

    @cached_property
    def waivers(self) -> Waivers:
        plan = self.baselines.plan
        return Waivers(plan.settings.waive, self._lost_a_pass, plan.sut_names)

    def read_earlier_report(self) -> None:
        plan = self.baselines.plan
        strict = {suite.name for suite in plan.suites if suite.kind == "lifecycle"}
        if self._compare is None or not strict:
            return
        from pytest_memeval.report.statistics.pairing import partner_of

        report = load_report(self._compare, details=False)
        tested = (p for p in report.probes if p.suite in strict and p.arm == SUT_ARM)
        by_engine = grouped(tested, lambda probe: probe.engine)
        for engine in plan.sut_names:
            for probe in by_engine.get(partner_of(engine, by_engine) or "", ()):
                key = engine, probe.id, probe.case_hash
                self._leaked[key] = self._leaked.get(key, False) or probe.leaks
                self._found.update((engine, finding.name) for finding in probe.findings)

    def to_json(self) -> dict[str, Any]:
        baselines = {
            engine: [baseline.settings, {k: [*entry] for k, entry in baseline.entries.items()}]
            for engine, baseline in self.baselines.by_engine.items()
        }
        return {
            "baselines": baselines,
            "leaked": [[*key, leaked] for key, leaked in self._leaked.items()],
            "found": [[*pair] for pair in self._found],
        }

    def load_json(self, values: dict[str, Any]) -> None:
        for engine, (settings, rows) in values["baselines"].items():
            entries = {name: Entry(*entry) for name, entry in rows.items()}
            self.baselines.by_engine[engine] = Baseline(settings, entries)
        self._leaked = {(engine, id, hash): leak for engine, id, hash, leak in values["leaked"]}
        self._found = {(engine, name) for engine, name in values["found"]}

    def excuse(self, result: Result) -> str | None:
        """Why this failure does not fail the run, if it does not."""
        if result.suite == OWN_TESTS and result.tags.get("marked") == "xfail":
            return "marked xfail"
        if result.findings and not result.is_redeemed:
            excuses = list(self.of_findings(result).values())
            return excuses[0] if all(excuses) else None
        if not result.findings and (waiver := self.waivers.for_failure(result)):
            return f"waived: {one_line(waiver.reason, 300)}"
        if self.baselines.recording:
            return "recorded in the baseline"
        if result.is_redeemed:
            return "passed when it was played again"
        # An upgrade must not turn CI red. A user's own new probe should.
        own = result.suite in RESERVED_SUITES or result.suite in self._own_suites
        leaked = self._leaked.get((result.engine, result.id, result.case_hash))
        is_new_leak = result.leaks and (leaked is False or self._never_leaked(result.engine))
        baseline = self.baselines.by_engine.get(result.engine)
        if baseline and result.suite in baseline.settings:
            place = standing(baseline, result)
            if place == "same":
                return "known failure"
            if place in LOSSES:
                return None
            if not (own or is_new_leak):
                return f"{place} since the baseline"
        if is_new_leak:
            return None
        if self._compare and (not own or leaked is not None):
            return "the comparison with the earlier report decides"
        return None

    def _never_leaked(self, engine: str) -> bool:
        """Whether there is an earlier report of it, with no leak."""
        return {leaked for key, leaked in self._leaked.items() if key[0] == engine} == {False}

    def of_findings(self, result: Result) -> dict[str, str | None]:
        """Each finding's name -> why it does not fail the run, if it does not."""
        found = one_per_finding([result] * bool(result.findings), self.waivers)
        return {one.findings[0].name: self._of_finding(one) for one in found}

    def _of_finding(self, result: Result) -> str | None:
        name, baseline = result.findings[0].name, self.baselines.by_engine.get(result.engine)
        if waiver := self.waivers.for_failure(result):
            return f"waived: {one_line(waiver.reason, 300)}"
        if self.baselines.recording:
            return "recorded in the baseline"
        if baseline and is_known(baseline, result.suite, name):
            return "known finding"
        if any(of == result.engine and accounts_for(known, name) for of, known in self._found):
            return "the earlier report has it"
        return None

    def regressed(self, result: Result) -> bool:
        return not self.baselines.recording and self._lost_a_pass(result)

    def _lost_a_pass(self, result: Result) -> bool:
        baseline = self.baselines.by_engine.get(result.engine)
        return baseline is not None and standing(baseline, result) in LOSSES
