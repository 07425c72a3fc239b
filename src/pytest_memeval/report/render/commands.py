"""Commands that play a report's probes again."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property

from pytest_memeval.cases.own import OWN_SCENARIOS, OWN_TESTS, RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM, Result
from pytest_memeval.redact import MASK
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.remedies import is_of_scenarios

_ROOT = "memeval::"
_NO_BASELINE = "--memeval-no-baseline"
_WHO_AND_WHEN = re.compile(r"--memeval-(sut|seed|runs)=")


def pytest_command(arguments: Sequence[str], options: Sequence[str]) -> str:
    words = ["pytest", *arguments, *options]
    is_own_file = len(arguments) == 1 and not arguments[0].startswith(_ROOT)
    # A suite that an option names would run beside the file.
    if is_own_file and any(option.startswith("--memeval-suite=") for option in options):
        words.append(f"--deselect={_ROOT}")
    return shlex.join(words)


def node_id_of(probe: Result) -> str:
    """As recorded, or else as it is in a run of that engine alone."""
    if probe.node_id and probe.engine != probe.arm:
        return probe.node_id
    name = probe.id.partition("::")[2]
    if probe.suite == OWN_SCENARIOS:
        file, _, rest = name.rpartition("/")
        return f"{file}.memeval.yaml::{rest}"
    return name if probe.suite == OWN_TESTS else _ROOT + probe.id


class Commands:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._run = report.run
        self._scenarios = {suite.name for suite in report.suites if suite.kind == "lifecycle"}

    def rerun(self, probe: Result) -> str | None:
        """It explains the failure, even one that this run excused."""
        return self._command(probe, *(self._unexcused if self._is_excused(probe) else ()))

    def shrink(self, probe: Result) -> str | None:
        # A finding has been shrunk already.
        if probe.outcome != "failed" or probe.suite not in self._scenarios or probe.findings:
            return None
        # A baseline may have recorded the failure since, and an excused one is not shrunk.
        options = [*self._unexcused, "--memeval-shrink"]
        return self._command(probe, *options) if is_of_scenarios(probe.cause) else None

    def update(self) -> str | None:
        # The failures of a run that set its baseline aside may be regressions.
        if self._run.options is None or _NO_BASELINE in self._run.options:
            return None
        return pytest_command(["-m", "memeval"], [*self._run.options, "--memeval-update"])

    def caveats(self) -> Iterator[str]:
        """What to know before pasting one."""
        options = self._run.options
        if options is None:
            yield "This report has no record of its options, so these are inferred."
        if any(option.startswith("@") for option in options or ()):
            yield (
                "The file after @ is in the run's folder. It has the options that a report does "
                "not keep, such as paths. On another machine, give those in its place."
            )
        if any(MASK in option for option in options or ()):
            yield f"Put the secret back in place of {MASK}."
        if self._run.folder != ".":
            yield f"Run these in the project's folder {self._run.folder}."

    def _is_excused(self, probe: Result) -> bool:
        # A report of version 1 does not say.
        excused = probe.excuse or (self._report.schema_version == 1 and probe.outcome == "failed")
        return bool(excused) and probe.suite in self._scenarios

    @cached_property
    def _unexcused(self) -> list[str]:
        return [_NO_BASELINE, *(["--memeval-set=waive=[]"] * bool(self._run.settings.get("waive")))]

    def _command(self, probe: Result, *more: str) -> str | None:
        # `evaluate()` makes no run, and its engine is an object that no option names.
        if not self._run.id:
            return None
        options = self._run.options
        if options is None or (probe.arm != SUT_ARM and probe.engine == probe.arm):
            given = self._inferred(probe) if options is None else options
            options = [option for option in given if not _WHO_AND_WHEN.match(option)]
            options.insert(0, f"--memeval-sut={probe.engine}")
            options += [f"--memeval-seed={probe.seed}"] * bool(probe.seed)
        return pytest_command(
            [node_id_of(probe)], [*options, *(one for one in more if one not in options)]
        )

    def _inferred(self, probe: Result) -> Iterator[str]:
        settings = self._run.settings
        defaults = {"split": "dev", "profile": "default", "padding": "events"}
        for name in (*defaults, "top_k", "budget"):
            if settings.get(name) not in (None, defaults.get(name)):
                yield f"--memeval-{name.replace('_', '-')}={settings[name]}"
        for name in () if probe.suite in RESERVED_SUITES else ("suite", "data"):
            values = settings.get(name)
            for value in values if isinstance(values, list) else ():
                yield f"--memeval-{name}={value}"
