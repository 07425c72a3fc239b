"""A report at a glance: what the scorecard and the Markdown summary say."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.report.compose.status import STATUS_REASONS
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import EngineBill, Metric, Report, SuiteInfo
from pytest_memeval.report.render.arms import Arm, arms_of, pools_of
from pytest_memeval.report.render.blocks import (
    Block,
    Grid,
    Heading,
    Listing,
    Note,
    causes,
    count,
    dollars,
    first_few,
    milliseconds,
    share,
    span,
)
from pytest_memeval.report.render.digest import why_green
from pytest_memeval.report.render.findings import finding_blocks
from pytest_memeval.report.render.gate_notes import gate_notes, probe_notes
from pytest_memeval.report.render.outcome_grids import outcome_grids
from pytest_memeval.report.statistics.metrics import (
    ANSWER_PREFIX,
    PASS_RATE,
    RETRIEVAL_METRIC,
    lower_is_better,
)
from pytest_memeval.text import plural

_SHOWN_METRICS = 12
_SHOWN_RUNS = 10
_SHOWN_FLAKY = 5
_SHOWN_SKIPS = 6
_SHOWN_UNDECIDED = 3
_BASES: dict[str | None, str] = {"black_box": " (black-box)", "text": " (by text)"}


def overview(report: Report) -> Iterator[Block]:
    for pool in pools_of(arms_of(report)):
        for arm in pool:
            if arm.tested:
                yield from _section(arm, [other for other in pool if other.stands_beside(arm)])
    yield Heading("")
    for use in report.model_use:
        tokens = plural(use.input_tokens + use.output_tokens, "token")
        spent = f"{plural(use.calls, 'call')}, {use.cache_hits:,} cached, {tokens}"
        label = use.role if use.arm == SUT_ARM else f"{use.role} ({use.arm})"
        yield Note(label, f"{use.model}, {spent}, {dollars(use.cost)}")
    for warning in report.warnings:
        yield Note(f"warning {warning.code}", warning.message)
    yield from gate_notes(report.gates)
    yield Note("status", _status_text(report))


def verdict_note(report: Report) -> Note:
    return Note("verdict", _verdict_text(report))


def _verdict_text(report: Report) -> str:
    if not report.verdict.passed:
        return " ".join(["FAILED.", *report.verdict.reasons])
    scored = any(row.scored for row in report.counts if row.arm == SUT_ARM)
    if why := why_green(report):
        return f"passed. {why}"
    return "passed" if scored else "passed, but no probe was scored"


def _status_text(report: Report) -> str:
    reasons = "; ".join(STATUS_REASONS.get(code, code) for code in report.status_reasons)
    return f"{report.status} ({reasons})" if reasons else report.status


def suite_title(suite: SuiteInfo) -> str:
    return f"{suite.name}:{suite.tier}" if suite.split or suite.tier == "smoke" else suite.name


def suite_conditions(report: Report, suite: SuiteInfo) -> str:
    parts = [
        suite.split and f"{suite.split} split",
        suite.kind == "benchmark" and report.run.profile == "official" and "official profile",
        suite.top_k and not suite.has_findings and f"top-k {suite.top_k}",
        suite.budget and f"budget {suite.budget:,}",
        suite.selected < suite.probes and f"{suite.selected:,} of {suite.probes:,} probes",
        suite.kind == "lifecycle"
        and report.run.settings.get("padding") == "facts"
        and "padding as facts",
        report.run.runs > 1 and f"{report.run.runs} runs",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def is_main(name: str, suite: SuiteInfo) -> bool:
    """A summary leaves out retrieval at any other k than the headline's."""
    match, headline = map(RETRIEVAL_METRIC.fullmatch, (name, suite.headline))
    return not match or match["k"] == (headline["k"] if headline else str(suite.top_k))


def main_metrics(arm: Arm, suite: SuiteInfo) -> list[Metric]:
    """The headline first, then those of answers, its unit, and the units with most questions."""
    shown = [
        row
        for row in arm.wholes(suite.name)
        if row.name != PASS_RATE
        and (row.value is not None or row.name == suite.headline)
        and is_main(row.name, suite)
    ]
    unit = suite.headline.partition(".")[0]
    return sorted(
        shown,
        key=lambda row: (
            row.name != suite.headline,
            not row.name.startswith(ANSWER_PREFIX),
            not row.name.startswith(unit),
            -row.n if RETRIEVAL_METRIC.fullmatch(row.name) else 0,
        ),
    )


def _section(arm: Arm, controls: Sequence[Arm]) -> Iterator[Block]:
    suite = arm.suites[0]
    title = f"{arm.engine} on {' + '.join(map(suite_title, arm.suites))}"
    yield Heading(title, suite_conditions(arm.report, suite))
    grids = list(outcome_grids(arm, controls))
    if shown := main_metrics(arm, suite):
        place = 0 if suite.kind == "benchmark" else len(grids)
        grids.insert(place, _metric_grid(shown[:_SHOWN_METRICS], controls))
    yield from grids
    yield from direction_note([row.name for row in shown[:_SHOWN_METRICS]])
    yield from _causes(arm)
    yield from finding_blocks(list(arm.own(arm.report.findings, suite.name)))
    yield from _undecided(arm)
    yield from _skips(arm)
    yield from _repeats(arm)
    yield from _costs(arm, suite.name)


def direction_note(metrics: Sequence[str]) -> Iterator[Note]:
    if names := list(filter(lower_is_better, metrics)):
        yield Note("lower is better", ", ".join(names))


def _causes(arm: Arm) -> Iterator[Note]:
    """The digest has those of scenarios."""
    suite = arm.suites[0]
    if suite.kind == "benchmark" and (total := arm.counts(suite.name)) and total.causes:
        yield Note("causes", ", ".join(causes(total.causes)))


def _undecided(arm: Arm) -> Iterator[Note]:
    probes = [probe for probe in arm.probes if probe.outcome == "undecided"]
    if lines := list({p.id: f"{p.id}: {p.reason}" for p in probes}.values()):
        advice = "The rules cannot tell what the reply says. A model under [judge.model] can."
        yield Note(f"undecided ({len(lines):,})", advice, first_few(lines, _SHOWN_UNDECIDED))
    if settled := sum(row.counts.settled for row in arm.axes.values()):
        yield Note("judge", f"settled {plural(settled, 'probe')} that the rules left undecided")


def _skips(arm: Arm) -> Iterator[Listing]:
    """Their reasons say what would enable them."""
    reasons = [p.reason for p in arm.probes if p.outcome == "unsupported" and p.reason]
    # What follows a colon may differ from probe to probe.
    kinds = grouped(reasons, lambda reason: reason.partition(": ")[0])
    common = sorted(kinds.items(), key=lambda kind: -len(kind[1]))[:_SHOWN_SKIPS]
    entries = [
        (count(len(same)), same[0] if len(set(same)) == 1 else kind) for kind, same in common
    ]
    if entries:
        yield Listing("skips" if len(common) == len(kinds) else "commonest skips", entries)


def _repeats(arm: Arm) -> Iterator[Note]:
    for suite in arm.suites:
        row = arm.metric(suite.name, suite.deciding_metric)
        if row and row.by_run and row.spread is not None:
            label = f"{row.name}{f' of {suite.name}' if arm.suites[1:] else ''} by run"
            values = first_few([share(value) for value in row.by_run], _SHOWN_RUNS)
            yield Note(label, f"{', '.join(values)} (SD {row.spread:.3f})")
    flaky = [
        f"{row.id} (failed {sum(o != 'passed' for o in row.outcomes)} of {len(row.outcomes)} plays)"
        for suite in arm.suites
        for row in arm.own(arm.report.flaky, suite.name)
    ]
    yield from probe_notes({"flaky": flaky}, _SHOWN_FLAKY)


def _metric_grid(shown: Sequence[Metric], controls: Sequence[Arm]) -> Grid:
    repeated = any(row.by_run for row in shown)
    rows = [
        [
            row.name + _BASES.get(row.basis, "") + (" (bypass)" if row.bypassed else ""),
            count(row.n),
            share(row.value),
            span(row.interval),
            *([share(row.spread)] if repeated else []),
            *(share(control.value(row.suite, row.name)) for control in controls),
        ]
        for row in shown
    ]
    header = ["metric", "n", "value", "95% CI", *(["run SD"] if repeated else [])]
    return Grid([*header, *(control.name for control in controls)], rows)


def _costs(arm: Arm, suite: str) -> Iterator[Note]:
    times = [
        f"{row.operation} {milliseconds(row.p50)}/{milliseconds(row.p95)}"
        for row in arm.own(arm.report.latency, suite)
        if row.calls and row.operation in ("ingest", "write", "query")
    ]
    if times:
        yield Note("latency in ms, p50/p95", ", ".join(times))
    bill = next((row for row in arm.own(arm.report.engine_bill, suite) if not row.slice), None)
    for row in arm.own(arm.report.usage, suite):
        if row.context_tokens_mean is not None:
            yield Note("context", f"{row.context_tokens_mean:,.0f} tokens on average")
        tokens = int(row.totals.get("input_tokens", 0) + row.totals.get("output_tokens", 0))
        if (tokens or row.totals.get("cost")) and not bill:
            yield Note("engine", f"{plural(tokens, 'token')}, {dollars(row.totals.get('cost'))}")
    if bill:
        yield Note("engine", _bill_text(bill))


def _bill_text(bill: EngineBill) -> str:
    parts = [
        plural(bill.calls, "model call") + f" ({bill.replayed:,} replayed)" * bool(bill.replayed),
        plural(bill.tokens, "token"),
        bill.tokens_per_write and f"{bill.tokens_per_write:,.0f} per write",
        dollars(bill.cost),
        bill.cost and bill.spent != bill.cost and f"{dollars(bill.spent)} spent in this run",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))
