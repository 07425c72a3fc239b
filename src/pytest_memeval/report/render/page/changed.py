"""The section on what changed. probe.js draws the probes that flipped."""

from collections.abc import Iterator, Sequence

from pytest_memeval.report.render.blocks import count, share, signed
from pytest_memeval.report.render.overview import suite_title
from pytest_memeval.report.render.page.cells import direction, order_switch, ranked
from pytest_memeval.report.render.page.charts import change_bar
from pytest_memeval.report.render.page.links import link
from pytest_memeval.report.render.page.markup import Content, Markup, folded, minor, table, tag
from pytest_memeval.report.render.page.paired import Line, Paired
from pytest_memeval.report.statistics.comparison import Change
from pytest_memeval.text import plural

_COLUMNS = ("Change", "95% interval", "", "Before", "After", "Pairs")
_TESTS = {"passed": "no drop beyond chance", "underpowered": "too few cases to test"}


def changes_section(paired: Sequence[Paired]) -> Markup | None:
    if not paired:
        return None
    return tag("section", tag("h2", "What changed"), map(_article, paired), id="changes")


def _article(paired: Paired) -> Markup:
    later = paired.later
    before = paired.earlier.heading() if paired.earlier else "its baseline"
    suites = " + ".join(map(suite_title, later.arm.suites))
    figures = list(_figures(paired))
    flips = tag("div", class_="flips", data_series=later.label, data_pool=later.pool)
    return tag(
        "article",
        tag("h3", later.heading(), " against ", before, " ", minor(suites)),
        tag("p", _summary(paired), class_="flipped"),
        [figures, flips] if paired.flips else folded("Each axis", figures),
    )


def _summary(paired: Paired) -> Iterator[Content]:
    total = sum(map(len, paired.flips.values()))
    yield f"{plural(total, 'probe')} flipped: " if total else "No probe changed its outcome"
    for place, (kind, pairs) in enumerate(paired.flips.items()):
        text = f"{len(pairs):,} {kind.replace('_', ' ')}"
        yield [", " * bool(place), link(text, paired.later, change=kind)]
    yield "."
    alone = [f"{paired.new:,} new or changed"] * bool(paired.new)
    alone += [f"{paired.dropped:,} that only the earlier run asked"] * bool(paired.dropped)
    if alone:
        yield f" Left out, since they have no partner: {' and '.join(alone)}."


def _figures(paired: Paired) -> Iterator[Content]:
    if not paired.lines:
        yield tag("p", "No probe was scored in both.")
        return
    metric = paired.lines[0].change.metric
    about = f"The difference in {metric}, on the probes that both scored."
    yield tag("p", minor(about), " ", order_switch() if paired.lines[2:] else None)
    header = ["Axis", *_COLUMNS, *(["Test"] if paired.earlier else [])]
    rows = (_row(line, paired) for line in paired.lines)
    yield table(f"Changes in {paired.later.pool}", header, rows, "changes")
    if paired.others:
        others = ([[c.metric, direction(c.metric)], *_cells(c, paired)] for c in paired.others)
        listed = table("Changes in other metrics", ["Metric", *_COLUMNS], others, "changes")
        yield folded("Other metrics", listed)


def _row(line: Line, paired: Paired) -> list[Content]:
    name: Content = "all"
    if line.axis:
        difference = line.change.after - line.change.before
        name = ranked(link(line.axis, paired.later, axis=line.axis), difference)
    row = [name, *_cells(line.change, paired)]
    if line.status == "failed":
        row.append(tag("strong", "a drop beyond chance", class_="failed"))
    elif line.status:
        row.append(minor(_TESTS[line.status]))
    return row


def _cells(change: Change, paired: Paired) -> list[Content]:
    difference = change.after - change.before
    return [
        tag("strong", signed(difference)),
        minor(" to ".join(map(signed, change.interval)) if change.interval else "no interval"),
        change_bar(difference, change.interval, paired.later.colour),
        share(change.before),
        share(change.after),
        count(change.pairs),
    ]
