"""The section for one pool of suites: its axes, its metrics and recall against k."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.axes import AXES
from pytest_memeval.report.envelope.grouping import Slice, axis_order
from pytest_memeval.report.envelope.report import AxisFigure, Interval, Metric, SuiteInfo, Tally
from pytest_memeval.report.render.blocks import MISSING, NO_AXIS, causes, share, span
from pytest_memeval.report.render.overview import main_metrics, suite_conditions, suite_title
from pytest_memeval.report.render.page.charts import interval_bar, recall_charts
from pytest_memeval.report.render.page.markup import (
    Content,
    Markup,
    folded,
    minor,
    phrases,
    table,
    tag,
)
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.report.statistics.metrics import PASS_RATE


def pool_section(pool: str, series: Sequence[Series], anchor: str) -> Markup:
    suites = list({suite.name: suite for one in series for suite in one.arm.suites}.values())
    titles = dict.fromkeys(suite_title(suite) for one in series for suite in one.arm.suites)
    conditions = dict.fromkeys(suite_conditions(s.arm.report, s.arm.suites[0]) for s in series)
    suite = suites[0]
    names = dict.fromkeys(row.name for one in series for row in main_metrics(one.arm, suite))
    charts = list(recall_charts(suite, series))
    metrics: Content = [
        [tag("h3", "Metrics"), _metrics_table("Main metrics", suite, list(names), series)]
        if names
        else None,
        [tag("h3", "Recall against k"), tag("div", charts, class_="charts")] if charts else None,
    ]
    outcomes: Content = [
        _types_table(suite, series),
        tag("h3", "Pass rate by axis"),
        _axes_table(pool, suites, series),
    ]
    return tag(
        "section",
        tag("h2", " + ".join(titles), " ", minor("; ".join(filter(None, conditions)))),
        tag("p", "Each figure has its 95% interval, drawn on a scale from 0 to 1.", class_="minor"),
        [metrics, outcomes] if suite.kind == "benchmark" else [outcomes, metrics],
        (_more(suite, series, named=len(suites) > 1) for suite in suites),
        id=anchor,
    )


def _figure(value: float | None, interval: Interval | None, one: Series, *more: Content) -> Content:
    if value is None:
        return [minor("not measured"), more]
    return [
        tag("strong", share(value)),
        " ",
        minor(span(interval) if interval else "no interval"),
        interval_bar(value, interval, one.colour) if 0 <= value <= 1 else None,
        more,
    ]


def _tally(counts: Tally) -> Markup:
    others = {"undecided": counts.undecided, "errored": counts.errored}
    others |= {"unsupported": counts.unsupported, "not run": counts.not_run}
    scored = counts.scored
    parts = [f"{counts.passed:,} of {scored:,}"] if scored else []
    parts += [f"{number:,} {name}" for name, number in others.items() if number]
    return phrases(parts, "minor")


def _axis_cell(row: AxisFigure | None, one: Series) -> Content:
    if row is None:
        return MISSING
    return _figure(row.pass_rate, row.interval, one, _tally(row.counts), _causes(row.counts, one))


def _causes(counts: Tally, one: Series) -> Content:
    shown = counts.causes and one.arm.tested
    return phrases(causes(counts.causes), "causes") if shown else None


def _axes_table(pool: str, suites: Sequence[SuiteInfo], series: Sequence[Series]) -> Markup:
    recorded = [one for one in series if any(r.baseline is not None for r in one.arm.axes.values())]
    rows: list[list[Content]] = []
    for axis in sorted({axis for one in series for axis in one.arm.axes}, key=axis_order):
        link = tag("a", axis or NO_AXIS, href="#probes", data_pool=pool, data_axis=axis or "")
        about = AXES.get(axis or "") if suites[0].kind == "lifecycle" else None
        baselines = [one.arm.axes.get(axis) for one in recorded]
        rows.append(
            [
                [link, tag("div", about, class_="minor") if about else None],
                *(_axis_cell(one.arm.axes.get(axis), one) for one in series),
                *(share(row.baseline if row else None) for row in baselines),
            ]
        )
    for suite in suites if len(rows) > 1 or len(suites) > 1 else ():
        cells = [_outcome_cell(suite, None, one) for one in series]
        rows.append([f"all of {suite.name}", *cells, *[""] * len(recorded)])
    header: list[Content] = ["Axis", *(one.heading() for one in series)]
    header += [["Baseline ", minor(one.label)] for one in recorded]
    return table(f"Axes of {pool}", header, rows, "figures")


def _types_table(suite: SuiteInfo, series: Sequence[Series]) -> Content:
    parts = dict.fromkeys(part for one in series for part in one.arm.question_types(suite))
    if not parts:
        return None
    rows = ([part[1], *(_outcome_cell(suite, part, one) for one in series)] for part in parts)
    name = str(suite.stratum).replace("_", " ")
    header: list[Content] = [name.capitalize(), *(one.heading() for one in series)]
    title = f"Pass rate by {name}"
    return [tag("h3", title), table(f"{title} of {suite.name}", header, rows, "figures")]


def _outcome_cell(suite: SuiteInfo, part: Slice, one: Series) -> Content:
    counts, row = one.arm.counts(suite.name, part), one.arm.metric(suite.name, PASS_RATE, part)
    if not (counts and row):
        return MISSING
    spread = None if row.spread is None else tag("div", _spread(row), class_="minor")
    listed = _causes(counts, one) if part else None
    return _figure(row.value, row.interval, one, _tally(counts), spread, listed)


def _spread(row: Metric) -> str | None:
    return None if row.spread is None else f"run SD {row.spread:.3f}"


def _metric_cell(row: Metric | None, one: Series) -> Content:
    if row is None:
        return MISSING
    notes = [
        f"n = {row.n:,}" if row.n else None,
        _spread(row),
        f"{row.protocol} formula" if row.protocol != "ours" else None,
        f"basis: {row.basis}" if row.basis not in (None, "source_ids") else None,
    ]
    bypass = tag("div", f"k covers all in {row.bypassed:,}", class_="causes")
    details = phrases([note for note in notes if note], "minor")
    return _figure(row.value, row.interval, one, details, bypass if row.bypassed else None)


def _metrics_table(
    caption: str, suite: SuiteInfo, names: Sequence[str], series: Sequence[Series]
) -> Markup:
    rows = (
        [
            [name, " ", minor("headline") if name == suite.headline else None],
            *(_metric_cell(one.arm.metric(suite.name, name), one) for one in series),
        ]
        for name in names
    )
    header: list[Content] = ["Metric", *(one.heading() for one in series)]
    return table(f"{caption} of {suite.name}", header, rows, "figures")


def _more(suite: SuiteInfo, series: Sequence[Series], *, named: bool) -> Iterator[Markup]:
    of_suite = f" of {suite.name}" if named else ""
    metric = suite.deciding_metric
    parts: dict[Slice, None] = {
        part: None
        for one in series
        for row in one.arm.own(one.arm.report.metrics, suite.name)
        for part in row.slice.items()
        # The table of axes has these already.
        if row.name == metric and (part[0] != "axis" or metric != PASS_RATE)
    }
    rows = [
        [
            ": ".join(part),
            *(_metric_cell(s.arm.metric(suite.name, metric, part), s) for s in series),
        ]
        for part in parts
        if part
    ]
    if rows:
        header: list[Content] = ["Slice", *(one.heading() for one in series)]
        caption = f"{metric}{of_suite} by slice"
        yield folded(caption, table(caption, header, rows, "figures"))
    names = dict.fromkeys(row.name for one in series for row in one.arm.wholes(suite.name))
    if len(names) > 1:
        every = _metrics_table("All metrics", suite, list(names), series)
        yield folded(f"All {len(names)} metrics{of_suite}", every)
    departures = dict.fromkeys(
        text for s in series for o in s.arm.suites if o.name == suite.name for text in o.departures
    )
    if departures:
        listed = tag("ul", (tag("li", text) for text in departures))
        yield folded("Departures from the benchmark's own protocol", listed)
