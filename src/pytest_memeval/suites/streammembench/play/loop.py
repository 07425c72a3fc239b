"""The feedback loop: for each anchor a request, feedback, a revision, storing, and a follow-up."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from pytest_memeval.cases.case import Ingest, Step
from pytest_memeval.cases.recording import Reply
from pytest_memeval.cases.result import SHOWN_CHARACTERS, Retrieved
from pytest_memeval.contract import Role, Unsupported
from pytest_memeval.models.endpoint import ModelError
from pytest_memeval.models.replies import own_answer
from pytest_memeval.suites.streammembench.play.journal import Journal
from pytest_memeval.suites.streammembench.play.memory import Memory
from pytest_memeval.suites.streammembench.scoring.judges import Judge
from pytest_memeval.suites.streammembench.scoring.overlap import holds
from pytest_memeval.suites.streammembench.scoring.phrases import PHRASES
from pytest_memeval.suites.streammembench.scoring.progress import Exchange, Fidelity, Progress, Turn
from pytest_memeval.suites.streammembench.scoring.readers import ModelReader, QuotingReader, Reader
from pytest_memeval.suites.streammembench.stream import Anchor, Segment, StreamCase, Task
from pytest_memeval.text import count_tokens, shorten

_ITEMS_SHOWN = 5


class BrokenHistory(Exception):
    """An exchange could not be finished, so every later anchor would meet the wrong memory."""


@dataclass(kw_only=True)
class FeedbackLoop:
    case: StreamCase
    # The anchors to score. Others are played only as the history of these.
    wanted: Set[str]
    memory: Memory
    # None when the engine gives the answers.
    reader: Reader | None
    judge: Judge
    journal: Journal
    # By anchor. It starts as what the journal recalls.
    progress: dict[str, Progress]
    errors: dict[str, str] = field(default_factory=dict)

    def run(self, steps: Iterable[Step]) -> None:
        """Play from the start to the last wanted anchor that is not yet complete."""
        waiting = {name for name in self.wanted if not self.progress_of(name).complete}
        for step, segment in zip(steps if waiting else (), self.case.segments, strict=False):
            assert isinstance(step, Ingest)
            records = self._observe(step, segment, waiting)
            for anchor in segment.anchors:
                self._play(anchor, records, segment.end)
                waiting.discard(anchor.id)
                if not waiting:
                    return

    def progress_of(self, anchor: str) -> Progress:
        return self.progress.setdefault(anchor, Progress())

    def _observe(self, step: Ingest, segment: Segment, waiting: Set[str]) -> list[str] | None:
        # Before any of the segment's exchanges, whose feedback would pass for a saved fact.
        if any(a.id in waiting and not self.progress_of(a.id).fidelity for a in segment.anchors):
            return self.memory.observe_and_inspect(step, segment.end)
        self.memory.observe(step)
        return None

    def _play(self, anchor: Anchor, records: Sequence[str] | None, now: datetime) -> None:
        progress, wanted = self.progress_of(anchor.id), anchor.id in self.wanted
        replayed = progress.exchange is not None
        first = None if replayed else self.memory.ask(anchor.initial.request, now)
        if wanted and not progress.fidelity:
            with self._measuring(anchor):
                progress.fidelity = self._fidelity(anchor, records, first, now)
        if first:
            progress.exchange = self._exchange(anchor, first, now)
            self.journal.save(anchor.id, progress)
        assert progress.exchange
        self.memory.store(f"{anchor.id}-talk", _turns(anchor.initial, progress.exchange), now)
        if wanted and not progress.complete:
            with self._measuring(anchor):
                progress.followup = progress.followup or self._follow_up(anchor, now)
            self.journal.save(anchor.id, progress)
        elif not replayed:
            # Reads can change a memory, so the engine is asked what a whole run would ask it.
            self.memory.ask(anchor.followup.request, now)
        self.journal.advance(progress.exchange)

    @contextmanager
    def _measuring(self, anchor: Anchor) -> Iterator[None]:
        """For what is never stored in the memory: a model's failure costs this anchor alone."""
        try:
            yield
        except ModelError as error:
            self.errors[anchor.id] = str(error)

    def _fidelity(
        self, anchor: Anchor, records: Sequence[str] | None, first: Reply | None, now: datetime
    ) -> Fidelity:
        if records is not None:
            return Fidelity(mode="saved_records", preserved=self.judge.preserves(anchor, records))
        first = first or self.memory.ask(anchor.initial.request, now)
        texts = [item.text for item in first.evidence]
        return Fidelity(mode="by_query", preserved=self.judge.preserves(anchor, texts))

    def _exchange(self, anchor: Anchor, first: Reply, now: datetime) -> Exchange:
        task = anchor.initial
        try:
            initial = self._turn(anchor, task, task.request, first, now)
            revised = None if initial.verdict.affirmed else self._revise(anchor, initial, now)
        except ModelError as error:
            raise BrokenHistory(
                f"Stopped at {self.case.id}::{anchor.id}, on which later anchors depend. "
                f"--memeval-resume goes on from there; the suite's `leave_out` drops it. {error}"
            ) from None
        return Exchange(initial=initial, revised=revised)

    def _revise(self, anchor: Anchor, initial: Turn, now: datetime) -> Turn:
        request, feedback = anchor.initial.request, initial.verdict.feedback
        revision = PHRASES[self.case.language].revision.format(
            request=request, answer=initial.answer, feedback=feedback
        )
        # A search with the rejected answer in it would only find that answer's sources again.
        search = f"{request}\n{feedback}"
        reply = self.memory.ask(search if self.reader else revision, now)
        read = revision if isinstance(self.reader, ModelReader) else search
        return self._turn(anchor, anchor.initial, read, reply, now)

    def _follow_up(self, anchor: Anchor, now: datetime) -> Turn:
        task = anchor.followup
        return self._turn(anchor, task, task.request, self.memory.ask(task.request, now), now)

    def _turn(self, anchor: Anchor, task: Task, request: str, reply: Reply, now: datetime) -> Turn:
        if self.reader:
            answer = self.reader.answer(request, reply.evidence, now)
        elif reply.answered:
            answer = own_answer(reply.answer, request)
        else:
            raise Unsupported("answer() raised Unsupported")
        texts = [item.text for item in reply.evidence]
        evidence = "\n".join(texts)
        whole = isinstance(self.reader, QuotingReader) and self.reader.stands_for_all
        return Turn(
            answer=answer,
            verdict=self.judge.review(anchor, task, evidence if whole else answer),
            evidence=[Retrieved(text=shorten(t, SHOWN_CHARACTERS)) for t in texts[:_ITEMS_SHOWN]],
            context_tokens=sum(map(count_tokens, texts)),
            retrieved=holds(anchor.statement, evidence),
        )


def _turns(task: Task, exchange: Exchange) -> list[tuple[Role, str]]:
    return [
        ("user", task.request),
        ("assistant", exchange.initial.answer),
        ("user", exchange.initial.verdict.feedback),
        ("assistant", exchange.revised.answer if exchange.revised else ""),
    ]
