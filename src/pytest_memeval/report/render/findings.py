"""The explorer's findings: each new one as a story, and the excused ones by name."""

from collections.abc import Iterator, Sequence

from pytest_memeval.cases.findings import cause_of
from pytest_memeval.cases.result import Finding, Moment, Result
from pytest_memeval.report.envelope.report import Group
from pytest_memeval.report.render.blocks import Block, Note
from pytest_memeval.report.render.remedies import REMEDIES
from pytest_memeval.text import one_line, plural

_WIDTH = 150
_MOST_STEPS = 12
_MOST_STORIES = 20


def most_serious_first(groups: Sequence[Group]) -> list[Group]:
    order = ["leaked", "not_erased", "raised", *REMEDIES, *(cause_of(g.name) for g in groups)]
    return sorted(groups, key=lambda group: (order.index(cause_of(group.name)), -group.count))


def finding_blocks(groups: Sequence[Group]) -> Iterator[Block]:
    groups = most_serious_first(groups)
    new = [group for group in groups if not group.excuse]
    for group in new[:_MOST_STORIES]:
        saved = [f"saved: {group.file}"] if group.file else []
        text = f"{group.reason} In {plural(group.count, 'timeline')}."
        yield Note(f"finding {group.name}", text, [*story_of(group), *saved])
    if more := [group.file or group.name for group in new[_MOST_STORIES:]]:
        yield Note("more findings", "", more)
    if excused := [group for group in groups if group.excuse]:
        names = [f"{group.name} ({one_line(group.excuse or '', 60)})" for group in excused]
        yield Note("excused findings", "", names)


def explain_findings(result: Result, names: Sequence[str], command: str) -> str:
    """The first line stands alone, in pytest's short summary."""
    lines = [f"Found {', '.join(names)}"]
    for finding in (one for one in result.findings if one.name in names):
        lines += [one_line(f"{finding.name}: {finding.reason}", 400)]
        lines += [f"  {line}" for line in story_of(finding)]
    return "\n".join([*lines, f"Rerun     {command}"])


def story_of(finding: Finding) -> list[str]:
    lines = [_line(moment) for moment in finding.story]
    if len(lines) > _MOST_STEPS:
        lines = [*lines[:4], f"... {len(lines) - 8} more ...", *lines[-4:]]
    got = [f"[{item.note}] {item.text}" if item.note else item.text for item in finding.evidence]
    if cause_of(finding.name) != "raised":
        lines += [one_line(f"got: {text}", _WIDTH) for text in got or ["nothing"]]
    return lines


def _line(moment: Moment) -> str:
    when = moment.time.replace("T", " ").replace(":00+00:00", "").removesuffix("+00:00")
    who = f"{moment.action} ({moment.scope})" if moment.scope else moment.action
    return f"{when:<16} " + one_line(f"{who}{': ' * bool(moment.text)}{moment.text}", _WIDTH)
