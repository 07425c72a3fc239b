"""Links into the list of probes. address.js reads them."""

from urllib.parse import urlencode

from pytest_memeval.cases.result import Result
from pytest_memeval.report.render.page.markup import Content, Markup, tag
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.text import encodable


def link(text: Content, series: Series, **filters: str) -> Markup:
    """To that engine's probes in its pool of suites."""
    values = {"series": series.label, "pool": series.pool, **filters}
    query = urlencode({name: encodable(value) for name, value in values.items()})
    return tag("a", text, href=f"#probes?{query}")


def key_of(series: Series, probe: Result) -> str:
    """What `open` calls one result."""
    return f"{probe.id}~{series.number}.{probe.run}"


def command(label: str, text: str) -> Markup:
    """probe.js draws the same."""
    button = tag("button", "Copy", type="button", aria_label=f"Copy: {label}")
    return tag("div", tag("code", text), button, class_="command")
