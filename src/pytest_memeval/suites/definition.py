"""All that the core asks of a suite. Each suite's package gives one, as `SUITE`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pytest_memeval.cases.result import Result
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.scoring.answers.wanted import GoldAnswer
from pytest_memeval.settings.models import AnswerSettings
from pytest_memeval.suites.playing import Playing
from pytest_memeval.suites.shared.labelled import Layout
from pytest_memeval.suites.shared.sources import DataSet


@dataclass(frozen=True, kw_only=True)
class Definition:
    # Its cases bring their own scorer, and the suite its metrics and caveats.
    load: Callable[[SuiteRequest], Suite]
    playing: Playing = field(default_factory=Playing)
    # Whether --memeval-data can be meant for it.
    takes_data: bool = True
    # The tiers that need no download.
    bundled_tiers: Sequence[str] = ("smoke",)
    # What `memeval fetch` can get, by name.
    data_sets: Mapping[str, DataSet] = field(default_factory=dict)
    # Name -> template. [judge.prompts] can replace each.
    judge_prompts: Mapping[str, str] = field(default_factory=dict)
    # How our reader differs from the benchmark's own, besides its prompt. None if it has none.
    reader_departures: Callable[[AnswerSettings], Sequence[str]] | None = None
    # A reference answer as this benchmark's gold, for `memeval calibrate`.
    example: Callable[[str], GoldAnswer] | None = None
    # An answered question as the benchmark's own judge takes it, for `memeval export`.
    hypothesis: Callable[[Result], Mapping[str, object]] | None = None
    # How `memeval construct` writes a labelled log as this suite's data.
    layout: Layout | None = None

    def answering_departures(self, answer: AnswerSettings) -> tuple[str, ...]:
        if self.reader_departures is None or answer.mode == "none":
            return ()
        if answer.mode == "sut":
            return ("The engine gave its own answers, in place of the benchmark's reader.",)
        prompt = () if answer.prompt else ("The reader's prompt is ours.",)
        return (*prompt, *self.reader_departures(answer))
