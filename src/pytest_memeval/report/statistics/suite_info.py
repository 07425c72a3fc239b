"""A loaded suite as a report describes it."""

from pytest_memeval.cases.suite import Suite
from pytest_memeval.report.envelope.report import Claim, SuiteInfo
from pytest_memeval.report.statistics.metrics import RETRIEVAL_METRIC


def describe_suite(suite: Suite) -> SuiteInfo:
    """As loaded, before anything is selected or measured."""
    return SuiteInfo(
        name=suite.name,
        kind=suite.kind,
        claim=_claim(suite),
        headline=suite.headline,
        tier=suite.tier,
        split=suite.split,
        version=suite.version,
        hash=suite.hash,
        seeded=suite.seeded,
        whole=suite.whole,
        has_findings=suite.has_findings,
        top_k=suite.top_k,
        budget=suite.budget,
        stratum=suite.stratum,
        probes=sum(len(case.probes) for case in suite.cases),
        selected=0,
        departures=list(suite.departures),
    )


def _claim(suite: Suite) -> Claim:
    if suite.kind == "lifecycle":
        return "lifecycle"
    # A benchmark with a headline of its own judges what was said.
    return "retrieval" if RETRIEVAL_METRIC.fullmatch(suite.headline) else "answer"
