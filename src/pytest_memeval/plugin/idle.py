"""A scenario file in a run with no engine: one skip that says why."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from pytest_memeval.plugin.options import NO_ENGINE


class IdleScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = _Unplayed.from_parent(self, name="scenarios")
        item.add_marker("memeval")
        item.add_marker(pytest.mark.skip(reason=NO_ENGINE))
        yield item


class _Unplayed(pytest.Item):
    def runtest(self) -> None:
        pytest.skip(NO_ENGINE)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
