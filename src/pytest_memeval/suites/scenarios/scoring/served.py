"""A reply as statements, cut to top-k and to the budget as a list of the same hits would be."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import inf

from pytest_memeval.contract import Evidence
from pytest_memeval.scoring.reading.spellings import Mentions, mentions, spans_of
from pytest_memeval.scoring.reading.statements import Statement, Told, statements_in
from pytest_memeval.text import count_tokens, cut_to_tokens

# Characters of a statement's headings and fields that cost no budget, as layout does not.
_FREE_CONTEXT = 400


@lru_cache(maxsize=64)
def _names_any(frame: str, values: frozenset[str]) -> bool:
    """An engine puts the same frame around every reply."""
    return any(mentions(frame, value) for value in values)


class Served:
    """A statement's place in `statements` is its rank, from 0."""

    def __init__(
        self,
        items: Sequence[Evidence],
        told: Told,
        values: frozenset[str],
        *,
        top_k: int | None = None,
        budget: int | None = None,
    ) -> None:
        self.statements: list[Statement] = []
        # The item that each came in, whose time, sources and marks it has.
        self.items: list[Evidence] = []
        passages: list[tuple[int, int]] = []
        for number, item in enumerate(items):
            for one in statements_in(item.text, told):
                if not one.is_frame or _names_any(one.context, values):
                    self.statements.append(one)
                    self.items.append(item)
                    passages.append((number, one.passage))
        self._given = items
        # Only the first `ranked` can meet a "must appear".
        self.ranked = min(len(passages), top_k or len(passages))
        # Where the engine set its hits apart, the agent sees every sentence of the first k. So
        # all those answer for a "must not".
        hits = list(dict.fromkeys(passages))
        self.exposed = self.ranked
        if len(passages) > self.ranked and len(hits) > 1:
            last = hits[: self.ranked][-1]
            self.exposed = sum(one <= last for one in passages)
        self.whole, self._start = self._fitting(budget)

    def holding(self, value: str) -> list[int]:
        """The places of all statements that name `value`."""
        return self._mentions.holding(value)

    def states(self, place: int, value: str) -> bool:
        """Whether `value` is in that statement's own text, and not only in a heading or field."""
        return mentions(self.statements[place].text, value)

    def start_of(self, place: int, value: str) -> float:
        spans = spans_of(self.statements[place].context, value)
        return spans[0][0] if spans else inf

    def fits(self, place: int, value: str) -> bool:
        """Whether the budget leaves `value` in that statement."""
        return place < self.whole or (place == self.whole and mentions(self._start, value))

    def gives_away(self, value: str) -> bool:
        """Whether `value` stands anywhere at all: past a cut, or in what is no statement."""
        return bool(self.holding(value) or (self._raw and self._raw.holding(value)))

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(one.context for one in self.statements)

    @cached_property
    def _raw(self) -> Mentions | None:
        whole = {id(one.context) for one in self.statements}
        rest = [item.text for item in self._given if id(item.text) not in whole]
        return Mentions(rest) if rest else None

    def _fitting(self, budget: int | None) -> tuple[int, str]:
        """How many fit whole, and what fits of the next."""
        if budget is None:
            return self.exposed, ""
        for place, one in enumerate(self.statements[: self.exposed]):
            text = one.context if len(one.context) > len(one.text) + _FREE_CONTEXT else one.text
            if count_tokens(text) > budget:
                return place, cut_to_tokens(text, budget)
            budget -= count_tokens(text)
        return self.exposed, ""
