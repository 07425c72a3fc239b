"""Probes that skip pytest's phases look the same, and skip them only where nothing could tell."""

import re

import pytest

from pytest_memeval.plugin import playing
from tests.plugin.repo import OTHER_PLUGINS

RUN = ["memeval", "--memeval-sut=bm25", "--memeval-suite=locomo:smoke", "--memeval-top-k=1"]
# Each of these takes part in running a test.
ALONE = [*OTHER_PLUGINS, *(f"-pno:{name}" for name in ("timeout", "rerunfailures", "pytest_cov"))]
ALONE += ["-pno:hypothesispytest"]


@pytest.fixture
def shortened(monkeypatch):
    seen, report_at_once = [], playing.report_at_once
    monkeypatch.setattr(
        playing, "report_at_once", lambda item, how: seen.append(item) or report_at_once(item, how)
    )
    return seen


def test_the_terminal_and_junit_say_the_same(pytester, shortened):
    def shown():
        result = pytester.runpytest_inprocess(*ALONE, *RUN, "-v", "--junitxml=out.xml")
        xml = re.sub(r' time(stamp)?="[^"]*"', "", (pytester.path / "out.xml").read_text())
        return result.parseoutcomes(), [line for line in result.outlines if "::q0" in line], xml

    quick, count = shown(), len(shortened)
    assert count > 0
    assert quick[0].keys() >= {"passed", "xfailed"}
    pytester.makeconftest("def pytest_runtest_setup(item): pass")
    assert shown() == quick
    assert len(shortened) == count


@pytest.mark.parametrize(
    "conftest",
    [
        "@pytest.fixture(autouse=True)\ndef each(): pass",
        "def pytest_collection_modifyitems(items): [i.add_marker('xfail') for i in items]",
    ],
    ids=["fixture", "mark"],
)
def test_a_fixture_or_a_mark_gets_every_phase(pytester, shortened, conftest):
    pytester.makeconftest(f"import pytest\n{conftest}")
    assert pytester.runpytest_inprocess(*ALONE, *RUN).ret == 0
    assert shortened == []
