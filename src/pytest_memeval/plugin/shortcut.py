"""Reporting a probe whose result is already known, without a set-up, a call and a teardown.

For such a probe, pytest's three phases cost more than playing and scoring it did. They are left
out only where nothing could tell.
"""

from collections.abc import Callable, Set
from time import time
from typing import Literal

import pytest

_PHASES: tuple[Literal["setup", "call", "teardown"], ...] = ("setup", "call", "teardown")
_HOOKS = ("protocol", "makereport", *_PHASES)
_DECIDING_MARKS = ("skip", "skipif", "xfail")


def phases_are_watched(config: pytest.Config) -> bool:
    """Whether another plugin or a conftest.py takes part in running a test."""
    hooks = (getattr(config.hook, f"pytest_runtest_{name}") for name in _HOOKS)
    modules = (one.function.__module__ for hook in hooks for one in hook.get_hookimpls())
    return bool(config.getoption("setupshow", False)) or not all(
        module.startswith(("_pytest.", "pytest_memeval.")) for module in modules
    )


def needs_phases(item: pytest.Function, per_test: Set[str]) -> bool:
    """`per_test` names the fixtures that are set up anew for each test."""
    return not per_test.isdisjoint(item.fixturenames) or any(
        mark.name in _DECIDING_MARKS for mark in item.iter_markers()
    )


def report_at_once(item: pytest.Item, decide: Callable[[pytest.TestReport], None]) -> None:
    """Log what pytest would for a test that does nothing. `decide` gets the call's report."""
    hook, now = item.ihook, time()
    keywords: dict[str, Literal[1]] = dict.fromkeys(item.keywords, 1)
    hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for when in _PHASES:
        report = pytest.TestReport(
            item.nodeid,
            item.location,
            keywords,
            "passed",
            None,
            when,
            start=now,
            stop=now,
            user_properties=item.user_properties,
        )
        if when == "call":
            decide(report)
        hook.pytest_runtest_logreport(report=report)
    hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
