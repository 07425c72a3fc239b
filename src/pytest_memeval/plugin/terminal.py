"""What the run prints: a header, a readable number of failures, and the scorecard."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import pytest

from pytest_memeval.plugin.state import RunState
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.terminal import closing, scorecard
from pytest_memeval.text import plural, printable

# Without -v, how many failed probes are shown in full, and how many are named.
MOST_EXPLAINED = 5
MOST_NAMED = 15


@dataclass
class _FirstLine:
    message: str
    path: str = ""
    lineno: int = 0

    def __str__(self) -> str:
        return self.message


@dataclass
class _Failure:
    """Our failure text, with a first line that pytest's short summary and JUnit can use."""

    text: str

    @property
    def reprcrash(self) -> _FirstLine:
        return _FirstLine(self.text.partition("\n")[0])

    def toterminal(self, writer: Any) -> None:
        writer.line(self.text)

    def __str__(self) -> str:
        return self.text


class Terminal:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self.header: list[str] = []
        self.footer: list[str] = []
        self.report: Report | None = None
        self.can_resume = False
        self._reporter: Any = None
        self._failed: list[pytest.TestReport] = []

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._reporter = session.config.pluginmanager.get_plugin("terminalreporter")

    def pytest_report_header(self) -> list[str]:
        plan = self._state.plan
        suites = ", ".join(f"{suite.name}:{suite.tier}" for suite in plan.suites)
        on = f" on {suites}" if self._state.suites_are_wanted else ""
        return [f"memeval: {', '.join(e.name for e in plan.suts)}{on}", *self.header]

    def say(self, text: str | None) -> None:
        if text is not None and self._reporter is not None:
            self._reporter.write_line(printable(text))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        if report.failed and isinstance(report.longrepr, str) and self._is_ours(report):
            report.longrepr = _Failure(report.longrepr)  # type: ignore[assignment]
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_terminal_summary")
    def pytest_terminal_summary_around(self) -> Generator[None, None, None]:
        # pytest prints the failures, calls the plain hook below, then prints the short summary.
        stats = self._reporter.stats
        self._failed = stats.get("failed", [])
        if self._failed:
            stats["failed"] = self._some(MOST_EXPLAINED)
        if errors := stats.get("error"):
            stats["error"] = self._without_repeated_setups(errors)
        try:
            yield
            unnamed = len(self._failed) - len(stats.get("failed", []))
        finally:
            if self._failed:
                stats["failed"] = self._failed
            if errors:
                stats["error"] = errors
        if unnamed and self._reporter.hasopt("f"):
            self.say(f"... and {plural(unnamed, 'more probe')}. -v shows all.")
        self._print_scorecard()

    def pytest_terminal_summary(self) -> None:
        if not self._failed:
            return
        hidden = len(self._failed) - len(self._reporter.stats["failed"])
        if hidden and self._reporter.config.option.tbstyle != "no":
            self.say(f"\n... and {plural(hidden, 'more failed probe')}. -v explains each.")
        self._reporter.stats["failed"] = self._some(MOST_NAMED, distinct=False)

    def _is_ours(self, report: pytest.TestReport) -> bool:
        return self._state.node_ids.find(report.nodeid) is not None

    def _without_repeated_setups(self, reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
        """A broken autouse fixture fails every probe alike, and is shown once."""
        kept: dict[object, pytest.TestReport] = {}
        for report in reports:
            crash = getattr(report.longrepr, "reprcrash", None)
            place = (crash.path, crash.lineno) if crash else str(report.longrepr)
            kept.setdefault(place if self._is_ours(report) else id(report), report)
        return list(kept.values())

    def _some(self, most: int, *, distinct: bool = True) -> list[pytest.TestReport]:
        """The user's own failures, and `most` of ours. One error is explained once."""
        verbose = self._reporter.verbosity > 0
        ours = [report for report in self._failed if isinstance(report.longrepr, _Failure)]
        if distinct:
            ours = _without_repeated_errors(ours)
        if not verbose:
            # The scorecard tells each finding once.
            ours = [report for report in ours if not str(report.longrepr).startswith("Found ")]
            ours = self._most_telling_first(ours)[:most]
        kept = set(map(id, ours))
        return [r for r in self._failed if id(r) in kept or not isinstance(r.longrepr, _Failure)]

    def _most_telling_first(self, reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
        """Errors and regressions, then a probe of each axis in turn, each from another case."""
        seen: Counter[object] = Counter()

        def rank(report: pytest.TestReport) -> tuple[bool, int, int]:
            found = self._state.node_ids.find(report.nodeid)
            case, axis = (found[0].case.cluster, (found[1].axis,)) if found else (None, ())
            seen.update([case, axis])
            is_news = str(report.longrepr).startswith(("Errored", "Regressed"))
            return not is_news, seen[case], seen[axis]

        return sorted(reports, key=rank)

    def _print_scorecard(self) -> None:
        if self.report is None:
            return
        self._reporter.write_sep("=", "memeval")
        for line in [*scorecard(self.report), *self.footer, *closing(self.report)]:
            self.say(line)
        if self._state.stopped:
            self.say(f"Stopped: {self._state.stopped}")
        if self.can_resume:
            self.say("To play only what is missing or errored, add --memeval-resume.")


def _without_repeated_errors(reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
    seen: set[str] = set()
    kept = []
    # A case's traceback is on one of its probes, and makes that text the longest.
    for report in sorted(reports, key=lambda report: -str(report.longrepr).count("\n")):
        first, *rest = str(report.longrepr).split("\n")
        frames = "\n".join(line for line in rest if line.startswith("  "))
        is_error = first.startswith("Errored")
        if not is_error or not (first in seen or frames in seen):
            kept.append(report)
        if is_error:
            seen.update(filter(None, [first, frames]))
    chosen = set(map(id, kept))
    return [report for report in reports if id(report) in chosen]
