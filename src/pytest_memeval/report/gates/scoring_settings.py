"""The settings under which a probe's outcome holds. A baseline is tied to them."""

from collections.abc import Mapping
from typing import Any

from pytest_memeval.cases.suite import Suite
from pytest_memeval.report.envelope.report import SuiteInfo
from pytest_memeval.report.gates.findings import BY_FINDINGS


def scoring_settings(
    name: str, suite: Suite | SuiteInfo | None, settings: Mapping[str, Any], models: object
) -> dict[str, Any]:
    """`suite` is None for the user's own probes. `settings` are a run's, or a report's."""
    if suite and suite.has_findings:
        return dict(BY_FINDINGS)
    is_measured = suite is not None and suite.kind == "benchmark"
    values = {
        "split": suite.split if suite else None,
        "seed": settings.get("seed") if suite is None or suite.seeded else None,
        "top_k": suite.top_k if suite else settings.get("top_k"),
        "budget": suite.budget if suite else settings.get("budget"),
        "profile": settings.get("profile") if is_measured else None,
        "options": settings.get("suites", {}).get(name, {}),
        "models": models,
    }
    if (padding := settings.get("padding", "events")) != "events" and not is_measured:
        values["padding"] = padding
    return values
