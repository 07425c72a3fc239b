"""Running one job: setting its stage, and handing that to its suite."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_memeval.adapters.controls import FullContext
from pytest_memeval.cases.case import Case
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import CaseResult
from pytest_memeval.models.gateway.gateway import replay_of
from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.play.player import Player, PlayOptions
from pytest_memeval.play.stage import Stage
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import uses_models
from pytest_memeval.suites.loading import definition_of
from pytest_memeval.suites.prompts import judge_prompts

if TYPE_CHECKING:
    from pytest_memeval.models.client import Models

ENGINES_WITH_MODELS = ("rag_raw", "rag_extracted")


def may_call_models(settings: Settings) -> bool:
    """Whether a run needs an estimate. Cheap, since every run asks."""
    engines = any(name in settings.engines for name in ENGINES_WITH_MODELS)
    return settings.replay != "only" and (engines or uses_models(settings.answer, settings.judge))


@dataclass(frozen=True, kw_only=True)
class Runner:
    """One per process."""

    settings: Settings
    # This run's own folder. Workers on one machine see the same one, and so does a resumed run.
    folder: Path
    # Wraps a case so that its progress can be shown while it plays.
    watch: Callable[[Job, Case], Case] = lambda job, case: case
    # From 1 for the plays of --memeval-confirm.
    take: int = 0
    # The engines that say in `usage()` what they spend.
    _spending: set[str] = field(default_factory=set)

    @cached_property
    def models(self) -> Models:
        from pytest_memeval.models.client import Models

        return Models.for_run(self.settings, self.folder, self.take)

    @cached_property
    def judge_prompts(self) -> dict[str, Prompt]:
        return judge_prompts(self.settings.judge)

    def stage(self, job: Job, adapter: object) -> Stage:
        options = PlayOptions(
            engine=job.engine,
            time_limit=self.settings.timeout or None,
            own_answers=self.settings.answer.mode == "sut",
            uncut=type(adapter) is FullContext,
            writes_padding=self.settings.padding == "facts",
            tab=partial(
                Tab,
                run=job.run,
                take=self.take,
                models=lambda: self.models,
                replay=replay_of(self.settings),
            ),
        )
        return Stage(
            job=job,
            player=Player(adapter, job.case.id, options),
            settings=self.settings,
            # A suite would go on from what an earlier play has left there.
            folder=self.folder / "confirming" / os.urandom(4).hex() if self.take else self.folder,
            watch=partial(self.watch, job),
            models=lambda: self.models,
            judge_prompts=lambda: self.judge_prompts,
        )

    def run(self, job: Job, adapter: object) -> CaseResult:
        """Raises InputError for bad data and StopRun at a limit. All else is in the result."""
        if job.engine in self._spending:
            self.models.bill.check(0, self.settings.max_cost)
        played = definition_of(job.suite.name).playing.play(self.stage(job, adapter))
        if played.bill and played.bill.lines:
            # The gateway knows better than the engine which of its calls were paid for.
            self.models.bill.add_reported(sum(line.spent or 0 for line in played.bill.lines))
        elif (cost := played.usage.get("cost", 0)) > 0:
            self.models.bill.add_reported(cost)
            self._spending.add(job.engine)
        return played
