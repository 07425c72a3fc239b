"""Tracing evidence that has no source ids back to the events whose words it repeats."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from pytest_memeval.contract import Event, Evidence

# Fewer words than this could be anybody's, unless they are all that the item says.
_SHORTEST_TURN = 4
# A part of an event is known by runs of this many words.
_RUN = 8
_MOST_RUNS = 16
# Room for a date and a name around a short turn.
_HEADER_WORDS = 12
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")

# For each passage of an item, in order, the events that it may have come from.
Passages = tuple[tuple[Event, ...], ...]


class TextTracer:
    """Knows the events of one scope. Case, punctuation and white space do not matter."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events
        self._texts = [" ".join(_words(event.text)) for event in events]
        self._whole: dict[str, list[Event]] = defaultdict(list)
        self._labelled: dict[str, list[Event]] = defaultdict(list)
        # An event's first words -> the lengths, in words, of the events that start so.
        self._lengths: dict[tuple[str, ...], set[int]] = defaultdict(set)
        self._traced: dict[str, Passages] = {}
        for event, text in zip(events, self._texts, strict=True):
            self._whole[text].append(event)
            label = _words(event.speaker or event.role)
            self._labelled[" ".join([*label, text]).strip()].append(event)
            start = tuple(text.split(" ", _SHORTEST_TURN)[:_SHORTEST_TURN])
            if len(start) == _SHORTEST_TURN:
                self._lengths[start].add(text.count(" ") + 1)

    def trace(self, item: Evidence) -> tuple[str, ...] | None:
        """The ids that `item` repeats, or None if it is not a copy.

        A passage that several events share earns no id, unless the item's time decides.
        """
        if item.text not in self._traced:
            self._traced[item.text] = self._passages(_words(item.text))
        if not (passages := self._traced[item.text]):
            return None
        sure = (
            events if len(events) == 1 else [e for e in events if e.time == item.time]
            for events in passages
        )
        return tuple(dict.fromkeys(events[0].id for events in sure if len(events) == 1))

    def _passages(self, words: list[str]) -> Passages:
        if not words:
            return ()
        text = " ".join(words)
        if same := self._labelled.get(text) or self._whole.get(text):
            return (tuple(same),)
        return self._whole_events(words) or self._parts_of_events(words)

    def _whole_events(self, words: list[str]) -> Passages:
        passages, covered, place = [], 0, 0
        while place < len(words):
            step = 1
            start = tuple(words[place : place + _SHORTEST_TURN])
            for length in sorted(self._lengths.get(start, ()), reverse=True):
                if events := self._whole.get(" ".join(words[place : place + length])):
                    passages.append(tuple(events))
                    step = min(length, len(words) - place)
                    covered += step
                    break
            place += step
        # Beyond a header and a name for each turn, the rest may be part of another event.
        rest = len(words) - covered
        return tuple(passages) if rest <= _HEADER_WORDS * len(passages) else ()

    def _parts_of_events(self, words: list[str]) -> Passages:
        # A chunk's first and last word may be cut in half.
        starts = range(1, len(words) - _RUN, _RUN // 2)
        starts = starts[:: -(-len(starts) // _MOST_RUNS) or 1]
        found = [self._holders(" ".join(words[start : start + _RUN])) for start in starts]
        passages = [events for events in found if events]
        return tuple(passages) if 2 * len(passages) > len(found) else ()

    def _holders(self, run: str) -> tuple[Event, ...]:
        corpus, starts = self._corpus
        holders = []
        position = corpus.find(f" {run} ")
        while position >= 0:
            place = bisect_right(starts, position) - 1
            holders.append(self._events[place])
            position = corpus.find(f" {run} ", starts[place + 1])
        return tuple(holders)

    @cached_property
    def _corpus(self) -> tuple[str, list[int]]:
        """All texts as one, and where each starts."""
        lines = [f" {text} \n" for text in self._texts]
        return "".join(lines), list(accumulate(map(len, lines), initial=0))


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
