"""A report's warnings. Each code has an entry in the docs, under "Warnings"."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM, CaseResult
from pytest_memeval.report.compose.status import mixed_versions
from pytest_memeval.report.envelope.facts import RunFacts
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import Caveat, Report
from pytest_memeval.report.envelope.scrub import scrub
from pytest_memeval.report.statistics.metrics import RETRIEVAL_METRIC
from pytest_memeval.text import plural

# Below this, an interval rests mostly on its worst-case assumption.
FEW_CLUSTERS = 5
_FULL_CONTEXT = "full_context"

Found = Iterator[tuple[str, str]]


def collect_caveats(report: Report, facts: RunFacts, cases: Sequence[CaseResult]) -> list[Caveat]:
    ran = {suite.name for suite in report.suites if suite.selected}
    found = [
        *facts.warnings,
        *(pair for suite in facts.suites if suite.name in ran for pair in suite.warnings.items()),
        *_from_probes(report),
        *_bypasses(report),
        *_few_clusters(report),
        *_from_counts(report),
        *_from_engines(report, cases),
        *_replays(report),
        *_unranked(report),
        *_other_probes(report),
    ]
    for suite in facts.suites if facts.settings.profile == "official" else ():
        if suite.name in ran and (how := " ".join(suite.answering_departures)):
            message = f"{suite.name} is answered in another way. {how}"
            found.append(("departs_from_official", message))
    return [Caveat(code=code, message=scrub(text, facts.root)) for code, text in sorted(set(found))]


def _from_probes(report: Report) -> Found:
    """One for each code, however many probes raise it."""
    raised = [(code, probe) for probe in report.probes for code in probe.warnings]
    for code, pairs in grouped(raised, lambda pair: pair[0]).items():
        probes = [probe for _, probe in pairs]
        probes = [probe for probe in probes if probe.arm == SUT_ARM] or probes
        names = dict.fromkeys(p.engine if p.arm == SUT_ARM else p.arm for p in probes)
        count = plural(len({probe.id for probe in probes}), "probe")
        suites = " and ".join(dict.fromkeys(probe.suite for probe in probes))
        yield code, f"{suites}, {count} of {', '.join(names)}: {probes[0].warnings[code]}"


def _bypasses(report: Report) -> Found:
    rows = [row for row in report.metrics if row.bypassed and not row.slice and row.arm == SUT_ARM]
    for suite, bypassed in grouped(rows, lambda row: row.suite).items():
        names = list(dict.fromkeys(row.name for row in bypassed))
        listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
        worst = max(bypassed, key=lambda row: row.bypassed)
        yield (
            "top_k_bypass",
            f"{suite}: k covers every candidate in {worst.bypassed:,} of "
            f"{plural(worst.n, 'result')}, so returning everything scores well on {listed}.",
        )


def _few_clusters(report: Report) -> Found:
    deciding = {s.name: s.deciding_metric for s in report.suites if s.name not in RESERVED_SUITES}
    rows = [row for row in report.metrics if deciding.get(row.suite) == row.name and row.n]
    wholes = [row for row in rows if not row.slice and row.arm == SUT_ARM]
    for suite, group in grouped(wholes, lambda row: row.suite).items():
        if (clusters := min(row.clusters for row in group)) < FEW_CLUSTERS:
            yield (
                "few_clusters",
                f"{suite}: the figures rest on {plural(clusters, 'independent case')}, "
                "so they say little about any others.",
            )


def _from_counts(report: Report) -> Found:
    for row in report.counts:
        if row.slice:
            continue
        if row.arm == SUT_ARM and row.unsupported:
            yield (
                "unsupported_probes",
                f"{row.suite}: {row.unsupported:,} of {plural(row.planned, 'probe')} could not be "
                f"scored for {row.engine}. Its rates leave them out.",
            )
        if row.arm != SUT_ARM and row.errored:
            count = plural(row.errored, "probe")
            yield "control_errored", f"{row.suite}: {count} errored on the control {row.arm}."
    flaky = [row for row in report.flaky if row.arm == SUT_ARM]
    for engine, rows in grouped(flaky, lambda row: row.engine).items():
        count = plural(len(rows), "probe")
        yield "flaky_probes", f"{count} passed in some plays of {engine} and failed in others."


def _replays(report: Report) -> Found:
    again = (probe for probe in report.probes if probe.replays and probe.arm == SUT_ARM)
    for engine, probes in grouped(again, lambda probe: probe.engine).items():
        mended = sum(probe.outcome != "passed" and "passed" in probe.replays for probe in probes)
        yield (
            "replayed_probes",
            f"{engine}: {plural(len(probes), 'probe')} had a rerun, and {mended:,} passed only "
            "then. Every figure, floor and comparison counts the first try.",
        )


def _from_engines(report: Report, cases: Sequence[CaseResult]) -> Found:
    for row in report.usage:
        if row.refusals and row.arm == SUT_ARM:
            count = plural(row.refusals, "write")
            yield "writes_refused", f"{row.suite}: {row.engine} declined {count}."
    for engine, versions in mixed_versions(cases).items():
        listed = ", ".join(versions[:4])
        yield "engine_changed", f"{engine} gave several versions in this run: {listed}."


def _other_probes(report: Report) -> Found:
    """The scorecard has one count for a line, and shows the controls' rates on it."""
    wholes = (row for row in report.counts if not row.slice)
    for suite, rows in grouped(wholes, lambda row: row.suite).items():
        scored = {r.engine if r.arm == SUT_ARM else r.arm: r.scored for r in rows}
        if any(row.arm != SUT_ARM for row in rows) and len({*scored.values()} - {0}) > 1:
            counts = ", ".join(f"{name} {count:,}" for name, count in scored.items())
            yield "uneven_controls", f"{suite}: the rates rest on different probes: {counts}."


def _unranked(report: Report) -> Found:
    rows = (row for row in report.metrics if row.engine == _FULL_CONTEXT and not row.slice)
    if any(RETRIEVAL_METRIC.fullmatch(row.name) for row in rows):
        yield (
            "unranked_control",
            f"{_FULL_CONTEXT} returns everything, unranked. Its pass rate counts all of that, and "
            "its figures at k only the first k.",
        )
