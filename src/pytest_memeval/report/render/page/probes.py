"""The list of probes. page.js draws it from the data that this embeds."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence

from pytest_memeval.cases.result import Result
from pytest_memeval.report.envelope.grouping import arm_key, pool_of
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.page.markup import Markup, tag
from pytest_memeval.report.render.page.series import Series

# Timelines and evidence are most of a report. They are packed in chunks, and a chunk is unpacked
# only when one of its probes is opened.
_CHUNK = 100
_DETAILS = {"about", "told", "asked", "expected", "evidence", "answer", "reason", "scores", "tags"}
_FILTERS = {
    "series": "Engine",
    "pool": "Suite",
    "axis": "Axis",
    "type": "Type",
    "track": "Track",
    "outcome": "Outcome",
    "cause": "Cause",
}
_WORST_FIRST = {"errored": 0, "failed": 1, "undecided": 2, "unsupported": 3, "passed": 4}


def probes_section(reports: Mapping[str, Report], series: Sequence[Series]) -> Markup:
    owners = {
        (id(one.arm.report), suite.name, one.arm.engine, one.arm.name): one
        for one in series
        for suite in one.arm.suites
    }
    listed = [
        (owner, probe)
        for report in reports.values()
        for probe in report.probes
        if (owner := owners.get((id(report), *arm_key(probe))))
    ]
    listed.sort(key=lambda pair: (not pair[0].arm.tested, _WORST_FIRST[pair[1].outcome]))
    index = {
        "chunk": _CHUNK,
        "columns": [*_FILTERS, "id", "run", "question"],
        "rows": [_row(owner, probe) for owner, probe in listed],
    }
    chunks = (
        _packed(probe for _, probe in listed[start : start + _CHUNK])
        for start in range(0, len(listed), _CHUNK)
    )
    return tag(
        "section",
        tag("h2", "Probes"),
        _filters(),
        tag("noscript", "The list of probes needs JavaScript."),
        tag("p", id="found", class_="minor", role="status"),
        tag("div", id="list"),
        tag("button", "Show more", id="more", type="button", hidden=""),
        tag("script", _embedded(index), type="application/json", id="index"),
        (tag("script", chunk, type="text/plain", class_="chunk") for chunk in chunks),
        id="probes",
    )


def _row(owner: Series, probe: Result) -> list[str]:
    return [
        owner.label,
        pool_of(probe.suite),
        probe.axis or "",
        next((probe.tags.get(s.stratum, "") for s in owner.arm.suites if s.stratum), ""),
        probe.track or "",
        probe.outcome,
        (probe.outcome == "failed" and probe.cause) or "",
        probe.id,
        f"run {probe.run}" if owner.arm.report.run.runs > 1 else "",
        probe.asked.text if probe.asked else probe.reason or "",
    ]


def _embedded(data: object) -> Markup:
    """JSON in which nothing can end the script element, or open a comment in it."""
    return Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))


def _packed(probes: Iterable[Result]) -> Markup:
    rows = ",".join(probe.model_dump_json(include=_DETAILS) for probe in probes)
    return Markup(b64encode(zlib.compress(f"[{rows}]".encode())).decode())


def _filters() -> Markup:
    search = tag("input", type="search", id="search", placeholder="Id or question")
    choices = (
        tag("label", title, tag("select", tag("option", "all"), name=name))
        for name, title in _FILTERS.items()
    )
    return tag("div", tag("label", "Search", search), choices, id="filters", role="search")
