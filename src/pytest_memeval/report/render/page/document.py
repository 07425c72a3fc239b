"""The whole page."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files

from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.page.causes import causes_section
from pytest_memeval.report.render.page.changed import changes_section
from pytest_memeval.report.render.page.clashes import Clashes
from pytest_memeval.report.render.page.markup import Markup, tag
from pytest_memeval.report.render.page.paired import pair_series
from pytest_memeval.report.render.page.probes import probes_section
from pytest_memeval.report.render.page.scores import PoolSection
from pytest_memeval.report.render.page.series import series_of
from pytest_memeval.report.render.page.spending import spending_section
from pytest_memeval.report.render.page.standing import standing_section

# Each uses those before it.
_SCRIPTS = ("data.js", "probe.js", "list.js", "address.js")


def render_page(reports: Mapping[str, Report]) -> str:
    """`reports` maps a label to each run, the earliest first."""
    series = series_of(reports)
    pools = grouped(series, lambda one: one.pool)
    anchors = {pool: f"suite-{number}" for number, pool in enumerate(pools, 1)}
    paired, clashes = pair_series(reports, series), Clashes(reports, series)
    changes = changes_section(paired)
    causes = causes_section([*reports.values()][-1], series)
    links = [
        ("Status", "status"),
        *[("Changes", "changes")] * bool(changes),
        *[("Causes", "causes")] * bool(causes),
        *anchors.items(),
        ("Cost", "cost"),
        ("Probes", "probes"),
    ]
    engines = ", ".join(dict.fromkeys(one.name for one in series if one.arm.tested))
    style, script = _asset("page.css"), Markup("\n".join(map(_asset, _SCRIPTS)))
    # Even if some text did become markup, it could neither run nor load anything.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", f"memeval: {engines}"),
        tag("style", style),
    ]
    navigation = tag("nav", (tag("a", text, href=f"#{anchor}") for text, anchor in links))
    sections = [
        standing_section(reports, series, clashes),
        changes,
        causes,
        *(PoolSection(members, clashes).render(anchors[pool]) for pool, members in pools.items()),
        spending_section(reports, series),
        probes_section(series, paired),
    ]
    body = [
        tag("header", tag("h1", "memeval report"), navigation),
        tag("main", sections),
        tag("script", script),
    ]
    return f"<!doctype html>\n{tag('html', tag('head', head), tag('body', body), lang='en')}\n"


def _asset(name: str) -> Markup:
    return Markup(files("pytest_memeval.report.render.page").joinpath(name).read_text("utf-8"))


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
