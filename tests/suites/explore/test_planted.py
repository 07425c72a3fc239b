"""Some planted faults, and the published findings. benchmarks/explorer.py tries every fault."""

import pytest

from pytest_memeval import evaluate
from tests.paths import ROOT
from tests.suites.explore.independent.engine import Engine
from tests.suites.explore.support import first_failure

PUBLISHED = sorted((ROOT / "docs/findings").rglob("*.memeval.yaml"))


@pytest.mark.parametrize(
    "fault", ["retry_revives_replaced", "forget_takes_successor", "wipe_misses_archive"]
)
def test_a_saved_scenario_fails_with_the_fault_and_passes_without(fault, tmp_path):
    finding = first_failure(Engine(fault)).findings[0]
    path = tmp_path / "finding.memeval.yaml"
    path.write_text(finding.scenario, "utf-8")
    verdicts = [
        evaluate(one, path).verdict.passed for one in (Engine(fault), Engine(), "reference")
    ]
    assert verdicts == [False, True, True]
    assert len(finding.story) <= 5


def test_each_published_finding_is_listed_and_passes_on_reference():
    page = (ROOT / "docs/findings.md").read_text("utf-8")
    assert [path for path in PUBLISHED if f"(findings/{path.name})" not in page] == []
    report = evaluate("reference", PUBLISHED)
    assert [probe.outcome for probe in report.probes] == ["passed"] * len(PUBLISHED) != []
