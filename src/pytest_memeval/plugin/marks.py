"""Registering our marks, so that they pass --strict-markers."""

import pytest

from pytest_memeval.cases.axes import AXES, TRACKS
from pytest_memeval.cases.own import OWN_SCENARIOS
from pytest_memeval.suites.catalog import BUILTIN_SUITES


def register_marks(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "memeval: a probe of a memory engine")
    for suite in (*BUILTIN_SUITES, OWN_SCENARIOS):
        register_suite_mark(config, suite)
    for kind, meanings in (("track", TRACKS), ("axis", AXES)):
        for name, meaning in meanings.items():
            config.addinivalue_line("markers", f"{name}: memeval {kind}; {meaning}")


def register_suite_mark(config: pytest.Config, suite: str) -> None:
    config.addinivalue_line("markers", f"{suite}: memeval suite")
