"""Finding the facts that answer a question. The benchmark names none, so this gold is ours."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

# The sentences that its facts are made from, with the file's spelling. The value follows each.
_FORMS = (
    "{} died in the city of",
    "{} is a citizen of",
    "{} is affiliated with the religion of",
    "{} is associated with the sport of",
    "{} is employed by",
    "{} is famous for",
    "{} is located in the continent of",
    "{} is married to",
    "{} plays the position of",
    "{} speaks the language of",
    "{} was born in the city of",
    "{} was created by",
    "{} was created in the country of",
    "{} was developed by",
    "{} was founded by",
    "{} was founded in the city of",
    "{} was performed by",
    "{} was written in the language of",
    "{} worked in the city of",
    "{} works in the field of",
    "{}'s child is",
    "The author of {} is",
    "The capital of {} is",
    "The chairperson of {} is",
    "The chief executive officer of {} is",
    "The company that produced {} is",
    "The director of {} is",
    "The head coach of {} is",
    "The headquarters of {} is located in the city of",
    "The name of the current head of state in {} is",
    "The name of the current head of the {} government is",
    "The official language of {} is",
    "The origianl broadcaster of {} is",
    "The original language of {} is",
    "The type of music that {} plays is",
    "The univeristy where {} was educated is",
    # An office, such as the Governor of Hawaii.
    "The {} is",
)
_PATTERNS = [re.compile(re.escape(form).replace(r"\{\}", "(.+?)") + " (.+)") for form in _FORMS]
_WORD = re.compile(r"\w+")
_LONGEST_FACT = 1000
_MOST_HOPS = 4

# A thing's name, as its words.
Name = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Link:
    """What the list says last of one property of one thing."""

    value: Name
    # Places in the list: of the facts that give this value, and of those that gave another.
    current: tuple[int, ...]
    overwritten: tuple[int, ...]


def name_of(text: str) -> Name:
    return tuple(_WORD.findall(text.casefold()))


class Facts:
    def __init__(self, texts: Sequence[str]) -> None:
        said: dict[tuple[Name, int], list[tuple[int, Name]]] = defaultdict(list)
        for place, text in enumerate(texts):
            plain = " ".join(text.replace("’", "'").split())
            for form, pattern in enumerate(_PATTERNS if len(text) <= _LONGEST_FACT else ()):
                if found := pattern.fullmatch(plain):
                    said[name_of(found[1]), form].append((place, name_of(found[2])))
                    break
        self._links: dict[Name, list[Link]] = defaultdict(list)
        for (thing, _), values in said.items():
            last = values[-1][1]
            current = tuple(place for place, value in values if value == last)
            others = tuple(place for place, value in values if value != last)
            self._links[thing].append(Link(last, current, others))
        self._longest = max(map(len, self._links), default=0)

    def chain(self, question: str, answers: Collection[str], multi_hop: bool) -> Sequence[Link]:
        """The current facts that lead from what it names to its answer, if just one chain does."""
        wanted = set(map(name_of, answers))
        chains = [
            chain
            for thing in self._named(name_of(question))
            for chain in self._chains(thing, _MOST_HOPS if multi_hop else 1)
            if chain[-1].value in wanted and (len(chain) > 1) == multi_hop
        ]
        return chains[0] if len(chains) == 1 else ()

    def _named(self, words: Name) -> set[Name]:
        """The things in a question, but not one whose name is part of another's there."""
        spans = [
            (start, end)
            for start in range(len(words))
            for end in range(start + 1, min(start + self._longest, len(words)) + 1)
            if words[start:end] in self._links
        ]
        return {
            words[start:end]
            for start, end in spans
            if not any(a <= start and end <= b and b - a > end - start for a, b in spans)
        }

    def _chains(self, thing: Name, hops: int, before: Sequence[Link] = ()) -> Iterator[list[Link]]:
        for link in self._links.get(thing, ()) if hops else ():
            if link not in before:
                yield (chain := [*before, link])
                yield from self._chains(link.value, hops - 1, chain)
