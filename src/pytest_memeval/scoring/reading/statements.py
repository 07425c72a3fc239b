"""Cutting a text into statements, so that its layout changes no verdict."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_memeval.scoring.reading.layouts import passages_of
from pytest_memeval.scoring.reading.passages import Passage, Sentence, is_boilerplate, is_qualifier

_END = re.compile(
    r"""(?<![.!?…])[.!?…]+["'”’)\]*_~]*[;,]?\s+(?:[|•·]\s+)?|[。！？]+\s*|;\s+|\s[|•]\s|[(\[]|[)\]]"
    r"|~~"""
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:dr|mr|mrs|ms|prof|st|mt|vs|approx|ca|e\.g|i\.e|prev|incl|jan|feb|mar|apr|jun|jul|aug"
    r"|sept?|oct|nov|dec|[ap]\.m)|(?-i:(?<![\w'’.-])[A-Z]))\.\s+\Z|\b(?:no|nr|ref)\.\s+\Z",
    re.I,
)
_ASIDE = re.compile(r"\([^()]*\)\.?(?=\s|\Z)|(?:\[[^\[\]]*\]\s*)+\.?\Z")
_NUMBER = re.compile(r"\A(?:\(?\d{1,2}[.)]|[-*•])(?:\s+|\Z)")
_KEY = re.compile(r"([\w ]{1,30})[:=]")
# One line that no rule below would cut or drop.
_PLAIN = re.compile(r"[^\W\d_][^\n\r.!?;|•<{\[…。！？]*[.!?。]")
_SIGN = re.compile(r"[^\W_]{4,}|[\u2e80-\ud7ff]")
_REWORDED = frozenset(["user", "thei", "they", "them", "have", "your", "mine"])
_SIGN_WORDS = 3
# Characters of a told text's signs that may be left out between two sentences, such as a heading.
_MOST_GAP = 30
_MOST_ASIDE = 200


@dataclass(slots=True)
class Statement:
    """One thing that a reply says. It takes one rank."""

    text: str
    # All in which a value may stand: also its headings and fields.
    context: str
    # Which line, paragraph or record of its text it starts in, from 0.
    passage: int = 0
    # A heading with nothing under it, or boilerplate. It takes no rank.
    is_frame: bool = False
    parts: list[Sentence] | None = None

    @property
    def sentences(self) -> list[Sentence]:
        if self.parts is None:
            self.parts = [
                one for p in passages_of(self.text) for _, ones in _cut(p) for one in ones
            ]
        return self.parts


class Told:
    """The texts that a memory was told. What comes back of one of them in a row stays whole."""

    def __init__(self, texts: Callable[[], Iterable[str]] = tuple) -> None:
        self._load = texts

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(self._load())

    @cached_property
    def _signs(self) -> str:
        several = (text for text in self.texts if not _PLAIN.fullmatch(text))
        return "\n".join(f" {' '.join(_signs(text))} " for text in sorted(several))

    def ends_of(self, text: str, after: Sequence[int] | None = None) -> list[int]:
        """Where `text` ends in the told texts, if it starts right `after` one of those places."""
        signs, corpus = _signs(text), self._signs
        if not signs:
            return list(after or ())
        if after is not None:
            return [end for at in after if (end := self._next_end(signs, at))]
        # Its start may be a date or a speaker that the engine put there.
        for count in range(min(_SIGN_WORDS, len(signs)), 0, -1):
            if ends := list(_ends(corpus, f" {' '.join(signs[-count:])} ")):
                return ends
            if len(signs) > _SIGN_WORDS + 2:
                break
        return []

    def _next_end(self, signs: Sequence[str], at: int) -> int | None:
        """A sentence follows on at `at` if its first words do, or else its last."""
        corpus, size = self._signs, len(" ".join(signs)) + 1
        stop = corpus.find("\n", at, at + size + _MOST_GAP)
        stop = stop if stop >= 0 else at + size + _MOST_GAP
        last = f" {' '.join(signs[-_SIGN_WORDS:])} "
        if (found := corpus.find(last, max(at, at + size - len(last) - _MOST_GAP), stop)) >= 0:
            return found + len(last) - 1
        first = f" {' '.join(signs[:_SIGN_WORDS])} "
        found = corpus.find(first, at, min(stop, at + _MOST_GAP + len(first)))
        return min(found + size, stop) if found >= 0 else None


def statements_in(text: str, told: Told | None = None) -> list[Statement]:
    """The statements of one item of evidence, in order."""
    if told and text in told.texts:
        return [Statement(text, text)]
    if _PLAIN.fullmatch(text):
        return [Statement(text, text, is_frame=is_boilerplate(text))]
    runs: list[list[Statement]] = []
    ends: list[int] = []
    pieces = [(n, p, *cut) for n, p in enumerate(passages_of(text)) for cut in _cut(p)]
    for number, passage, piece, sentences in pieces:
        context = "\n".join([*passage.headings, piece, *passage.fields])
        is_frame = passage.is_frame or is_boilerplate(piece)
        following = told.ends_of(piece, ends) if told and ends else []
        if not following:
            runs.append([])
        runs[-1].append(Statement(piece, context, number, is_frame, sentences))
        if told and len(pieces) > 1:
            # A sentence that was told alone is whole, though a longer text may hold it too.
            ends = following or ([] if piece in told.texts else told.ends_of(piece))
    return [run[0] if len(run) == 1 else _joined(run) for run in runs]


def _joined(run: Sequence[Statement]) -> Statement:
    lines = dict.fromkeys(line for one in run for line in one.context.split("\n"))
    return Statement(
        " ".join(one.text for one in run),
        "\n".join(lines),
        run[0].passage,
        all(one.is_frame for one in run),
        [sentence for one in run for sentence in one.sentences],
    )


def _cut(passage: Passage) -> Iterator[tuple[str, list[Sentence]]]:
    """Each sentence of a passage. The first also answers for the fields of its record."""
    headings, fields = passage.headings, passage.fields
    of_fields = [Sentence(one, headings, fields) for one in fields]
    if passage.is_record:
        yield passage.text, of_fields
        return
    texts = list(_sentences(passage.text))
    around = ["", *texts, passage.after]
    for place, text in enumerate(texts):
        sentence = Sentence(text, headings, fields, around[place], around[place + 2])
        yield text, [sentence, *(() if place else of_fields)]


def _sentences(text: str) -> Iterator[str]:
    start, bracket, is_struck, was_struck = 0, -_MOST_ASIDE, False, False
    can_strike = text.count("~~") % 2 == 0
    for found in _END.finditer(text):
        mark, end = found[0], found.end()
        is_struck ^= can_strike and "~~" in mark
        if mark in ("(", "["):
            bracket = end
        elif ")" in mark or "]" in mark:
            bracket = -_MOST_ASIDE
        is_inside = end - bracket < _MOST_ASIDE and re.search(r"[)\]]", text[end : end + 80])
        if mark in ("(", "[", ")", "]", "~~") or is_inside or not _ends_here(text, start, found):
            continue
        if piece := _NUMBER.sub("", text[start:end].strip(" |•·;,"), 1):
            yield "~~" * was_struck + piece + "~~" * is_struck
        start, was_struck = end, is_struck
    if piece := _NUMBER.sub("", text[start:].strip(), 1):
        yield "~~" * was_struck + piece


def _ends_here(text: str, start: int, found: re.Match[str]) -> bool:
    end, mark = found.end(), found[0].strip()
    if mark in (";", "|", "•"):
        # Only between clauses that can stand alone.
        following = re.split(r"[;|•]", text[end : end + 200])[0]
        key = _KEY.match(following)
        if key and is_qualifier(key[1]) and key[1].lower() != "user":
            return False
        clause = text[max(start, end - 200) : found.start()]
        return min(len(clause.split()), len(following.split())) >= 3
    if abbreviation := _ABBREVIATION.search(text[max(start, end - 12) : end]):
        return abbreviation[0][:2].lower() == "no" and not re.match(r"\w*\d", text[end : end + 9])
    return not _ASIDE.match(text, end)


def _signs(text: str) -> list[str]:
    """The starts of its longer words, which a change of person or of markup leaves alone."""
    return [s for word in _SIGN.findall(text.lower()) if (s := word[:4]) not in _REWORDED]


def _ends(corpus: str, part: str) -> Iterator[int]:
    at = corpus.find(part)
    while at >= 0:
        yield at + len(part) - 1
        at = corpus.find(part, at + 1)
