"""Recording results in a baseline: only what was really played, and saying what that changed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import UNMET, Result
from pytest_memeval.errors import InputError
from pytest_memeval.files import runs_folder
from pytest_memeval.report.envelope.gate import TURNED, Gate
from pytest_memeval.report.gates.baseline_file import (
    BASELINE_VERSION,
    Baseline,
    Entry,
    baseline_path,
    entry_name,
    read_baseline,
    shown_path,
    write_baseline,
)
from pytest_memeval.report.gates.findings import BY_FINDINGS, record_findings
from pytest_memeval.text import one_line, plural


@dataclass(frozen=True, kw_only=True)
class Update:
    root: Path
    folder: Path
    # Suite name -> the settings under which it ran.
    settings: Mapping[str, dict[str, Any]]
    # The suites of which every probe ran.
    whole: Collection[str]
    # Of a suite's entries, those whose probes no longer exist.
    gone: Callable[[str, Sequence[str]], Iterable[str]]
    # Of the rules that judged the results. See `Entry`.
    version: int = BASELINE_VERSION

    def record(self, results: Sequence[Result]) -> Gate:
        """`results` are one engine's."""
        from filelock import FileLock

        path = baseline_path(self.folder, results[0].engine)
        played = [r for r in results if r.outcome != "errored" and not r.skipped]
        try:
            # Read under the lock: another run may have recorded other probes meanwhile.
            with FileLock(runs_folder(self.root) / "baselines.lock"):
                before = read_baseline(path)
                if why := self._objection(before, results, played):
                    return self.refusal(results[0].engine, why)
                after = self._updated(before, played)
                write_baseline(after, path)
        except (OSError, InputError) as error:
            return self.refusal(results[0].engine, str(getattr(error, "strerror", None) or error))
        changes = _changes(before, after)
        # Nobody saw these pass, and nobody saw them fail.
        unseen = sorted(
            name
            for name in (entry_name(result) for result in results if result.skipped)
            if name in after.entries and after.entries[name].outcome == "passed"
        )
        parts = [f"recorded {plural(len(played), 'probe')}", *_left_out(results)]
        if added := sorted(_findings(played) & after.entries.keys() - before.entries.keys()):
            changes["new_findings"] = [name.partition("::")[2] for name in added]
        if turned := changes.get(TURNED):
            parts.append(f"{len(turned):,} turned from pass to fail")
        if varying := sum(after.entries[entry_name(r)].varies for r in self._by_probe(played)):
            parts.append(f"{varying:,} recorded as varying")
        return Gate(
            kind="baseline",
            name=shown_path(path, self.root),
            engine=results[0].engine,
            status="failed" if unseen else "passed",
            message="; ".join(parts),
            probes=changes | ({"skipped_and_still_recorded_as_passed": unseen} if unseen else {}),
        )

    def refusal(self, engine: str, why: str) -> Gate:
        return Gate(
            kind="baseline",
            name=shown_path(baseline_path(self.folder, engine), self.root),
            engine=engine,
            status="failed",
            message=f"not recorded: {why}",
        )

    def _objection(
        self, before: Baseline, results: Sequence[Result], played: Sequence[Result]
    ) -> str | None:
        if not played:
            return f"no probe was played; {'; '.join(_left_out(results))}"
        for suite in sorted({result.suite for result in results}.difference(RESERVED_SUITES)):
            changed = before.differences(suite, self.settings[suite], self.root)
            missing = _left_out([result for result in results if result.suite == suite])
            if changed and (missing or suite not in self.whole):
                return (
                    f"it has other settings for {suite} ({'; '.join(changed)}), so only a run that "
                    f"plays all of that suite can replace it. This one {[*missing, 'is a part'][0]}"
                )
        return None

    def _updated(self, before: Baseline, played: Sequence[Result]) -> Baseline:
        after = Baseline(dict(before.settings), dict(before.entries))
        suites = {result.suite for result in played}
        explored = {suite for suite, settings in self.settings.items() if settings == BY_FINDINGS}
        for suite in explored & suites:
            record_findings(after, [result for result in played if result.suite == suite])
        for suite in {*self.whole, *RESERVED_SUITES} - explored:
            names = list(before.of_suite(suite))
            replaced = suite not in RESERVED_SUITES and before.differences(
                suite, self.settings[suite], self.root
            )
            for name in names if replaced else self.gone(suite, names):
                del after.entries[name]
        after.settings |= {suite: self.settings[suite] for suite in suites}
        for result in self._by_probe(played):
            after.entries[entry_name(result)] = self._entry(
                result, after.entries.get(entry_name(result))
            )
        return after

    def _by_probe(self, results: Sequence[Result]) -> list[Result]:
        return [result for result in results if self.settings[result.suite] != BY_FINDINGS]

    def _entry(self, result: Result, old: Entry | None) -> Entry:
        """Later plays decide, where there are any: the first is why they were made."""
        later = [outcome for outcome in result.replays if outcome in ("passed", *UNMET)]
        outcomes = [result.outcome, *later]
        unmet = [outcome for outcome in outcomes if outcome != "passed"]
        passes = 2 * later.count("passed") >= len(later) if later else not unmet
        outcome = "passed" if passes and not result.leaks else unmet[0]
        # One good run does not show that a probe has stopped varying.
        varied = old is not None and old.varies and old[:2] == (outcome, result.case_hash)
        varies = varied or ("passed" in outcomes and bool(unmet))
        return Entry(outcome, result.case_hash, self.version, varies, result.leaks)


def _findings(results: Sequence[Result]) -> set[str]:
    return {f"{result.suite}::{one.name}" for result in results for one in result.findings}


def _left_out(results: Sequence[Result]) -> list[str]:
    parts = []
    if errored := sum(result.outcome == "errored" for result in results):
        parts.append(f"left out {errored:,} that errored")
    if skipped := [result for result in results if result.skipped]:
        why = one_line(skipped[0].reason or "", 100)
        parts.append(f"left out {len(skipped):,} that pytest skipped ({why})")
    return parts


def _changes(before: Baseline, after: Baseline) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for name, old in sorted(before.entries.items()):
        if (new := after.entries.get(name)) is None:
            found["dropped"].append(name)
        elif (old.outcome == "passed") != (new.outcome == "passed"):
            found["newly_passing" if new.outcome == "passed" else TURNED].append(name)
        elif new.leaks and not old.leaks:
            found["newly_leaking"].append(name)
    kinds = (TURNED, "newly_leaking", "newly_passing", "dropped")
    return {kind: found[kind] for kind in kinds if kind in found}
