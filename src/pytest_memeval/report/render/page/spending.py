"""The section on latency and cost."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_memeval.report.envelope.report import EngineBill, Report
from pytest_memeval.report.render.blocks import MISSING, count, dollars, duration
from pytest_memeval.report.render.page.markup import Content, Markup, folded, minor, table, tag
from pytest_memeval.report.render.page.series import Series

_LATENCY = ("Engine", "Suite", "Call", "Calls", "p50", "p95", "p99", "Cold", "Total")
_USAGE = ("Engine", "Suite", "Context, mean", "Context, max", "Tokens in", "Tokens out", "Cost")
_BILL = (
    "Calls",
    "Replayed",
    "Tokens in",
    "Tokens out",
    "Tokens per write",
    "per query",
    "Cost",
    "Spent",
)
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
        _bills(series),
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
                # The gateway's count is better than the engine's own word.
                bills = one.arm.own(one.arm.report.engine_bill, suite.name)
                totals = next((vars(bill) for bill in bills if not bill.slice), row.totals)
                sizes += [totals.get("input_tokens"), totals.get("output_tokens")]
                yield [
                    one.heading(),
                    row.suite,
                    *map(_rounded, sizes),
                    dollars(totals["cost"]) if "cost" in totals else MISSING,
                ]


def _bills(series: Sequence[Series]) -> Iterator[Markup]:
    bills = [
        (one, bill)
        for one in series
        for suite in one.arm.suites
        for bill in one.arm.own(one.arm.report.engine_bill, suite.name)
    ]
    if wholes := [_bill(one, bill.suite, bill) for one, bill in bills if not bill.slice]:
        about = minor("cost is with nothing replayed, and spent is what this run paid")
        yield tag("h3", "The engines' own model calls ", about)
        yield table("The engines' bills", ["Engine", "Suite", *_BILL], wholes, "numbers")
    if axes := [_bill(one, b.slice["axis"], b) for one, b in bills if "axis" in b.slice]:
        yield folded("By axis", table("Bills by axis", ["Engine", "Axis", *_BILL], axes, "numbers"))


def _bill(one: Series, name: str, bill: EngineBill) -> list[Content]:
    sizes = [bill.calls, bill.replayed, bill.input_tokens, bill.output_tokens]
    rates = map(_rounded, (bill.tokens_per_write, bill.tokens_per_query))
    return [one.heading(), name, *map(count, sizes), *rates, *map(dollars, (bill.cost, bill.spent))]


def _rounded(size: float | None) -> str:
    return MISSING if size is None else f"{size:,.0f}"


def _models(reports: Mapping[str, Report]) -> Rows:
    for label, report in reports.items():
        for use in report.model_use:
            numbers = (use.calls, use.cache_hits, use.input_tokens, use.output_tokens)
            name = [use.model, " ", minor(label if len(reports) > 1 else None)]
            yield [name, use.role, use.arm, *map(count, numbers), dollars(use.cost)]
