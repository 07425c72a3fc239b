"""Labelling whole logs: what it will cost, the calls, and what is kept."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pytest_memeval.construct.candidates import Candidate, Labeller, proposing
from pytest_memeval.construct.checks import repeats
from pytest_memeval.construct.later import MOST_LATER, Later
from pytest_memeval.construct.prompts import MOST_ANCHORS, PROMPTS, REVIEW, TASKS
from pytest_memeval.construct.segments import listing, sampled, segments_of
from pytest_memeval.models.calls import Load
from pytest_memeval.models.client import Meter, Models
from pytest_memeval.run.estimate import Row
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.suites.shared.labelled import Anchor, Labelled, Log, Segment
from pytest_memeval.text import count_tokens
from pytest_memeval.version import __version__

# What a model writes for one anchor: its proposal, its tasks and its review.
_PROPOSAL_TOKENS, _TASKS_TOKENS, _REVIEW_TOKENS = 80, 110, 60
# A cited turn and its neighbours.
_CITED_TURNS = 3


class Labelling:
    """`sample` is the most segments of each log to label. The others stay in, without anchors."""

    def __init__(
        self, logs: Sequence[Log], model: ModelSettings, reviewer: ModelSettings, sample: int | None
    ) -> None:
        self._model, self._reviewer = model, reviewer
        self._logs = [Labelled(log=log, segments=segments_of(log)) for log in logs]
        self._chosen = [
            (number, segment)
            for number, one in enumerate(self._logs)
            for segment in sampled(one.segments, sample)
        ]
        self.meter = Meter()
        self.segments = sum(len(one.segments) for one in self._logs)
        self.chosen = len(self._chosen)
        # For each log, in its order.
        self.candidates: list[list[Candidate]] = []

    def estimate(self) -> list[Row]:
        """If every segment gives its most anchors, and all pass the checks."""
        writing, reviewing = Load(), Load()
        tasks, review = count_tokens(TASKS.template), count_tokens(REVIEW.template)
        for _, segment in self._chosen:
            writing.add(
                Load(1, count_tokens(proposing(segment)), _PROPOSAL_TOKENS * MOST_ANCHORS), 1
            )
            writing.add(Load(1, tasks + _PROPOSAL_TOKENS, _TASKS_TOKENS), MOST_ANCHORS)
            turn = count_tokens(listing(segment.turns)) / len(segment.turns)
            read = review + turn * (_CITED_TURNS + MOST_LATER) + _PROPOSAL_TOKENS + _TASKS_TOKENS
            reviewing.add(Load(1, read, _REVIEW_TOKENS), MOST_ANCHORS)
        return [
            Row("log", "labeller", self._model, writing),
            Row("log", "reviewer", self._reviewer, reviewing),
        ]

    def run(self, models: Models, done: Callable[[], object]) -> None:
        """`done` is called after each segment. Raises ModelError, and StopRun at the cost limit."""
        labeller = Labeller(
            model=models.open(self._model, role="labeller", meter=self.meter),
            reviewer=models.open(self._reviewer, role="reviewer", meter=self.meter),
        )
        laters = [Later(one.segments) for one in self._logs]

        def label(chosen: tuple[int, Segment]) -> tuple[tuple[int, str], list[Candidate]]:
            number, segment = chosen
            found = labeller.candidates(segment, laters[number])
            done()
            return (number, segment.id), found

        found = dict(models.map(label, self._chosen))
        self.candidates = [
            [one for segment in log.segments for one in found.get((number, segment.id), ())]
            for number, log in enumerate(self._logs)
        ]
        for candidates in self.candidates:
            repeated = dict(repeats([one.anchor for one in candidates if one.anchor]))
            for one in candidates:
                if one.id in repeated:
                    one.anchor, one.dropped = None, repeated[one.id]

    def labelled(self) -> Iterator[Labelled]:
        """The logs in which an anchor was kept."""
        for log, candidates in zip(self._logs, self.candidates, strict=True):
            kept: dict[str, list[Anchor]] = {}
            for one in candidates:
                if one.anchor:
                    kept.setdefault(one.segment.id, []).append(one.anchor)
            if kept:
                segments = [replace(one, anchors=kept.get(one.id, ())) for one in log.segments]
                yield replace(log, segments=segments)

    def labels(self) -> dict[str, Any]:
        """What the output says of itself."""
        return {
            "kind": "model-labelled",
            "model": self._model.model,
            "reviewer": self._reviewer.model,
            "tool": f"pytest-memeval {__version__}",
            "prompts": {name: one.identity()["sha256"][:12] for name, one in PROMPTS.items()},
        }

    def trace(self) -> Iterator[dict[str, Any]]:
        for labelled, candidates in zip(self._logs, self.candidates, strict=True):
            for one in candidates:
                yield {
                    "version": 1,
                    "log": labelled.log.name,
                    "id": one.id,
                    "kept": one.anchor is not None,
                    "reason": one.dropped and one.dropped.reason,
                    "detail": one.dropped and str(one.dropped),
                    **one.written,
                    "segment": [turn.id for turn in one.segment.turns],
                }
