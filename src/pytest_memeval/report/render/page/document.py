"""The whole page."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files

from pytest_memeval.report.envelope.grouping import grouped, pool_of
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.page.markup import Markup, tag
from pytest_memeval.report.render.page.probes import probes_section
from pytest_memeval.report.render.page.scores import pool_section
from pytest_memeval.report.render.page.series import series_of
from pytest_memeval.report.render.page.spending import spending_section
from pytest_memeval.report.render.page.standing import standing_section


def render_page(reports: Mapping[str, Report]) -> str:
    """`reports` maps a label to each run."""
    series = series_of(reports)
    pools = grouped(series, lambda one: pool_of(one.arm.suites[0].name))
    anchors = {pool: f"suite-{number}" for number, pool in enumerate(pools, 1)}
    links = [("Status", "status"), *anchors.items(), ("Cost", "cost"), ("Probes", "probes")]
    engines = ", ".join(dict.fromkeys(one.name for one in series if one.arm.tested))
    style, script = _asset("page.css"), _asset("page.js")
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
        standing_section(reports),
        *(pool_section(pool, members, anchors[pool]) for pool, members in pools.items()),
        spending_section(reports, series),
        probes_section(reports, series),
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
