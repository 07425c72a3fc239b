"""Playing the explorer's cases. A failure is shrunk at once, since that is how it gets its name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from pytest_memeval.cases.findings import cause_of
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import LEAK_RATE, LEAKS, CaseResult, Finding, Score
from pytest_memeval.clock import ticks
from pytest_memeval.models.calls import Load
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.play.stage import Stage
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.explore.exploring import Explored, explore
from pytest_memeval.suites.explore.generator import Recipe
from pytest_memeval.suites.explore.story import CAUSES
from pytest_memeval.suites.playing import Playing


@dataclass(frozen=True)
class Search:
    """What a case's one probe expects: no finding in its timelines."""

    recipe: Recipe
    # With this, it goes on to the next timelines until the time is up.
    seconds: float = 0


class Exploring(Playing):
    why_not_rescored = "which replays each failure to name it"

    def play(self, stage: Stage) -> CaseResult:
        job = stage.job
        search = job.case.load().probes[0].expect
        assert isinstance(search, Search)
        explored, timelines = _searched(stage, search)
        stage.player.recording.error = explored.error
        score = _score(explored)
        has_leak = any(cause_of(name) in LEAKS for name in explored.findings)
        if has_leak or (explored.is_guarded and score.outcome != "unsupported"):
            score.scores[LEAK_RATE] = float(has_leak)
        if search.seconds:
            score.candidates = {"timeline": timelines}
        return stage.case_result([job.result(probe, score) for probe in job.probes])

    def expected_loads(
        self, job: Job, settings: Settings, prompts: Mapping[str, Prompt], *, controls: bool
    ) -> Iterator[tuple[str, str, Load]]:
        """It needs no reader and no judge."""
        return iter(())


def _searched(stage: Stage, search: Search) -> tuple[Explored, int]:
    end, found = ticks() + search.seconds, dict[str, Finding]()
    for more in count():
        explored = explore(stage, replace(search.recipe, number=search.recipe.number + more))
        found = explored.findings | found
        if explored.error or explored.unsupported or ticks() >= end:
            break
    return replace(explored, findings=found), more + 1


def _score(explored: Explored) -> Score:
    findings = sorted(
        explored.findings.values(), key=lambda one: (CAUSES.index(cause_of(one.name)), one.name)
    )
    if explored.error:
        return Score(outcome="errored", reason=explored.error.partition("\n")[0])
    if findings:
        return findings[0].as_score().model_copy(update={"findings": tuple(findings)})
    return Score(
        outcome="unsupported" if explored.unsupported else "passed", reason=explored.unsupported
    )
