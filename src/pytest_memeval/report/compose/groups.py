"""Findings, each once however many probes showed it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pytest_memeval.cases.findings import accounts_for
from pytest_memeval.cases.result import Finding, Result
from pytest_memeval.report.envelope.grouping import arm_key, grouped
from pytest_memeval.report.envelope.report import Group
from pytest_memeval.report.envelope.scrub import scrub


def groups_of(
    results: Sequence[Result], excuses: Mapping[tuple[str, str], str], root: Path
) -> Iterator[Group]:
    """A finding that takes all that another takes, and more, joins that one."""
    for (suite, engine, arm), own in grouped((r for r in results if r.findings), arm_key).items():
        found = grouped(((f, r) for r in own for f in r.findings), lambda pair: pair[0].name)
        names = sorted(found, key=lambda name: (name.count("."), name))
        heads = {name: next(n for n in names if accounts_for(n, name)) for name in names}
        members = grouped(names, heads.__getitem__)
        for name, joined in members.items():
            finding, result = min(found[name], key=lambda pair: len(pair[0].scenario or ""))
            yield Group(
                **(vars(finding) | {"reason": scrub(finding.reason, root)}),
                suite=suite,
                engine=engine,
                arm=arm,
                count=len({(r.id, r.run) for member in joined for _, r in found[member]}),
                example=result.id,
                excuse=excuses.get((engine, name)),
            )


def without_stories(result: Result, root: Path) -> Result:
    """Its findings by name. Their groups have the stories."""
    if not result.findings:
        return result
    brief = tuple(
        Finding(name=one.name, outcome=one.outcome, reason=scrub(one.reason, root))
        for one in result.findings
    )
    return result.model_copy(update={"findings": brief, "reason": brief[0].reason})
