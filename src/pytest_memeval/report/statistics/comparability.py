"""Whether the figures of two runs may be set side by side, and if not, why."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pytest_memeval.cases.result import Result
from pytest_memeval.report.envelope.differences import differences
from pytest_memeval.report.envelope.report import Report, SuiteInfo
from pytest_memeval.report.statistics.metrics import RETRIEVAL_METRIC
from pytest_memeval.report.statistics.pairing import conditions, same_case
from pytest_memeval.text import plural

# Dimension -> value, such as {"axis": "decay"}. A dimension is `axis`, `track` or a tag.
Where = Mapping[str, str]


def mismatches(first: Report, second: Report) -> Iterator[str]:
    """Why whole suites are not comparable: a phrase for each that both runs asked about."""
    for suite in second.suites:
        if reasons := why_incomparable(first, second, suite.name):
            yield f"in {suite.name}, {'; '.join(reasons)}"


def why_incomparable(
    first: Report, second: Report, suite: str, *, where: Where | None = None, metric: str = ""
) -> list[str]:
    """What differs, besides the engine, behind a figure for one suite or a part of it.

    Each phrase goes from `first` to `second`. There is none if either lacks the suite.
    """
    one, other = (_selected(report, suite) for report in (first, second))
    if first is second or one is None or other is None:
        return []
    reasons = differences(_conditions(first, one, metric), _conditions(second, other, metric))
    if one.kind == "lifecycle" and first.schema_version != second.schema_version:
        releases = f"{first.run.plugin_version} and {second.run.plugin_version}"
        reasons.append(f"releases {releases} read replies by different rules")
    then, now = (within((p for p in r.probes if p.suite == suite), where) for r in (first, second))
    # Settings are part of a case's hash, so only equal ones let it speak of the data.
    return reasons + _other_probes(then, now, by_content=not reasons)


def within(results: Iterable[Result], where: Where | None) -> list[Result]:
    wanted = (where or {}).items()
    return [result for result in results if wanted <= labels_of(result).items()]


def labels_of(result: Result) -> dict[str, str]:
    labels = result.tags | {"axis": result.axis, "track": result.track}
    return {dimension: value for dimension, value in labels.items() if value is not None}


def _selected(report: Report, name: str) -> SuiteInfo | None:
    return next((suite for suite in report.suites if suite.name == name and suite.selected), None)


def _conditions(report: Report, suite: SuiteInfo, metric: str) -> dict[str, Any]:
    found = conditions(suite, report.run.settings, report.run.models)
    if RETRIEVAL_METRIC.fullmatch(metric):
        # It is measured before any reader or judge is called.
        del found["answer"], found["judge"]
    return found | {"the suite's version": suite.version}


def _other_probes(one: Sequence[Result], other: Sequence[Result], by_content: bool) -> list[str]:
    then, now = ({result.id: result for result in side} for side in (one, other))
    if then.keys() != now.keys():
        counts = f"{len(then):,} and {len(now):,}, with {len(then.keys() & now.keys()):,} in common"
        return [f"other probes were asked ({counts})"]
    changed = sum(not same_case((result, now[id])) for id, result in then.items())
    return [f"the data differs for {plural(changed, 'probe')}"] if changed and by_content else []
