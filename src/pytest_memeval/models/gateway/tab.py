"""What an engine asks of its models during one play of a case. Every run imports this."""

from __future__ import annotations

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from itertools import count
from typing import TYPE_CHECKING

from pytest_memeval.cases.bill import BillLine, CaseBill
from pytest_memeval.contract import Event, Fact, Query
from pytest_memeval.errors import EngineError

if TYPE_CHECKING:
    from pytest_memeval.models.client import Models
    from pytest_memeval.settings.gateway import Replay

_MOST_UNREAD = 2000


class Tab:
    """The player tells it of each call to the engine, and the gateway of each call to a model."""

    def __init__(
        self,
        case: str = "",
        run: int = 1,
        take: int = 0,
        models: Callable[[], Models] | None = None,
        replay: Replay = "auto",
        *,
        is_case: bool = True,
    ) -> None:
        self.case = case
        self.run = run
        # 0 for the play that is published, and from 1 for those that confirm it.
        self.take = take
        # Those of the run that is playing.
        self.models = models
        self.replay = replay
        self.is_case = is_case
        self._lock = threading.Lock()
        self._operation = ""
        self._events = self._facts = self._queries = 0
        # Read only when a prompt has a date or an id, which in most runs is never.
        self._unread: deque[Event | Fact | Query] = deque(maxlen=_MOST_UNREAD)
        self._told: set[object] = set()
        self._turns: dict[str, set[int]] = defaultdict(set)
        self._lines: dict[tuple[str, str], BillLine] = {}
        self._problem: Exception | None = None
        self._unanswered: dict[str, str] = {}

    def calling(self, method: str, argument: object = None) -> None:
        """The adapter's `method` is about to be called."""
        self._operation = method
        if isinstance(argument, Query):
            self._queries += method == "query"
            self._unread.append(argument)
        elif isinstance(argument, Fact):
            self._facts += 1
            self._unread.append(argument)
        elif isinstance(argument, list):
            self._events += len(argument)
            self._unread += argument

    def was_told(self, meanings: Iterable[object]) -> bool:
        """Whether the case has spoken of this day, time or id."""
        from pytest_memeval.models.gateway import volatile

        with self._lock:
            while self._unread:
                told = self._unread.pop()
                if not isinstance(told, Query):
                    self._told.add(told.time.date())
                for value in volatile.masked(told.text)[1]:
                    self._told.update(volatile.meanings(value))
            return not self._told.isdisjoint(meanings)

    def take_turn(self, request: str) -> int:
        """How often this request was answered before. An engine that asks again wants news."""
        with self._lock:
            taken = self._turns[request] if self.is_case else set()
            taken.add(turn := next(number for number in count() if number not in taken))
            return turn

    def give_back(self, request: str, turn: int) -> None:
        with self._lock:
            self._turns[request].discard(turn)

    def add(self, line: BillLine) -> None:
        key = self._operation, line.model
        line.operation = self._operation
        with self._lock:
            self._lines[key] = self._lines[key].plus(line) if key in self._lines else line

    def bill(self) -> CaseBill:
        with self._lock:
            lines = [line for _, line in sorted(self._lines.items())]
        return CaseBill(events=self._events, facts=self._facts, queries=self._queries, lines=lines)

    @property
    def problem(self) -> Exception | None:
        return self._problem

    def stop(self, problem: Exception) -> None:
        """The case cannot be scored, whatever the engine does next."""
        # Between cases, as behind `memeval serve`, an earlier problem may long be over.
        self._problem = (self.is_case and self._problem) or problem

    def failed(self, conversation: str, why: str) -> None:
        """The case cannot be scored unless the engine tries this again, and is answered."""
        self._unanswered[conversation] = why

    def answered(self, conversation: str) -> None:
        self._unanswered.pop(conversation, None)

    def take_problem(self) -> Exception | None:
        problem, self._problem = self._problem, None
        return problem

    def check(self, *, finished: bool = False) -> None:
        """Raise what an engine may have swallowed, which would be scored as a poor memory."""
        if problem := self.take_problem():
            raise problem from None
        if finished and (why := next(iter(self._unanswered.copy().values()), None)):
            raise EngineError(f"A model call failed, and the engine went on without it: {why}")
