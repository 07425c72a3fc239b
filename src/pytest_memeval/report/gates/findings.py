"""Gating a suite by its findings, which stay the same when another seed gives other timelines."""

from collections.abc import Iterable, Sequence

from pytest_memeval.cases.findings import accounts_for, cause_of
from pytest_memeval.cases.result import LEAKS, UNMET, Result
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.gates.baseline_file import Baseline, Entry
from pytest_memeval.report.gates.waivers import Waivers
from pytest_memeval.text import plural

# All that a baseline keeps of such a suite's settings.
BY_FINDINGS = {"kept_by": "finding"}


def one_per_finding(results: Iterable[Result], waivers: Waivers) -> list[Result]:
    """`results` as waivers see them: each finding is a probe, with the id SUITE::NAME."""
    split = []
    for result in results:
        split += [] if result.findings else [result]
        named = _waived_names(waivers, result.engine) if result.findings else []
        for finding in result.findings:
            name = next((one for one in named if accounts_for(one, finding.name)), finding.name)
            identity = {"id": f"{result.suite}::{name}", "case": name, "cluster": name}
            score = vars(finding.as_score()) | {"findings": (finding,)}
            split.append(result.model_copy(update=score | identity))
    return split


def _waived_names(waivers: Waivers, engine: str) -> list[str]:
    """Not a leak's bare cause, which would stand for every leak."""
    patterns = (pattern for waiver in waivers.in_force(engine) for pattern in waiver.match)
    return [name for one in patterns if (name := one.lower().rpartition("::")[2]) not in LEAKS]


def is_known(baseline: Baseline, suite: str, name: str) -> bool:
    return any(accounts_for(known, name) for known in _recorded(baseline, suite))


def record_findings(baseline: Baseline, results: Sequence[Result]) -> None:
    """`results` are one suite's. Each entry names a timeline that showed it, by its hash."""
    suite = results[0].suite
    for name in _mended(baseline, results):
        del baseline.entries[f"{suite}::{name}"]
    found = [(one, result) for result in results for one in result.findings]
    for finding, result in sorted(found, key=lambda pair: (pair[0].name.count("."), pair[1].id)):
        if not is_known(baseline, suite, finding.name):
            baseline.entries[f"{suite}::{finding.name}"] = Entry(finding.outcome, result.case_hash)
    for track in {result.track for result in results}:
        baseline.entries.pop(_track_entry(suite, track), None)
    for track in _judged_tracks(results):
        baseline.entries[_track_entry(suite, track)] = Entry("passed", "any")


def findings_gate(
    baseline: Baseline,
    results: Sequence[Result],
    *,
    waivers: Waivers,
    name: str,
    command: str,
) -> Gate:
    """`results` are one engine's, on one suite."""
    suite = results[0].suite
    failures = [r for r in results if r.outcome in UNMET and not r.is_redeemed]
    found = [one for one in one_per_finding(failures, waivers) if not waivers.for_failure(one)]
    mended = _mended(baseline, results)
    # A leak that is mended excuses no other.
    excusing = _recorded(baseline, suite).keys() - {x for x in mended if cause_of(x) in LEAKS}
    new = {r.case for r in found if not any(accounts_for(x, r.findings[0].name) for x in excusing)}
    new -= {one for one in new for other in new if other != one and accounts_for(other, one)}
    listed = {"new_findings": sorted(new), "no_longer_found": mended}
    known = len(_recorded(baseline, suite))
    message = f"{suite}: {plural(len(new), 'new finding')}, {known:,} recorded"
    played = {result.track for result in results if result.outcome != "errored"}
    blind = [
        str(track)
        for track in played - _judged_tracks(results)
        if _track_entry(suite, track) in baseline.entries
    ]
    if blind:
        message = f"Nothing to measure in {suite}: no {min(blind)} timeline was judged. {message}"
    return Gate(
        kind="baseline",
        name=name,
        engine=results[0].engine,
        status="failed" if new or blind else "passed",
        message=message,
        probes={kind: names for kind, names in listed.items() if names},
        advice=f"To record these results: {command}" if any(listed.values()) or blind else None,
    )


def _recorded(baseline: Baseline, suite: str) -> dict[str, Entry]:
    entries = baseline.of_suite(suite).items()
    return {name.partition("::")[2]: entry for name, entry in entries if entry.outcome in UNMET}


def _mended(baseline: Baseline, results: Sequence[Result]) -> list[str]:
    """Recorded findings whose own timeline was played again, in a run that shows them nowhere."""
    played = {r.case_hash for r in results if r.outcome in ("passed", *UNMET)}
    found = {finding.name for result in results for finding in result.findings}
    return sorted(
        known
        for known, entry in _recorded(baseline, results[0].suite).items()
        if entry.case_hash in played and known not in found
    )


def _judged_tracks(results: Sequence[Result]) -> set[str | None]:
    return {result.track for result in results if result.outcome in ("passed", *UNMET)}


def _track_entry(suite: str, track: str | None) -> str:
    return f"{suite}::({track} track is judged)"
