"""The list of probes. The scripts draw it from the data that this embeds."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence

from pytest_memeval.cases.result import UNMET, Result
from pytest_memeval.report.render.commands import Commands, node_id_of
from pytest_memeval.report.render.page.markup import Markup, tag
from pytest_memeval.report.render.page.paired import FLIPS, Paired
from pytest_memeval.report.render.page.series import Series, in_focus
from pytest_memeval.text import encodable, plural

# Timelines and evidence are most of a report. They are packed in chunks, and a chunk is unpacked
# only when one of its probes is opened.
_CHUNK = 100
_DETAILS = {"about", "told", "background", "asked", "expected", "evidence", "quote", "answer"}
_DETAILS |= {"scores", "tags", "settled", "replays"}
_FILTERS = {
    "series": "Engine",
    "pool": "Suite",
    "axis": "Axis",
    "type": "Type",
    "track": "Track",
    "outcome": "Outcome",
    "cause": "Cause",
    "excused": "Excused",
    "change": "Change",
}
_OTHER_COLUMNS = ("id", "node", "run", "question", "reason", "excuse", "was", "before")
_WORST_FIRST = {"errored": 0, "failed": 1, "undecided": 2, "unsupported": 3, "passed": 4}


def probes_section(series: Sequence[Series], paired: Sequence[Paired]) -> Markup:
    listed = [(one, probe) for one in series for probe in one.arm.probes]
    changes = {
        id(after): kind for one in paired for kind, pairs in one.flips.items() for _, after in pairs
    }
    listed.sort(
        key=lambda pair: (
            not pair[0].arm.tested,
            _WORST_FIRST[pair[1].outcome],
            bool(pair[1].excuse),
            id(pair[1]) not in changes,
        )
    )
    places = {id(probe): place for place, (_, probe) in enumerate(listed)}
    partners = {
        id(after): [before.outcome, places.get(id(before))]
        for one in paired
        for before, after in one.pairs
    }
    commands = {id(one.arm.report): Commands(one.arm.report) for one in series}
    index = {
        "chunk": _CHUNK,
        "focus": encodable(in_focus(series).label) if series else "",
        "flipKinds": FLIPS,
        "engines": [_engine(one, commands[id(one.arm.report)]) for one in series],
        "columns": [*_FILTERS, *_OTHER_COLUMNS],
        "rows": [
            [*_row(one, probe, changes), *partners.get(id(probe), ["", None])]
            for one, probe in listed
        ],
    }
    chunks = (
        _packed(_details(p, commands[id(s.arm.report)]) for s, p in listed[start : start + _CHUNK])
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


def _engine(series: Series, commands: Commands) -> dict[str, object]:
    return {
        "label": encodable(series.label),
        "number": series.number,
        "runs": series.arm.report.run.runs,
        "caveats": " ".join(commands.caveats()),
    }


def _row(owner: Series, probe: Result, changes: Mapping[int, str]) -> list[object]:
    can_fail = owner.arm.tested and owner.arm.suites[0].kind != "benchmark"
    return [
        encodable(owner.label),
        owner.pool,
        probe.axis or "",
        next((probe.tags.get(s.stratum, "") for s in owner.arm.suites if s.stratum), ""),
        probe.track or "",
        probe.outcome,
        (probe.outcome == "failed" and probe.cause) or "",
        ("yes" if owner.arm.is_excused(probe) else "no")
        if can_fail and probe.outcome in UNMET
        else "",
        changes.get(id(probe), ""),
        probe.id,
        node_id_of(probe),
        probe.run,
        probe.asked.text if probe.asked else "",
        probe.reason or "",
        probe.excuse or "",
    ]


def _details(probe: Result, commands: Commands) -> str:
    more = {"rerun": commands.rerun(probe), "shrink": commands.shrink(probe)}
    own = probe.model_dump_json(include=_DETAILS)
    return f"{own[:-1]},{json.dumps(more | {'leftOut': _left_out(probe)})[1:]}"


def _left_out(probe: Result) -> str | None:
    if probe.left_out is not None:
        return f"{plural(probe.left_out, 'background event')} left out." if probe.left_out else None
    # A benchmark, or a report of version 1, says only how much there was to choose from.
    known = probe.candidates.get("item") or probe.candidates.get("turn") or 0
    if (others := known - sum(moment.is_event for moment in probe.told)) > 0:
        return f"{plural(others, 'other event')} left out. Those that came back are the evidence."
    return None


def _embedded(data: object) -> Markup:
    """JSON in which nothing can end the script element, or open a comment in it."""
    return Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))


def _packed(rows: Iterable[str]) -> Markup:
    return Markup(b64encode(zlib.compress(f"[{','.join(rows)}]".encode())).decode())


def _filters() -> Markup:
    # The address holds the filters. A browser must not bring back values of its own.
    search = tag(
        "input", type="search", id="search", placeholder="Words or a node id", autocomplete="off"
    )
    choices = (
        tag("label", title, tag("select", name=name, autocomplete="off"))
        for name, title in _FILTERS.items()
    )
    return tag("div", tag("label", "Search", search), choices, id="filters", role="search")
