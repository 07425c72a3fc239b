"""The section on latency and cost."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.blocks import MISSING, count, dollars, duration
from pytest_memeval.report.render.page.markup import Content, Markup, folded, minor, table, tag
from pytest_memeval.report.render.page.series import Series

_LATENCY = ("Engine", "Suite", "Call", "Calls", "p50", "p95", "p99", "Cold", "Total")
_USAGE = ("Engine", "Suite", "Context, mean", "Context, max", "Tokens in", "Tokens out", "Cost")
_MODELS = ("Model", "Role", "Arm", "Calls", "Cached", "Tokens in", "Tokens out", "Cost")

Rows = Iterator[list[Content]]


def spending_section(reports: Mapping[str, Report], series: Sequence[Series]) -> Markup:
    tested = list(_latency([one for one in series if one.arm.tested]))
    controls = list(_latency([one for one in series if not one.arm.tested]))
    models = list(_models(reports))
    return tag(
        "section",
        tag("h2", "Latency and cost"),
        table("Latency", _LATENCY, tested, "numbers") if tested else None,
        folded(
            "Latency of the controls",
            table("Latency of the controls", _LATENCY, controls, "numbers"),
        )
        if controls
        else None,
        tag("h3", "Engines ", minor("context is the evidence for one question, in tokens")),
        table("Cost of the engines", _USAGE, _usage(series), "numbers"),
        [tag("h3", "Reader and judge"), table("Cost of the models", _MODELS, models, "numbers")]
        if models
        else None,
        id="cost",
    )


def _latency(series: Sequence[Series]) -> Rows:
    for one in series:
        for suite in one.arm.suites:
            for row in one.arm.own(one.arm.report.latency, suite.name):
                times = map(duration, (row.p50, row.p95, row.p99, row.cold, row.total))
                yield [one.heading(), row.suite, row.operation, count(row.calls), *times]


def _usage(series: Sequence[Series]) -> Rows:
    for one in series:
        for suite in one.arm.suites:
            for row in one.arm.own(one.arm.report.usage, suite.name):
                sizes = [row.context_tokens_mean, row.context_tokens_max]
                sizes += [row.totals.get("input_tokens"), row.totals.get("output_tokens")]
                yield [
                    one.heading(),
                    row.suite,
                    *(MISSING if size is None else f"{size:,.0f}" for size in sizes),
                    dollars(row.totals["cost"]) if "cost" in row.totals else MISSING,
                ]


def _models(reports: Mapping[str, Report]) -> Rows:
    for label, report in reports.items():
        for use in report.model_use:
            numbers = (use.calls, use.cache_hits, use.input_tokens, use.output_tokens)
            name = [use.model, " ", minor(label if len(reports) > 1 else None)]
            yield [name, use.role, use.arm, *map(count, numbers), dollars(use.cost)]
