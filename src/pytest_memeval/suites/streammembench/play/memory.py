"""All that reaches the engine: the stream, the requests, and finished exchanges.

Nothing here is given an anchor, so no label can leak by this way.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from pytest_memeval.cases.case import Ask, Export, Ingest
from pytest_memeval.cases.recording import Reply
from pytest_memeval.contract import Event, Evidence, Query, Request, Role, Unsupported
from pytest_memeval.play.player import Player
from pytest_memeval.suites.streammembench.stream import SCOPE

_READ = "read"


class Memory:
    def __init__(self, player: Player, top_k: int, budget: int | None, *, exports: bool) -> None:
        self._player = player
        self._top_k = top_k
        self._budget = budget
        self._exports = exports

    def observe(self, step: Ingest) -> None:
        if step.events:
            self._player.play(step)

    def observe_and_inspect(self, step: Ingest, now: datetime) -> list[str] | None:
        """The records that `step` added, or None if the engine does not show its records."""
        before = self._export(now)
        self.observe(step)
        after = self._export(now)
        return None if before is None or after is None else _added(before, after)

    def ask(self, text: str, now: datetime) -> Reply:
        query = Query(text=text, scope=SCOPE, now=now, top_k=self._top_k, budget=self._budget)
        reply = self._read(Ask(_READ, query))
        if reason := reply.unsupported or reply.left_out.get("ingest"):
            raise Unsupported(reason)
        return reply

    def store(self, session: str, turns: Sequence[tuple[Role, str]], now: datetime) -> None:
        events = (
            Event(
                id=f"{session}-turn{place}",
                text=text,
                time=now,
                scope=SCOPE,
                session=session,
                role=role,
            )
            for place, (role, text) in enumerate(turns)
            if text
        )
        self._player.play(Ingest(tuple(events)))

    def _export(self, now: datetime) -> Sequence[Evidence] | None:
        if not self._exports:
            return None
        reply = self._read(Export(_READ, Request(scope=SCOPE, now=now)))
        return None if reply.unsupported else reply.evidence

    def _read(self, step: Ask | Export) -> Reply:
        self._player.play(step)
        # Thousands of replies, each of which may be the whole memory, are not worth keeping.
        return self._player.recording.replies.pop(_READ)


def _added(before: Sequence[Evidence], after: Sequence[Evidence]) -> list[str]:
    # Most engines only append. Then the old records, tens of thousands, need no counting.
    if after[: len(before)] == before:
        before, after = (), after[len(before) :]
    # A record that was rewritten, or that gained a source, counts as newly saved.
    known = Counter([(item.text, *sorted(item.source_ids)) for item in before])
    now = Counter([(item.text, *sorted(item.source_ids)) for item in after])
    return [record[0] for record, count in now.items() if count > known.get(record, 0)]
