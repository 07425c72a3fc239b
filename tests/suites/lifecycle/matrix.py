"""Many engines on the same cases, at a fraction of the cost of playing and scoring each.

A fault changes the replies in few cases. So the calls that the player makes for a case are noted
once, and made straight on each engine. Only replies not seen before are played and scored.
"""

from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from unittest.mock import patch

from pytest_memeval import Refused, Unsupported
from pytest_memeval.adapters.reference import engine as reference
from pytest_memeval.adapters.reference import english
from pytest_memeval.cases.case import Together
from pytest_memeval.contract import OPTIONAL_METHODS, REQUIRED_METHODS
from pytest_memeval.play.capabilities import capabilities_of
from pytest_memeval.play.player import PlayOptions, play
from tests.suites.lifecycle.support import run

_REPLIES = {"query": [], "export": [], "metadata": {}, "usage": {}}
_memories_of = lru_cache(maxsize=50_000)(reference.memories_of)
_READING = {
    (reference, "memories_of"): lambda told: list(_memories_of(told)),
    (english, "is_worth_keeping"): cache(english.is_worth_keeping),
    (english, "asks_to_forget"): cache(english.asks_to_forget),
}


class Matrix:
    """For engines that are sync, and whose replies in a case depend on that case alone."""

    def __init__(self, cases):
        self.cases = list(cases)
        self._calls, self._seen = {}, {}

    def outcomes(self, engine, only=lambda case: True):
        """What `run` gives for the cases that `only` takes."""
        able = capabilities_of(engine)
        with reading_once():
            chosen = ((n, case) for n, case in enumerate(self.cases) if only(case))
            return [one for n, case in chosen for one in self._judge(engine, case, (n, able))]

    def _judge(self, engine, case, key):
        if key not in self._calls:
            self._calls[key], self._seen[key] = _calls_for(case, key[1]), []
        if self._calls[key] is None:
            return run(engine, [case])
        replies = [_reply(engine, *call) for call in self._calls[key]]
        for earlier, outcomes in self._seen[key]:
            if replies == earlier:
                return outcomes
        outcomes = run(engine, [case])
        self._seen[key].append((replies, outcomes))
        return outcomes


@contextmanager
def reading_once():
    """`reference` spends most of its time on reading the same messages again."""
    with ExitStack() as stack:
        for (module, name), cached in _READING.items():
            stack.enter_context(patch.object(module, name, cached))
        yield


def _calls_for(case, capabilities):
    """None if calls overlap, which only the player can do."""
    if any(isinstance(step, Together) for step in case.steps):
        return None
    calls = []

    def noting(name):
        return lambda _, *arguments: calls.append((name, arguments)) or _REPLIES.get(name)

    names = [*REQUIRED_METHODS, *capabilities.intersection(OPTIONAL_METHODS)]
    members = {name: noting(name) for name in names} | {"features": capabilities - set(names)}
    assert play(case, type("Noting", (), members)(), PlayOptions()).error is None
    return calls


def _reply(engine, method, arguments):
    try:
        # An engine may change the list of events that it is given.
        reply = getattr(engine, method)(*([list(*arguments)] if method == "ingest" else arguments))
    except (Refused, Unsupported) as declined:
        return repr(declined)
    return list(reply) if method in ("query", "export") else None
