"""The top of the page: each run's verdict, status, warnings and gates."""

import json
from collections.abc import Iterator, Mapping
from itertools import combinations

from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.report.compose.status import STATUS_REASONS
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.blocks import duration, first_few
from pytest_memeval.report.render.page.markup import (
    Content,
    Markup,
    badge,
    folded,
    minor,
    table,
    tag,
)
from pytest_memeval.report.statistics.pairing import incomparable
from pytest_memeval.text import plural

_SHOWN_PROBES = 200
_SHOWN_ERRORS = 20


def standing_section(reports: Mapping[str, Report]) -> Markup:
    clashes = [
        tag("li", f"From {first} to {second}, {difference}.")
        for first, second in combinations(reports, 2)
        for difference in incomparable(reports[first], reports[second])
    ]
    warning = [tag("strong", "These runs are not comparable."), tag("ul", clashes)]
    return tag(
        "section",
        tag("div", warning, class_="card clash", role="note") if clashes else None,
        (_card(report, label if len(reports) > 1 else "") for label, report in reports.items()),
        id="status",
        aria_label="Status",
    )


def _card(report: Report, label: str) -> Markup:
    run = report.run
    engines = ", ".join(engine.engine for engine in report.engines if engine.arm == SUT_ARM)
    commit = run.commit and run.commit[:10] + (" with changes" if run.uncommitted_changes else "")
    facts = [f"{run.started:%Y-%m-%d %H:%M %Z}".strip(), duration(run.elapsed), commit]
    reasons = "; ".join(STATUS_REASONS.get(code, code) for code in report.status_reasons)
    warnings = [tag("li", tag("code", w.code), " ", w.message) for w in report.warnings]
    return tag(
        "article",
        tag(
            "h2",
            [badge("passed" if report.verdict.passed else "failed"), " ", badge(report.status)],
            f" {': '.join(filter(None, [label, engines]))} ",
            minor(", ".join(filter(None, facts))),
        ),
        tag("p", " ".join(report.verdict.reasons)) if report.verdict.reasons else None,
        tag("p", f"Not final: {reasons}.", class_="minor") if reasons else None,
        tag("ul", warnings, class_="warnings", aria_label="Warnings") if warnings else None,
        _gates(report.gates),
        _errors(report),
        _flaky(report),
        folded("How this run was made", _provenance(report)),
        class_="card",
    )


def _gates(gates: list[Gate]) -> Iterator[Markup]:
    # A comparison has a gate for every axis, which would push the figures off the screen.
    main = [g for g in gates if g.kind != "compare" or g.name == g.suite or g.status == "failed"]
    if main:
        yield tag("ul", map(_gate, main), class_="gates", aria_label="Gates")
    if others := [gate for gate in gates if gate not in main]:
        untested = sum(gate.status == "underpowered" for gate in others)
        title = f"Comparison by axis: {len(others) - untested} passed, {untested} underpowered"
        yield folded(title, tag("ul", map(_gate, others), class_="gates"))


def _gate(gate: Gate) -> Markup:
    place = ", ".join(filter(None, [gate.engine, gate.suite]))
    lists = (
        folded(
            f"{kind.replace('_', ' ')} ({len(ids):,})",
            tag("pre", "\n".join(first_few(ids, _SHOWN_PROBES))),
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


def _flaky(report: Report) -> Content:
    lines = [
        f"{row.id} on {row.engine}: {', '.join(row.outcomes)}"
        for row in report.flaky
        if row.arm == SUT_ARM
    ]
    listed = tag("pre", "\n".join(first_few(lines, _SHOWN_PROBES)))
    return folded(plural(len(lines), "flaky probe"), listed) if lines else None


def _provenance(report: Report) -> Markup:
    facts: dict[str, object] = report.run.model_dump(mode="json")
    facts |= {f"suite {s.name}": s.model_dump(exclude={"sample"}) for s in report.suites}
    facts |= {f"engine {e.engine} ({e.arm})": e.model_dump() for e in report.engines}
    rows = (
        [name, tag("code", value if isinstance(value, str) else json.dumps(value))]
        for name, value in facts.items()
    )
    return table("How this run was made", ["Field", "Value"], rows, "facts")
