"""The conformance suite: whether an adapter is wired correctly, not how good its engine is."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_memeval.suites.suite import Suite, SuiteRequest


def load(request: SuiteRequest) -> Suite:
    # Late, since scoring imports this package's rules in every run.
    from pytest_memeval.suites.conformance.loading import load_conformance

    return load_conformance(request)
