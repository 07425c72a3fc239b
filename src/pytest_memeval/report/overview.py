"""A report at a glance: what the scorecard and the Markdown summary say."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_memeval.report.envelope import AxisFigure, Metric, Report, SuiteInfo
from pytest_memeval.report.gate import Gate
from pytest_memeval.report.grouping import grouped, pool_of
from pytest_memeval.report.layout import (
    MISSING,
    Block,
    Grid,
    Heading,
    Note,
    count,
    dollars,
    duration,
    first_few,
    share,
    span,
)
from pytest_memeval.report.metrics import PASS_RATE, RETRIEVAL_METRIC
from pytest_memeval.report.status import STATUS_REASONS
from pytest_memeval.scoring.result import SUT_ARM
from pytest_memeval.text import plural

_SHOWN_PROBES = 10
_SHOWN_METRICS = 12


def overview(report: Report) -> Iterator[Block]:
    ran = [suite for suite in report.suites if suite.selected]
    for suites in grouped(ran, lambda suite: pool_of(suite.name)).values():
        figures = [row for row in report.axes if suites[0].name in row.suites]
        tested = [row.engine for row in figures if row.arm == SUT_ARM]
        for engine in dict.fromkeys(tested):
            yield from _section(report, suites, figures, engine)
    yield Heading("")
    for use in report.model_use:
        arm = "" if use.arm == SUT_ARM else f" ({use.arm})"
        tokens = plural(use.input_tokens + use.output_tokens, "token")
        spent = f"{plural(use.calls, 'call')}, {use.cache_hits:,} cached, {tokens}"
        yield Note(f"{use.role}{arm}", f"{use.model}, {spent}, {dollars(use.cost)}")
    for warning in report.warnings:
        yield Note(f"warning {warning.code}", warning.message)
    yield from gate_notes(report.gates)
    reasons = "; ".join(STATUS_REASONS.get(code, code) for code in report.status_reasons)
    yield Note("status", f"{report.status} ({reasons})" if reasons else report.status)
    verdict = "passed" if report.verdict.passed else "FAILED."
    yield Note("verdict", " ".join([verdict, *report.verdict.reasons]), kind="verdict")


def _section(
    report: Report, suites: Sequence[SuiteInfo], figures: Sequence[AxisFigure], engine: str
) -> Iterator[Block]:
    names = [suite.name for suite in suites]
    own = [row for row in figures if (row.engine, row.arm) == (engine, SUT_ARM)]
    # A control is an engine of its own, or another way of answering beside one engine.
    others = {row.engine for row in figures if row.arm == SUT_ARM} - {engine}

    def beside(row: AxisFigure | Metric) -> bool:
        return row.arm != SUT_ARM and (row.engine == row.arm or row.engine not in others)

    controls = grouped(filter(beside, figures), lambda row: row.arm)
    wholes = [row for row in report.metrics if row.suite in names and not row.slice]
    metrics = {
        (row.suite, row.name, row.arm): row
        for row in wholes
        if beside(row) or (row.engine, row.arm) == (engine, SUT_ARM)
    }
    yield Heading(f"{engine} on {' + '.join(map(_title, suites))}", _conditions(report, suites[0]))
    yield _axis_grid(report, own, controls, metrics)
    if shown := _shown_metrics(suites[0], metrics):
        yield _metric_grid(shown, list(controls), metrics)
    yield from _causes(own)
    yield from _costs(report, names[0], engine)


def _title(suite: SuiteInfo) -> str:
    return f"{suite.name}:{suite.tier}" if suite.split else suite.name


def _conditions(report: Report, suite: SuiteInfo) -> str:
    parts = [
        suite.split and f"{suite.split} split",
        suite.top_k and f"top-k {suite.top_k}",
        suite.budget and f"budget {suite.budget:,}",
        suite.selected < suite.probes and f"{suite.selected:,} of {suite.probes:,} probes",
        report.run.runs > 1 and f"{report.run.runs} runs",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def _axis_grid(
    report: Report,
    own: Sequence[AxisFigure],
    controls: dict[str, list[AxisFigure]],
    metrics: dict[tuple[str, str, str], Metric],
) -> Grid:
    names = ["passed", "failed"]
    names += [n for n in _RARE_COUNTS if any(getattr(row.counts, n) for row in own)]
    baseline = any(row.baseline is not None for row in own)
    rates = [{row.axis: row.pass_rate for row in rows} for rows in controls.values()]
    rows = [
        [
            row.axis or "(no axis)",
            *(count(getattr(row.counts, name)) for name in names),
            share(row.pass_rate),
            span(row.interval),
            *([share(row.baseline)] if baseline else []),
            *(share(rate.get(row.axis)) for rate in rates),
        ]
        for row in own
    ]
    totals = [
        row
        for row in report.counts
        if row.suite in own[0].suites
        and (row.engine, row.arm, row.slice) == (own[0].engine, SUT_ARM, {})
    ]
    if len(own) == len(totals) == 1:
        totals = [] if own[0].axis else totals
        rows = rows if own[0].axis else []
    for total in totals:
        whole = metrics[total.suite, PASS_RATE, SUT_ARM]
        others = [metrics.get((total.suite, PASS_RATE, arm)) for arm in controls]
        rows.append(
            [
                f"all of {total.suite}" if len(own[0].suites) > 1 else "all",
                *(count(getattr(total, name)) for name in names),
                share(whole.value),
                span(whole.interval),
                *([""] if baseline else []),
                *(share(other and other.value) for other in others),
            ]
        )
    header = ["axis", *(_COUNT_TITLES[name] for name in names), "rate", "95% CI"]
    return Grid([*header, *(["baseline"] if baseline else []), *controls], rows)


_RARE_COUNTS = ("errored", "unsupported", "not_run")
_COUNT_TITLES = {
    "passed": "pass",
    "failed": "fail",
    "errored": "error",
    "unsupported": "skip",
    "not_run": "not run",
}


def _shown_metrics(suite: SuiteInfo, metrics: dict[tuple[str, str, str], Metric]) -> list[Metric]:
    """The headline, then the others. Of the retrieval metrics, only those at the headline's k."""
    rows = [row for (name, _, arm), row in metrics.items() if (name, arm) == (suite.name, SUT_ARM)]
    headline = RETRIEVAL_METRIC.fullmatch(suite.headline)
    k = headline["k"] if headline else str(suite.top_k)
    shown = [
        row
        for row in rows
        if row.name != PASS_RATE
        and (row.value is not None or row.name == suite.headline)
        and (row.name.endswith(f"@{k}") or not RETRIEVAL_METRIC.fullmatch(row.name))
    ]
    return shown[:_SHOWN_METRICS]


def _metric_grid(
    shown: Sequence[Metric], controls: Sequence[str], metrics: dict[tuple[str, str, str], Metric]
) -> Grid:
    repeated = any(row.by_run for row in shown)
    rows = []
    for row in shown:
        others = [metrics.get((row.suite, row.name, arm)) for arm in controls]
        rows.append(
            [
                row.name + (" (bypass)" if row.bypassed else ""),
                count(row.n),
                share(row.value),
                span(row.interval),
                *([MISSING if row.spread is None else f"{row.spread:.3f}"] if repeated else []),
                *(share(other and other.value) for other in others),
            ]
        )
    return Grid(["metric", "n", "value", "95% CI", *(["run SD"] * repeated), *controls], rows)


def _causes(own: Sequence[AxisFigure]) -> Iterator[Note]:
    causes: Counter[str] = Counter()
    for row in own:
        causes.update(row.counts.causes)
    if causes:
        listed = [f"{n:,} {cause.replace('_', ' ')}" for cause, n in causes.most_common()]
        yield Note("causes", ", ".join(listed))


def _costs(report: Report, suite: str, engine: str) -> Iterator[Note]:
    here = (suite, engine, SUT_ARM)
    times = [
        f"{row.operation} {duration(row.p50)} / {duration(row.p95)}"
        for row in report.latency
        if (row.suite, row.engine, row.arm) == here
        and row.operation in ("ingest", "write", "query")
        and row.calls
    ]
    if times:
        yield Note("p50 / p95", ", ".join(times))
    for row in report.usage:
        if (row.suite, row.engine, row.arm) != here:
            continue
        if row.context_tokens_mean is not None:
            yield Note("context", f"{row.context_tokens_mean:,.0f} tokens on average")
        tokens = int(row.totals.get("input_tokens", 0) + row.totals.get("output_tokens", 0))
        if tokens or row.totals.get("cost"):
            yield Note("engine", f"{plural(tokens, 'token')}, {dollars(row.totals.get('cost'))}")


def gate_notes(gates: Sequence[Gate]) -> Iterator[Note]:
    """Axes that passed the comparison, or were too small for it, share a line."""
    engines = {gate.engine for gate in gates} - {None}
    suites = {gate.suite for gate in gates} - {None}

    def place(gate: Gate) -> str:
        suite = gate.suite if len(suites) > 1 and gate.suite != gate.name else None
        where = ", ".join(filter(None, [gate.engine if len(engines) > 1 else None, suite]))
        return f" ({where})" if where else ""

    quiet = [g for g in gates if g.kind == "compare" and g.name != g.suite and g.status != "failed"]
    for gate in gates:
        if gate not in quiet:
            status = "FAILED" if gate.status == "failed" else gate.status
            yield Note(f"{gate.kind} {gate.name}{place(gate)} {status}", gate.message)
            # A noisy engine always flips some probes. They matter only once the gate trips.
            if gate.kind != "compare" or gate.status == "failed":
                yield from probe_notes(gate.probes)
            if gate.advice:
                yield Note("", "", [gate.advice])
    for (status, where), axes in grouped(quiet, lambda gate: (gate.status, place(gate))).items():
        label = "passed" if status == "passed" else "underpowered, so not tested"
        yield Note(f"compare{where} {label}", ", ".join(gate.name for gate in axes))


def probe_notes(probes: dict[str, list[str]], most: int = _SHOWN_PROBES) -> Iterator[Note]:
    for kind, ids in probes.items():
        if ids:
            yield Note(f"{kind.replace('_', ' ')} ({len(ids):,})", "", first_few(ids, most))
