"""Who may read whose memory, step by step."""

from collections import defaultdict
from collections.abc import Iterable

from pytest_memeval.cases.case import Revoke, Share, Step
from pytest_memeval.contract import Event, Fact, Grant, Scope


class Grants:
    """The grants of a case. Steps are numbered from 0."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._by_reader: dict[Scope, list[tuple[int, Share | Revoke]]] = defaultdict(list)
        for number, step in enumerate(steps):
            if isinstance(step, Share | Revoke):
                self._by_reader[step.grant.reader].append((number, step))

    def in_force(self, reader: Scope, before: int) -> list[Grant]:
        last = {step.grant.id: step for step in self._steps(reader, before)}
        return [step.grant for step in last.values() if isinstance(step, Share)]

    def ever_given(self, reader: Scope, before: int) -> list[Grant]:
        return [step.grant for step in self._steps(reader, before) if isinstance(step, Share)]

    def _steps(self, reader: Scope, before: int) -> list[Share | Revoke]:
        return [step for number, step in self._by_reader.get(reader, ()) if number < before]


def covers(grant: Grant, told: Event | Fact) -> bool:
    """A grant gives only what is its owner's, whatever ids it names."""
    return told.scope == grant.owner and (grant.source_ids is None or told.id in grant.source_ids)
