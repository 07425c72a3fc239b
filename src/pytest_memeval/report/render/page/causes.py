"""The section on why probes failed, and what to do next."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.findings import cause_of
from pytest_memeval.report.envelope.report import Group, Report
from pytest_memeval.report.render.commands import Commands
from pytest_memeval.report.render.digest import Cause, Digest, digests, next_steps
from pytest_memeval.report.render.findings import story_of
from pytest_memeval.report.render.overview import suite_title
from pytest_memeval.report.render.page.links import command, key_of, link
from pytest_memeval.report.render.page.markup import Content, Markup, minor, tag
from pytest_memeval.report.render.page.series import Series
from pytest_memeval.report.render.remedies import REMEDIES
from pytest_memeval.text import plural


def causes_section(report: Report, series: Sequence[Series]) -> Markup | None:
    found = digests(report)
    own = {(s.arm.engine, s.arm.suites[0].name): s for s in series if _is_tested_in(s, report)}
    parts = [(d, own[d.arm.engine, d.arm.suites[0].name]) for d in found]
    articles = [
        tag("article", tag("h3", one.heading(), " ", _suites(one)) if parts[1:] else None, body)
        for digest, one in parts
        if (body := list(_body(digest, one)))
    ]
    if not articles:
        return None
    steps = [
        [tag("p", f"{text}:"), command(text, line)] for text, line in next_steps(report, found)
    ]
    caveats = tag("p", " ".join(Commands(report).caveats()), class_="minor")
    named = parts[0][1].label if len(parts) == 1 else parts[0][1].run
    title = "Why probes failed" if any(digest.worst for digest in found) else "What did not pass"
    return tag(
        "section",
        tag("h2", title, " ", minor(named)),
        articles,
        [tag("h3", "Next"), steps, caveats] if steps else None,
        id="causes",
    )


def _is_tested_in(series: Series, report: Report) -> bool:
    return series.arm.tested and series.arm.report is report


def _suites(series: Series) -> Markup:
    return minor(" + ".join(map(suite_title, series.arm.suites)))


def _body(digest: Digest, series: Series) -> Iterator[Markup]:
    outcomes = [probe.outcome for probe in digest.arm.probes]
    if errored := outcomes.count("errored"):
        reason = digest.arm.probes[outcomes.index("errored")].reason
        yield tag("p", link(f"{errored:,} errored", series, outcome="errored"), ". ", reason)
    if digest.main:
        causes = (_cause(cause, series) for cause in digest.main)
        yield tag("ol", causes, class_="digest", aria_label="Causes, most serious first")
    if digest.findings:
        findings = (_finding(group, digest, series) for group in digest.findings)
        yield tag("ol", findings, class_="digest", aria_label="Findings, most serious first")
    if digest.others:
        yield tag("p", "Also ", _listed(digest.others, series, "no"), ".")
    if digest.excused:
        yield tag("p", "Excused: ", _listed(digest.excused, series, "yes"), ".")
    if undecided := outcomes.count("undecided"):
        advice = ": the rules cannot tell what the reply says. A model under [judge.model] can."
        yield tag("p", link(f"{undecided:,} undecided", series, outcome="undecided"), advice)
    if digest.unlock:
        yield tag("p", link("Skipped", series, outcome="unsupported"), ": ", digest.unlock)


def _title(cause: Cause, series: Series, excused: str) -> Markup:
    return link(cause.title, series, outcome="failed", cause=cause.code, excused=excused)


def _listed(causes: Sequence[Cause], series: Series, excused: str) -> Iterator[Content]:
    for place, cause in enumerate(causes):
        yield [", " * bool(place), _title(cause, series, excused)]


def _finding(group: Group, digest: Digest, series: Series) -> Markup:
    example = digest.example_of(group)
    notes = [f"in {plural(group.count, 'timeline')}", group.excuse]
    saved = f"saved: {group.file}" if group.file else None
    return tag(
        "li",
        tag("div", tag("strong", group.name), tag("div", minor(", ".join(filter(None, notes))))),
        tag(
            "div",
            [group.reason, " "],
            link("See it", series, open=key_of(series, example)) if example else None,
        ),
        tag("div", REMEDIES.get(cause_of(group.name))),
        tag("pre", "\n".join(filter(None, [*story_of(group), saved]))),
    )


def _cause(cause: Cause, series: Series) -> Markup:
    example = cause.example
    filters = {"outcome": "failed", "cause": cause.code, "open": key_of(series, example)}
    return tag(
        "li",
        tag("div", tag("strong", _title(cause, series, "no")), tag("div", minor(cause.axes))),
        tag("div", example.reason, " ", link("See it", series, **filters)),
        tag("div", cause.remedy),
    )
