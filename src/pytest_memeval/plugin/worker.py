"""What an xdist worker is told, and what it tells back. It needs no disk in common."""

from pathlib import Path
from typing import Any

import pytest

from pytest_memeval.cases.result import CaseResult
from pytest_memeval.plugin.state import RunState
from pytest_memeval.run.ledger import key_of

KEY = "memeval"


def briefing(state: RunState) -> dict[str, Any]:
    return {
        "folder": state.folder.relative_to(state.plan.root).as_posix(),
        "baselines": state.excuses.to_json(),
        "resumed": [case.model_dump_json() for case in state.resumed.values()],
    }


class Worker:
    def __init__(self, state: RunState) -> None:
        self._state = state

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        told = session.config.workerinput[KEY]  # type: ignore[attr-defined]
        self._state.folder = self._state.plan.root / Path(told["folder"])
        self._state.folder.mkdir(parents=True, exist_ok=True)
        self._state.excuses.load_json(told["baselines"])
        cases = map(CaseResult.model_validate_json, told.pop("resumed"))
        self._state.resumed = {key_of(case): case for case in cases}

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        output = {"usage_error": self._state.usage_error, "stopped": self._state.stopped}
        session.config.workeroutput[KEY] = output  # type: ignore[attr-defined]
