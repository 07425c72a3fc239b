"""Holding results against a baseline."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import LEAK_RULE, LEAKS, UNMET, Result
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.gates.baseline_file import Baseline, Entry, entry_name, probe_of
from pytest_memeval.report.gates.matching import Matching
from pytest_memeval.text import plural

Standing = Literal[
    "same",
    "regressed",
    "leaking",
    "undecided",
    "flaky",
    "newly_passing",
    "changed",
    "new",
    "unplayed",
]
# A recorded pass that was not repeated, or a leak where none is recorded.
LOSSES: tuple[Standing, ...] = ("regressed", "leaking", "undecided")

_LISTED: tuple[Standing, ...] = (*LOSSES, "flaky", "newly_passing", "changed", "new")
_UNCOMPARED = ("changed", "new", "unplayed")


def standing(baseline: Baseline, result: Result) -> Standing:
    place = _by_entry(baseline, result)
    is_unrecorded = place in ("new", "changed") and result.leaks
    return "leaking" if is_unrecorded and not _may_leak(baseline, result.suite) else place


def _by_entry(baseline: Baseline, result: Result) -> Standing:
    if result.outcome == "errored":
        return "unplayed"
    entry = baseline.entries.get(entry_name(result))
    if entry is None:
        return "new"
    # An edit is no excuse for one of the user's own probes to be skipped.
    silenced = result.suite in RESERVED_SUITES and result.outcome == "unsupported"
    if entry.case_hash not in result.hashes and not (silenced and entry.outcome == "passed"):
        return "changed"
    if entry.outcome != "passed":
        if result.outcome == "passed":
            varies = entry.varies or not set(result.replays).isdisjoint(UNMET)
            return "flaky" if varies else "newly_passing"
        if result.leaks and not (entry.leaks or _may_have_leaked(entry, result)):
            return "leaking"
        return "unplayed" if result.skipped else "same"
    if result.outcome == "passed":
        return "same"
    if result.is_redeemed:
        return "flaky"
    return "undecided" if result.outcome == "undecided" else "regressed"


def _may_leak(baseline: Baseline, suite: str) -> bool:
    """Whether the engine may have leaked when it was recorded. A new probe can show that again."""
    entries = baseline.of_suite(suite).values()
    return any(one.leaks or (one.version, one.outcome) == (1, "failed") for one in entries)


def _may_have_leaked(entry: Entry, result: Result) -> bool:
    """0.1 did not record why a probe failed, and saw only a leak that the probe asked about."""
    is_asked = result.cause in LEAKS and result.about != LEAK_RULE
    return entry.version == 1 and entry.outcome == "failed" and is_asked


def _predates_reading(baseline: Baseline, result: Result) -> bool:
    """Whether the pass was recorded by 0.1, for a scenario whose reply it might have misread."""
    is_read = result.evidence and (result.quote or "item" in result.candidates)
    entry = baseline.entries.get(entry_name(result))
    return bool(is_read) and entry is not None and (entry.outcome, entry.version) == ("passed", 1)


@dataclass(frozen=True, kw_only=True)
class BaselineGate:
    baseline: Baseline
    name: str
    # What would record the results.
    command: str
    # The suites of which every probe ran.
    whole: set[str]
    # Of a suite's entries, those whose probes no longer exist.
    gone: Callable[[str, Sequence[str]], Iterable[str]]
    waived: Callable[[Result], object]

    def judge(self, results: Sequence[Result]) -> Gate:
        """`results` are one engine's."""
        groups = grouped(results, lambda result: standing(self.baseline, result))
        compared = sum(len(group) for place, group in groups.items() if place not in _UNCOMPARED)
        listed: dict[str, list[str]] = {
            place: names
            for place in _LISTED
            if (names := sorted(entry_name(r) for r in groups.get(place, ()) if not self.waived(r)))
        }
        lost = sum(len(listed.get(place, ())) for place in LOSSES)
        message = f"{lost:,} of {plural(compared, 'probe')} regressed"
        if ungated := len(groups.get("changed", ())) + len(groups.get("new", ())):
            message += f"; {ungated:,} new or changed, and not gated"
        losses = (r for place in LOSSES for r in groups.get(place, ()) if not self.waived(r))
        if old := sum(_predates_reading(self.baseline, result) for result in losses):
            message += (
                f". For {old:,} of them the baseline predates the reading of replies statement by "
                "statement, so the recorded pass may have been wrong. If the engine has not "
                "changed, record it again"
            )
        # The baseline lacks these probes, or does not say why they failed.
        if unjudged := sorted(
            entry_name(r)
            for place in ("same", "changed", "new")
            for r in groups.get(place, ())
            if r.leaks and not self.waived(r) and not self._records_leak(r)
        ):
            listed["leaking_and_not_known_to_be_new"] = unjudged
        blind = [
            f"Nothing to measure in {suite}: {why}"
            for suite, own in grouped(results, lambda result: result.suite).items()
            # The user's own probes fail by themselves.
            if suite not in RESERVED_SUITES and (why := self._why_blind(suite, own))
        ]
        # The advice stands below the last list, which may be that of the newly passing probes.
        also = f", and so accept {plural(lost, 'regression')}" if lost else ""
        return Gate(
            kind="baseline",
            name=self.name,
            engine=results[0].engine,
            status="failed" if blind or lost else "passed" if compared else "underpowered",
            message=". ".join([*blind, message] if compared or not blind else blind),
            probes=listed,
            advice=f"To record these results{also}: {self.command}"
            if set(listed) - {"flaky"} or blind
            else None,
        )

    def _records_leak(self, result: Result) -> bool:
        entry = self.baseline.entries.get(entry_name(result))
        return entry is not None and entry.leaks

    def _why_blind(self, suite: str, results: Sequence[Result]) -> str | None:
        entries = self.baseline.of_suite(suite)
        groups = grouped(results, lambda result: _by_entry(self.baseline, result))
        ran = {result.id for result in results}
        absent = [name for name in entries if probe_of(name) not in ran]

        def recorded(*places: Standing) -> list[tuple[str, Result]]:
            found = (result for place in places for result in groups.get(place, ()))
            return [(entries[entry_name(result)].outcome, result) for result in found]

        matching = Matching(
            same=recorded(*(place for place in groups if place not in _UNCOMPARED)),
            changed=recorded("changed"),
            new=groups.get("new", []),
            gone=[entries[name].outcome for name in absent],
            whole=suite in self.whole,
        )
        if not matching.same and all(result.skipped for result in results):
            return "pytest skipped every probe"
        if "unplayed" in groups and not (matching.same or matching.changed or matching.new):
            return None
        # Which of the absent probes are gone takes time to find out, and seldom matters.
        if not matching.why_blind():
            return None
        gone = [entries[name].outcome for name in self.gone(suite, absent)]
        return replace(matching, gone=gone).why_blind()
