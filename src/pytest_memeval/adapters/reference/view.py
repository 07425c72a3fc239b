"""What still holds, at one time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from pytest_memeval.adapters.reference.memory import Memory, claim_of, disagree, replaced_by
from pytest_memeval.contract import Evidence, Fact


class View:
    """A scope's memories at one time."""

    def __init__(self, memories: Sequence[Memory], time: datetime) -> None:
        self.memories = memories
        self.time = time
        # Of two statements at one time, the one that arrived later is the later.
        self._order = {memory: (memory.time, place) for place, memory in enumerate(memories)}
        self._replaced: dict[Memory, set[Memory]] = {}
        self._changes = [
            m
            for m in memories
            if (m.origin.supersedes if isinstance(m.origin, Fact) else m.sense.announces_change)
        ]

    def holds(self, memory: Memory) -> bool:
        if memory.expires and memory.expires <= self.time:
            return False
        return not any(self.replaces(change, memory) for change in self._changes)

    def evidence(self, memories: Sequence[Memory]) -> list[Evidence]:
        """Statements that say the same become one item."""
        groups: dict[object, list[Memory]] = defaultdict(list)
        rivals: dict[object, list[Memory]] = defaultdict(list)
        for memory in memories:
            current = self.holds(memory)
            groups[memory.sense.terms or memory.text, memory.sense.negated, current].append(memory)
            if current and (subject := claim_of(memory)):
                rivals[subject].append(memory)
        return [
            self._item(group, rank, rivals.get(claim_of(group[0]), ()))
            for rank, group in enumerate(groups.values(), 1)
        ]

    def _item(self, group: Sequence[Memory], rank: int, rivals: Sequence[Memory]) -> Evidence:
        memory = group[0]
        current = self.holds(memory)
        older = self.memories if memory in self._changes else ()
        return Evidence(
            memory.text,
            source_ids=_ids(group),
            score=1 / rank,
            time=memory.time,
            current=current,
            supersedes=_ids([old for old in older if self.replaces(memory, old)]),
            conflicts_with=_ids([rival for rival in rivals if current and disagree(memory, rival)]),
        )

    def replaces(self, new: Memory, old: Memory) -> bool:
        later = isinstance(new.origin, Fact) or self._order[new] > self._order[old]
        if later and new not in self._replaced:
            self._replaced[new] = replaced_by(new, self.memories)
        return later and old in self._replaced[new]


def _ids(memories: Sequence[Memory]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(memory.origin.id for memory in memories))
