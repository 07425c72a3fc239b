"""The section for one pool of suites: its axes, its metrics and recall against k."""

from collections.abc import Iterable, Iterator, Sequence

from pytest_memeval.cases.axes import AXES
from pytest_memeval.report.envelope.grouping import Slice, axis_order
from pytest_memeval.report.envelope.report import SuiteInfo
from pytest_memeval.report.render.blocks import NO_AXIS, share
from pytest_memeval.report.render.overview import main_metrics, suite_conditions, suite_title
from pytest_memeval.report.render.page.cells import (
    axis_cell,
    direction,
    metric_cell,
    order_switch,
    outcome_cell,
    ranked,
)
from pytest_memeval.report.render.page.charts import recall_charts
from pytest_memeval.report.render.page.clashes import Clashes
from pytest_memeval.report.render.page.links import link
from pytest_memeval.report.render.page.markup import Content, Markup, folded, minor, table, tag
from pytest_memeval.report.render.page.series import Series, in_focus
from pytest_memeval.report.statistics.metrics import ANSWER_ACCURACY, ANSWER_PREFIX, PASS_RATE

_SCALE = "Each figure has its 95% interval, drawn on a scale from 0 to 1."
_RANGE = " A rate with two ends counts the undecided probes as failures, and then as passes."


class PoolSection:
    def __init__(self, series: Sequence[Series], clashes: Clashes) -> None:
        self._series, self._clashes, self._focus = series, clashes, in_focus(series)
        self._suites = list({s.name: s for one in series for s in one.arm.suites}.values())
        self._suite = self._suites[0]

    def render(self, anchor: str) -> Markup:
        series = self._series
        titles = dict.fromkeys(suite_title(suite) for one in series for suite in one.arm.suites)
        conditions = dict.fromkeys(suite_conditions(s.arm.report, s.arm.suites[0]) for s in series)
        ranges = any(row.at_most for one in series for row in one.arm.axes.values())
        rates = [*self._rates_by_type(), _heading("Pass rate by axis"), self._axes()]
        body: Content = [rates, self._metrics()]
        if self._suite.kind == "benchmark":
            passing = "Pass rates, which are not the benchmark's own metric"
            body = [
                map(self._by_category, self._leading()),
                self._metrics(),
                folded(passing, rates),
            ]
        return tag(
            "section",
            tag("h2", " + ".join(titles), " ", minor("; ".join(filter(None, conditions)))),
            tag("p", _SCALE, _RANGE if ranges else None, class_="minor"),
            body,
            map(self._more, self._suites),
            id=anchor,
        )

    def _leading(self) -> list[str]:
        """Where questions were answered, the benchmark's own score for that comes first."""
        rows = [row for one in self._series for row in one.arm.wholes(self._suite.name)]
        answers = [r for r in rows if r.name.startswith(ANSWER_PREFIX) and r.value is not None]
        names = [row.name for row in answers if row.protocol != "ours"][:1]
        names += [row.name for row in answers if row.name == ANSWER_ACCURACY]
        names += [one.arm.suites[0].headline for one in self._series]
        return list(dict.fromkeys(names))

    def _types(self) -> list[tuple[str, str]]:
        parts = (part for one in self._series for part in one.arm.question_types(self._suite))
        return list(dict.fromkeys(parts))

    def _by_category(self, metric: str) -> Content:
        suite = self._suite.name
        axes = sorted({a for one in self._series for a in one.arm.axes if a}, key=axis_order)
        parts = self._types() or [("axis", axis) for axis in axes]
        dimension = parts[0][0].replace("_", " ") if parts else "suite"
        rows = [
            self._metric_row(self._name_of(part, metric), suite, metric, part) for part in parts
        ]
        rows.append(self._metric_row("all", suite, metric, None))
        title = f"{metric} by {dimension}" if parts else metric
        figures = self._table(f"{title} of {suite}", dimension.capitalize(), rows)
        return [_heading(title) if parts else tag("h3", title), figures]

    def _name_of(self, part: tuple[str, str], metric: str) -> Markup:
        name = link(part[1], self._focus, **{"axis" if part[0] == "axis" else "type": part[1]})
        return ranked(name, self._focus.arm.value(self._suite.name, metric, part))

    def _rates_by_type(self) -> Iterator[Markup]:
        suite, name = self._suite.name, str(self._suite.stratum).replace("_", " ")
        if parts := self._types():
            rows = (self._outcome_row(self._name_of(p, PASS_RATE), suite, p) for p in parts)
            yield _heading(f"Pass rate by {name}")
            yield self._table(f"Pass rate by {name} of {suite}", name.capitalize(), rows)

    def _axes(self) -> Markup:
        series, suites = self._series, [suite.name for suite in self._suites]
        recorded = [s for s in series if any(r.baseline is not None for r in s.arm.axes.values())]
        rows: list[list[Content]] = []
        for axis in sorted({axis for one in series for axis in one.arm.axes}, key=axis_order):
            own = self._focus.arm.axes.get(axis)
            name = link(axis or NO_AXIS, self._focus, axis=axis or "")
            about = AXES.get(axis or "") if self._suite.kind == "lifecycle" else None
            measured = [s for s in series if (row := s.arm.axes.get(axis)) and row.counts.scored]
            clash = self._clashes.mark(
                measured, suites, ("axis", axis) if axis else None, PASS_RATE
            )
            heading = [ranked(name, own.pass_rate if own else None), " ", clash]
            baselines = [one.arm.axes.get(axis) for one in recorded]
            rows.append(
                [
                    [heading, tag("div", about, class_="minor") if about else None],
                    *(axis_cell(one.arm.axes.get(axis), one) for one in series),
                    *(share(row.baseline if row else None) for row in baselines),
                ]
            )
        for suite in suites if len(rows) > 1 or len(suites) > 1 else ():
            rows.append([*self._outcome_row(f"all of {suite}", suite, None), *[""] * len(recorded)])
        more = (["Baseline ", minor(one.label)] for one in recorded)
        return self._table(f"Axes of {self._focus.pool}", "Axis", rows, *more)

    def _metrics(self) -> Iterator[Content]:
        suite = self._suite
        shown = (row.name for one in self._series for row in main_metrics(one.arm, suite))
        if names := dict.fromkeys(shown):
            yield [tag("h3", "Metrics"), self._metrics_table("Main metrics", suite, names)]
        if charts := list(recall_charts(suite, self._series)):
            yield [tag("h3", "Recall against k"), tag("div", charts, class_="charts")]

    def _metrics_table(self, caption: str, suite: SuiteInfo, names: Iterable[str]) -> Markup:
        rows = (
            self._metric_row(
                [name, " ", minor("headline") if name == suite.headline else None, direction(name)],
                suite.name,
                name,
                None,
            )
            for name in names
        )
        return self._table(f"{caption} of {suite.name}", "Metric", rows)

    def _more(self, suite: SuiteInfo) -> Iterator[Markup]:
        series, metric = self._series, suite.deciding_metric
        of_suite = f" of {suite.name}" if self._suites[1:] else ""
        parts = dict.fromkeys(
            part
            for one in series
            for row in one.arm.own(one.arm.report.metrics, suite.name)
            for part in row.slice.items()
            # The table of axes has these already.
            if row.name == metric and (part[0] != "axis" or metric != PASS_RATE)
        )
        if rows := [self._metric_row(": ".join(p), suite.name, metric, p) for p in parts]:
            caption = f"{metric}{of_suite} by slice"
            yield folded(caption, self._table(caption, "Slice", rows))
        names = dict.fromkeys(row.name for one in series for row in one.arm.wholes(suite.name))
        if len(names) > 1:
            every = self._metrics_table("All metrics", suite, names)
            yield folded(f"All {len(names)} metrics{of_suite}", every)
        own = (other for one in series for other in one.arm.suites if other.name == suite.name)
        if departures := dict.fromkeys(text for other in own for text in other.departures):
            listed = tag("ul", (tag("li", text) for text in departures))
            yield folded("Departures from the benchmark's own protocol", listed)

    def _metric_row(self, name: Content, suite: str, metric: str, part: Slice) -> list[Content]:
        cells = (metric_cell(one.arm.metric(suite, metric, part), one) for one in self._series)
        return [self._marked(name, suite, metric, part), *cells]

    def _outcome_row(self, name: Content, suite: str, part: Slice) -> list[Content]:
        filters = {"type": part[1]} if part else None
        cells = (
            outcome_cell(
                s.arm.metric(suite, PASS_RATE, part), s.arm.counts(suite, part), s, filters
            )
            for s in self._series
        )
        return [self._marked(name, suite, PASS_RATE, part), *cells]

    def _marked(self, name: Content, suite: str, metric: str, part: Slice) -> Content:
        measured = [one for one in self._series if one.arm.value(suite, metric, part) is not None]
        clash = self._clashes.mark(measured, [suite], part, metric)
        return [name, " ", clash] if clash else name

    def _table(
        self, caption: str, first: str, rows: Iterable[Sequence[Content]], *more: Content
    ) -> Markup:
        header = [first, *(one.heading() for one in self._series), *more]
        return table(caption, header, rows, "figures")


def _heading(title: str) -> Markup:
    return tag("div", tag("h3", title), order_switch(), class_="heading")
