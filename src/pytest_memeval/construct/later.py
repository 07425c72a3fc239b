"""Finding the later turns that could have changed a fact."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from math import log

from pytest_memeval.construct.segments import is_told, shown
from pytest_memeval.construct.terms import terms
from pytest_memeval.suites.shared.history import Message
from pytest_memeval.suites.shared.labelled import Segment

MOST_LATER = 3
# A word in more turns than this tells nothing, and would make the search quadratic.
_COMMON = 500


class Later:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self._turns = [turn for segment in segments for turn in segment.turns]
        self._places = {turn.id: place for place, turn in enumerate(self._turns)}
        self._holding: dict[str, list[int]] = defaultdict(list)
        for place, turn in enumerate(self._turns):
            for term in terms(shown(turn)) if is_told(turn) else ():
                self._holding[term].append(place)

    def about(self, text: str, after: Message) -> list[Message]:
        """Those that share its rarest words, in time order."""
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(terms(text) - terms(after.speaker or "")):
            if len(places := self._holding.get(term, [])) <= _COMMON:
                for place in places[bisect_right(places, self._places[after.id]) :]:
                    scores[place] += log(1 + _COMMON / len(places))
        best = nlargest(MOST_LATER, scores, key=lambda place: (scores[place], place))
        return [self._turns[place] for place in sorted(best)]
