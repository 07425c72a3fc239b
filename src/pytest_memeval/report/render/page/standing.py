"""The top of the page: each run's verdict, status, warnings and gates."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.report.compose.status import STATUS_REASONS
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.report import Flaky, Report
from pytest_memeval.report.render.blocks import duration, first_few
from pytest_memeval.report.render.commands import node_id_of
from pytest_memeval.report.render.digest import why_green
from pytest_memeval.report.render.page.clashes import Clashes
from pytest_memeval.report.render.page.links import key_of, link
from pytest_memeval.report.render.page.markup import (
    Content,
    Markup,
    badge,
    folded,
    minor,
    table,
    tag,
)
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.text import plural

_SHOWN_PROBES = 200
_SHOWN_ERRORS = 20


def standing_section(
    reports: Mapping[str, Report], series: Sequence[Series], clashes: Clashes
) -> Markup:
    cards = (
        _card(report, label if len(reports) > 1 else "", series, is_last=label == [*reports][-1])
        for label, report in reports.items()
    )
    return tag("section", clashes.banner(), cards, id="status", aria_label="Status")


def _card(report: Report, label: str, series: Sequence[Series], *, is_last: bool) -> Markup:
    run = report.run
    engines = ", ".join(engine.engine for engine in report.engines if engine.arm == SUT_ARM)
    commit = run.commit and run.commit[:10] + (" with changes" if run.uncommitted_changes else "")
    facts = [f"{run.started:%Y-%m-%d %H:%M %Z}".strip(), duration(run.elapsed), commit]
    reasons = "; ".join(STATUS_REASONS.get(code, code) for code in report.status_reasons)
    warnings = [tag("li", tag("code", w.code), " ", w.message) for w in report.warnings]
    links = _Links([one for one in series if one.arm.report is report and one.arm.tested])
    why = " ".join(report.verdict.reasons) or why_green(report)
    if not (why or any(row.scored for row in report.counts if row.arm == SUT_ARM)):
        why = "No probe was scored."
    more: Content = [
        tag("p", f"Not final: {reasons}.", class_="minor") if reasons else None,
        tag("ul", warnings, class_="warnings", aria_label="Warnings") if warnings else None,
        _gates(report.gates, links),
        _errors(report),
        _flaky(report, links),
        folded("How this run was made", _provenance(report)),
    ]
    held = f"{plural(len(warnings), 'warning')}, {plural(len(report.gates), 'gate')}"
    return tag(
        "article",
        tag(
            "h2",
            [badge("passed" if report.verdict.passed else "failed"), " ", badge(report.status)],
            f" {': '.join(filter(None, [label, engines]))} ",
            minor(", ".join(filter(None, facts))),
        ),
        tag("p", why, class_="why") if why else None,
        more if is_last else folded(held, more),
        class_="card",
    )


class _Links:
    """From the names that gates give to the probes of one report."""

    def __init__(self, tested: Sequence[Series]) -> None:
        self._known = {(p.engine, p.id, p.run): (s, p) for s in tested for p in s.arm.probes}

    def item(self, name: str, engine: str | None, note: str = "") -> Markup:
        run = re.search(r" \(run ([0-9]{1,3})\)$", name)
        id = name[: run.start()] if run else name
        text: Content = tag("code", name)
        if found := self._known.get((engine or "", id, int(run[1]) if run else 1)):
            text = link(tag("code", node_id_of(found[1])), found[0], q=id, open=key_of(*found))
        return tag("li", text, " ", minor(note))


def _gates(gates: list[Gate], links: _Links) -> Iterator[Markup]:
    # A comparison has a gate for every axis, which would push the figures off the screen.
    main = [g for g in gates if g.kind != "compare" or g.name == g.suite or g.status == "failed"]
    if main:
        yield tag("ul", (_gate(gate, links) for gate in main), class_="gates", aria_label="Gates")
    if others := [gate for gate in gates if gate not in main]:
        untested = sum(gate.status == "underpowered" for gate in others)
        title = f"Comparison by axis: {len(others) - untested} passed, {untested} underpowered"
        yield folded(title, tag("ul", (_gate(gate, links) for gate in others), class_="gates"))


def _gate(gate: Gate, links: _Links) -> Markup:
    place = ", ".join(filter(None, [gate.engine, gate.suite]))
    lists = (
        folded(
            f"{kind.replace('_', ' ')} ({len(ids):,})",
            tag("ul", (links.item(name, gate.engine) for name in first_few(ids, _SHOWN_PROBES))),
        )
        for kind, ids in gate.probes.items()
    )
    title = [badge(gate.status), " ", tag("strong", f"{gate.kind} {gate.name}"), " ", minor(place)]
    advice = tag("div", gate.advice, class_="minor") if gate.advice else None
    return tag("li", title, " ", gate.message, lists, advice)


def _errors(report: Report) -> Content:
    shown = (
        [tag("p", f"{e.engine}, {e.suite}::{e.case}, run {e.run}"), tag("pre", e.error)]
        for e in report.errors[:_SHOWN_ERRORS]
    )
    title = f"{plural(len(report.errors), 'case')} errored"
    title += f"; the first {_SHOWN_ERRORS}" if report.errors[_SHOWN_ERRORS:] else ""
    return folded(title, shown) if report.errors else None


def _flaky(report: Report, links: _Links) -> Content:
    rows = [row for row in report.flaky if row.arm == SUT_ARM]
    items = (links.item(row.id, row.engine, _plays(row)) for row in rows[:_SHOWN_PROBES])
    title = plural(len(rows), "flaky probe")
    title += f"; the first {_SHOWN_PROBES}" if rows[_SHOWN_PROBES:] else ""
    return folded(title, tag("ul", items)) if rows else None


def _plays(row: Flaky) -> str:
    rate = "" if row.rate is None else f" ({row.rate:.0%} did not pass)"
    return f"{row.engine}: {', '.join(row.outcomes)}{rate}"


def _provenance(report: Report) -> Markup:
    facts: dict[str, object] = report.run.model_dump(mode="json")
    facts |= {f"suite {s.name}": s.model_dump(exclude={"sample"}) for s in report.suites}
    facts |= {f"engine {e.engine} ({e.arm})": e.model_dump() for e in report.engines}
    rows = (
        [name, tag("code", value if isinstance(value, str) else json.dumps(value))]
        for name, value in facts.items()
    )
    return table("How this run was made", ["Field", "Value"], rows, "facts")
