"""Figures drawn as inline SVG."""

from collections.abc import Iterator, Sequence

from pytest_memeval.report.envelope.report import Interval, Metric, SuiteInfo
from pytest_memeval.report.render.blocks import share, span
from pytest_memeval.report.render.page.markup import Markup, tag
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.report.statistics.metrics import RETRIEVAL_METRIC

_WIDTH, _HEIGHT = 420, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 400, 12, 210
# The first that a unit has is the one to plot.
_RECALLS = ("recall", "recall_all", "recall_any")

Curve = tuple[Series, list[tuple[int, Metric]]]


def interval_bar(value: float, interval: Interval | None, colour: str, *more: Markup) -> Markup:
    """A dot and its interval, on a scale from 0 to 1. The figures beside it say the same."""
    marks = [tag("line", x1=0, x2="100%", y1=6, y2=6, class_="track"), *more]
    if interval:
        low, high = (f"{end:.1%}" for end in interval)
        marks.append(tag("line", x1=low, x2=high, y1=6, y2=6, class_="range"))
    marks.append(tag("circle", cx=f"{value:.1%}", cy=6, r=4))
    return tag("svg", marks, class_=f"bar {colour}", aria_hidden="true")


def change_bar(change: float, interval: Interval | None, colour: str) -> Markup | None:
    """The same on a scale from -1 to 1."""
    if abs(change) > 1:
        return None
    zero = tag("line", x1="50%", x2="50%", y1=-4, y2=16, class_="zero")
    ends = interval and ((interval[0] + 1) / 2, (interval[1] + 1) / 2)
    return interval_bar((change + 1) / 2, ends, colour, zero)


def recall_charts(suite: SuiteInfo, series: Sequence[Series]) -> Iterator[Markup]:
    """One for each unit, the headline's first."""
    points: dict[tuple[str, str], dict[int, Curve]] = {}
    for one in series:
        for row in one.arm.wholes(suite.name):
            if (match := RETRIEVAL_METRIC.fullmatch(row.name)) and row.value is not None:
                curves = points.setdefault((match["unit"], match["formula"]), {})
                curves.setdefault(one.number, (one, []))[1].append((int(match["k"]), row))
    for unit in dict.fromkeys(unit for unit, _ in points):
        if formula := next((name for name in _RECALLS if (unit, name) in points), None):
            yield _chart(f"{unit}.{formula}@k", list(points[unit, formula].values()))


def _chart(title: str, curves: Sequence[Curve]) -> Markup:
    depths = sorted({k for _, points in curves for k, _ in points})
    # Evenly spaced, since the depths that are scored grow roughly by factors.
    step = (_RIGHT - _LEFT - 20) / max(1, len(depths) - 1)
    x = {k: round(_LEFT + 10 + place * step, 1) for place, k in enumerate(depths)}
    marks = [*_frame(x), *(_curve(curve, x) for curve in reversed(curves))]
    figure = tag(
        "svg",
        marks,
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label=f"{title} against k. The table of all metrics has the figures.",
    )
    legend = tag("ul", (tag("li", one.heading()) for one, _ in curves), class_="legend")
    return tag("figure", tag("figcaption", title), figure, legend, class_="chart")


def _y(value: float) -> float:
    return round(_BOTTOM - value * (_BOTTOM - _TOP), 1)


def _frame(x: dict[int, float]) -> Iterator[Markup]:
    for value in (0, 0.25, 0.5, 0.75, 1):
        yield tag("line", x1=_LEFT, x2=_RIGHT, y1=_y(value), y2=_y(value), class_="track")
        yield tag("text", f"{value:g}", x=_LEFT - 6, y=_y(value) + 4, text_anchor="end")
    for k in list(x)[:: -(-len(x) // 12)]:
        yield tag("text", str(k), x=x[k], y=_BOTTOM + 18, text_anchor="middle")
    yield tag("text", "k", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 36, text_anchor="middle")


def _curve(curve: Curve, x: dict[int, float]) -> Markup:
    series, points = curve[0], sorted(curve[1], key=lambda point: point[0])
    bounds = [(x[k], row.interval) for k, row in points if row.interval and series.arm.tested]
    outline = [f"{at},{_y(high)}" for at, (_, high) in bounds]
    outline += [f"{at},{_y(low)}" for at, (low, _) in reversed(bounds)]
    line = " ".join(f"{x[k]},{_y(row.value or 0)}" for k, row in points)
    dots = [
        tag(
            "circle",
            tag("title", f"{series.label}: {row.name} {share(row.value)} ({span(row.interval)})"),
            cx=x[k],
            cy=_y(row.value or 0),
            r=3.5,
        )
        for k, row in points
    ]
    return tag(
        "g",
        tag("polygon", points=" ".join(outline)) if outline else None,
        tag("polyline", points=line, class_=None if series.arm.tested else "control"),
        dots,
        class_=series.colour,
    )
