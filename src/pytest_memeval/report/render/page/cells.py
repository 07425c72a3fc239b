"""The cells of the tables of figures."""

from collections.abc import Mapping

from pytest_memeval.report.envelope.report import AxisFigure, Interval, Metric, Tally
from pytest_memeval.report.render.blocks import MISSING, causes, share, span
from pytest_memeval.report.render.page.charts import interval_bar
from pytest_memeval.report.render.page.links import link
from pytest_memeval.report.render.page.markup import Content, Markup, minor, phrases, tag
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.report.statistics.metrics import lower_is_better

# What narrows the list of probes to those of a row. None if nothing does.
Filters = Mapping[str, str] | None


def direction(metric: str) -> Content:
    return (
        [" ", tag("span", "lower is better", class_="badge")] if lower_is_better(metric) else None
    )


def order_switch() -> Markup:
    box = tag("input", type="checkbox", autocomplete="off")
    return tag("label", box, " Worst first", class_="order")


def ranked(name: Content, value: float | None) -> Markup:
    """The name of a row that the switch moves. Rows with no figure go last."""
    return tag("span", name, data_rank="Infinity" if value is None else value)


def axis_cell(row: AxisFigure | None, one: Series) -> Content:
    if row is None:
        return MISSING
    more = [_tally(row.counts), _causes(row.counts, one, {"axis": row.axis or ""})]
    return _figure(row.pass_rate, row.at_most, row.interval, one, more)


def outcome_cell(
    row: Metric | None, counts: Tally | None, one: Series, filters: Filters
) -> Content:
    if not (counts and row):
        return MISSING
    spread = None if row.spread is None else tag("div", _spread(row), class_="minor")
    more = [_tally(counts), spread, _causes(counts, one, filters)]
    return _figure(row.value, row.at_most, row.interval, one, more)


def metric_cell(row: Metric | None, one: Series) -> Content:
    if row is None:
        return MISSING
    notes = [
        f"n = {row.n:,}" if row.n else None,
        _spread(row),
        f"{row.protocol} formula" if row.protocol != "ours" else None,
        f"basis: {row.basis}" if row.basis not in (None, "source_ids") else None,
    ]
    bypass = tag("div", f"k covers all in {row.bypassed:,}", class_="causes")
    more = [phrases([note for note in notes if note], "minor"), bypass if row.bypassed else None]
    return _figure(row.value, row.at_most, row.interval, one, more)


def _figure(
    value: float | None,
    at_most: float | None,
    interval: Interval | None,
    one: Series,
    more: Content,
) -> Content:
    if value is None:
        return [minor("not measured"), more]
    return [
        tag("strong", share(value), f" to {share(at_most)}" if at_most else None),
        " ",
        minor(span(interval) if interval else "no interval"),
        interval_bar(value, interval, one.colour) if 0 <= value <= 1 else None,
        more,
    ]


def _tally(counts: Tally) -> Markup:
    others = {"undecided": counts.undecided, "settled by the judge": counts.settled}
    others |= {"errored": counts.errored, "unsupported": counts.unsupported}
    others |= {"not run": counts.not_run}
    parts = [f"{counts.passed:,} of {counts.scored:,}"] if counts.scored else []
    parts += [f"{number:,} {name}" for name, number in others.items() if number]
    return phrases(parts, "minor")


def _causes(counts: Tally, one: Series, filters: Filters) -> Content:
    if not (counts.causes and one.arm.tested) or filters is None:
        return None
    texts = zip(counts.causes, causes(counts.causes), strict=True)
    links = [link(text, one, **filters, outcome="failed", cause=cause) for cause, text in texts]
    return phrases(links, "causes")


def _spread(row: Metric) -> str | None:
    return None if row.spread is None else f"run SD {row.spread:.3f}"
