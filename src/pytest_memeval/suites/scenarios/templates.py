"""Filling in `$name` and `<one|two|three>`, the same way on every machine."""

import re
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from pytest_memeval.cases.suite import SPLITS
from pytest_memeval.errors import suggest
from pytest_memeval.suites.scenarios.reader import ScenarioError, Vocabularies
from pytest_memeval.text import one_line

MOST_VALUES = 5000
MOST_CHARACTERS = 2_000_000
_MOST_LEVELS = 5
_MOST_TRIES = 300

_CHOICE = re.compile(r"<([^<>|]*(?:\|[^<>|]*)+)>")
_SLOT = re.compile(r"\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:\*(\d{1,4}))?\})", re.ASCII)
_DECLARATION = re.compile(r"(?:([0-9]{1,9}) +)?(\S+)")


def share(options: Sequence[str], split: str) -> Sequence[str]:
    """Options are dealt to the splits in turn. Too few to go round belong to all."""
    if len(options) < len(SPLITS):
        return options
    return options[SPLITS.index(split) :: len(SPLITS)]


def _names(template: str) -> set[str]:
    return {name for found in _SLOT.finditer(template) if (name := found[1] or found[2])}


class Draw:
    """One case's random choices."""

    def __init__(
        self, seed: str, split: str, vocabularies: Vocabularies, taken: Iterable[str] = ()
    ) -> None:
        self._random = Random(seed)
        self._split = split
        self._vocabularies = vocabularies
        self._work = 0
        # Declared name -> its values. These words are drawn nowhere else in the case.
        self.values: dict[str, list[str]] = {}
        self.taken = set(taken)

    def declare(self, declarations: Mapping[str, str]) -> None:
        for name, declaration in declarations.items():
            found = _DECLARATION.fullmatch(declaration.strip())
            if not found or not 1 <= (count := int(found[1] or 1)) <= MOST_VALUES:
                raise ScenarioError(
                    f"expected a vocabulary, or a count up to {MOST_VALUES:,} and a vocabulary, "
                    "such as '3 person'.",
                    *("values", name),
                )
            try:
                self.values[name] = [self._unused(found[2]) for _ in range(count)]
            except ScenarioError as error:
                raise ScenarioError(str(error), "values", name) from None

    def rounds(self, template: str) -> int:
        """How many texts `template` stands for: one for each value of the lists that it names."""
        names = list(_names(template))
        for name in names:
            if name not in self.values:
                entries = (entry for part in self._vocabularies.get(name, ()) for entry in part)
                names += {n for entry in entries if "$" in entry for n in _names(entry)} - {*names}
        lengths = {len(self.values[name]) for name in names if name in self.values} - {1}
        if len(lengths) > 1:
            raise ScenarioError("names lists of different lengths. Give them the same count.")
        return lengths.pop() if lengths else 1

    def fill(self, template: str, round: int = 0) -> str:
        self._work = 0
        return self._fill(template, round, 0)

    def _fill(self, template: str, round: int, level: int) -> str:
        self._work += len(template) + 10
        if level > _MOST_LEVELS or self._work > MOST_CHARACTERS:
            raise ScenarioError(
                f"vocabularies nest more than {_MOST_LEVELS} deep, or give over "
                f"{MOST_CHARACTERS:,} characters. Does one name itself?"
            )
        if "<" in template:
            template = _CHOICE.sub(
                lambda found: self._pick(share(found[1].split("|"), self._split)), template
            )
        if "$" not in template:
            return template
        return _SLOT.sub(lambda found: self._slot(found, round, level), template)

    def _slot(self, found: re.Match[str], round: int, level: int) -> str:
        name = found[1] or found[2]
        if name is None:
            return "$"
        if values := self.values.get(name):
            self._work += len(values[0])
            return values[round % len(values)]
        return " ".join([self._word(name, round, level) for _ in range(int(found[3] or 1))])

    def _unused(self, vocabulary: str) -> str:
        self._work = 0
        word = self._word(vocabulary, 0, 0, unused=True)
        self.taken.add(word)
        return word

    def _word(self, vocabulary: str, round: int, level: int, *, unused: bool = False) -> str:
        if vocabulary not in self._vocabularies:
            advice = suggest(vocabulary[:100], [*self.values, *self._vocabularies])
            raise ScenarioError(
                f"{one_line(vocabulary, 40)!r} is no value or vocabulary. {advice} "
                "For a dollar sign, write $$."
            )
        first, *rest = self._vocabularies[vocabulary]
        parts = [share(first, self._split), *rest]
        for _ in range(_MOST_TRIES):
            word = self._fill("".join([self._pick(part) for part in parts]), round, level + 1)
            # A phrasing may come twice. Only a value has to be the only one of its kind.
            if word not in self.taken or (" " in word and not unused):
                # An invented name in a statement must not turn up in the noise by chance.
                self.taken.update([word] if rest and level == 0 else [])
                return word
        raise ScenarioError(
            f"the vocabulary {vocabulary!r} has run out of words. Add more: each of the "
            f"{len(SPLITS)} splits gets its own share of them."
        )

    def _pick(self, options: Sequence[str]) -> str:
        # Of Random's methods, only random() is promised to give the same in every Python.
        return options[int(self._random.random() * len(options))]
