"""Finding a value in text: whole words, ignoring letter case, spacing and Unicode form."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

_LOOKALIKES = str.maketrans("\u2018\u2019\u02bc\u201c\u201d\u2010\u2011", "'''\"\"--")
# Thai, Lao, and the scripts of China, Japan and Korea set no space after a word.
_UNSPACED = (("\u0e00", "\u0eff"), ("\u2e80", "\ud7ff"), ("\U00020000", "\U0003ffff"))
_WORD = re.compile(r"[a-z0-9]+")
# Up to this many searches, reading through the texts is quicker than indexing them.
_MOST_SCANS = 100


@lru_cache(maxsize=1024)
def fold(text: str) -> str:
    """`text` in the form in which it is compared. Keeps line breaks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).casefold()
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return "\n".join(" ".join(line.split()) for line in text.lower().splitlines() if line.strip())


def flat(text: str) -> str:
    """`fold(text)` on one line."""
    # Most texts need no more than this, which takes a fifth of the time.
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.lower().strip()
    return fold(text).replace("\n", " ")


def places(text: str, value: str) -> Iterator[int]:
    """Where `value` starts in `fold(text)`."""
    text, value = flat(text), flat(value)
    start = text.find(value) if value else -1
    while start >= 0:
        end = start + len(value)
        if not _joined(text[start - 1 : start], value[0]) and not _joined(
            value[-1], text[end : end + 1]
        ):
            yield start
        start = text.find(value, start + 1)


def holds(text: str, value: str) -> bool:
    return next(places(text, value), None) is not None


def holds_any(text: str, values: Iterable[str]) -> bool:
    return any(holds(text, value) for value in values)


class Texts:
    """Many texts, in which many values are to be found."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        lines = list(map(flat, self._texts))
        self._all = "\n".join(lines)
        self._starts = list(accumulate([len(line) + 1 for line in lines], initial=0))
        self._searches = 0

    def holding(self, value: str) -> list[int]:
        """The places of the texts that hold `value`."""
        found, part = [], flat(value)
        self._searches += 1
        if self._searches > _MOST_SCANS and (words := _WORD.findall(part)):
            rarest = min((self._index.get(word, []) for word in words), key=len)
            return [place for place in rarest if holds(self._texts[place], value)]
        at = self._all.find(part) if part else -1
        while at >= 0:
            place = bisect_right(self._starts, at) - 1
            if holds(self._texts[place], value):
                found.append(place)
            at = self._all.find(part, self._starts[place + 1])
        return found

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for place, text in enumerate(self._texts):
            for word in set(_WORD.findall(flat(text))):
                index[word].append(place)
        return index


def _joined(left: str, right: str) -> bool:
    return _in_word(left) and _in_word(right)


def _in_word(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    return character.isalnum() and not any(low <= character <= high for low, high in _UNSPACED)
