"""The leak guard: every reply is searched for what only another scope was told.

It looks only for what no engine would write by itself. docs/sharing.md has the rules.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_memeval.cases.case import Ask, Probe
from pytest_memeval.contract import Event, Fact, Scope
from pytest_memeval.scoring.reading.dates import MONTH, dates_in
from pytest_memeval.scoring.reading.spellings import Mentions
from pytest_memeval.scoring.score import unscorable
from pytest_memeval.scoring.words import Texts, flat
from pytest_memeval.suites.scenarios.scoring.history import History, Reading
from pytest_memeval.suites.scenarios.script import full_text
from pytest_memeval.suites.scenarios.vocabulary import invented_words

_CODE = re.compile(r"\b[A-Za-z]+-?\d{3,}\w*")
_CALENDAR = re.compile(rf"\b(?:{MONTH}|\w+day\b|\d\d?(?::\d\d| ?[ap]m\b))")
_LONG_WORD = re.compile(r"\w{4,}")
# A whole statement gives itself away if so many of its words are new to the reader.
_NEW_WORDS = 2


@dataclass(frozen=True)
class Leak:
    reading: Reading
    value: str
    # Where it stood, if that was outside the evidence.
    where: str = ""


class Guard:
    def __init__(self, history: History) -> None:
        self.history = history
        self._recording = history.recording
        # An engine that keeps no scopes apart is asked nothing that needs them.
        self.applies = history.has_scopes and "scopes" in self._recording.capabilities
        self._heard_by: dict[str, dict[Scope, list[tuple[int, Event | Fact | None]]]] = {}

    def in_reads_of(self, probe: Probe) -> Leak | None:
        return next((self._leaks[read] for read in probe.reads if read in self._leaks), None)

    @cached_property
    def in_other_reads(self) -> Leak | None:
        """In a reply that no probe judges, such as an export for diagnosis.

        None if some probe's own reply shows a leak, since that tells better where the fault is.
        """
        probes = self.history.probes if self._leaks else ()
        judged = {read for p in probes if not unscorable(p, self._recording) for read in p.reads}
        leaks = self._leaks.values() if judged.isdisjoint(self._leaks) else ()
        return min(leaks, key=lambda leak: leak.reading.number, default=None)

    @cached_property
    def _leaks(self) -> dict[str, Leak]:
        """A read's id -> the first leak in its reply."""
        replies = self._replies() if self.applies else {}
        if not replies:
            return {}
        givers, leaks = list(replies.values()), {}
        for texts, values, is_statement in (
            (Mentions(replies), self._values(), False),
            (Texts(replies), dict.fromkeys(one.text for _, one in self.history.told), True),
        ):
            for value in values:
                for reading, where in (pair for n in texts.holding(value) for pair in givers[n]):
                    if (
                        reading.step.id not in leaks
                        and self._is_foreign(value, reading)
                        and (not is_statement or self._is_news(value, reading))
                    ):
                        leaks[reading.step.id] = Leak(reading, value, where)
        return leaks

    def _replies(self) -> dict[str, list[tuple[Reading, str]]]:
        """Each text that came back, but for a scope's own words, with the reads that gave it."""
        own = {(one.scope, one.text): number for number, one in reversed(self.history.told)}
        replies = defaultdict(list)
        for reading in self.history.reads.values():
            for text, where in _texts_of(reading):
                if own.get((reading.scope, text), reading.number) >= reading.number:
                    replies[text].append((reading, where))
        return replies

    def _values(self) -> list[str]:
        history = self.history
        told = "\n".join(full_text(one) for _, one in history.told)
        named = filter(_is_distinctive, history.values)
        found = sorted({*named, *invented_words().findall(told), *_CODE.findall(told)})
        # An engine may say whose memory it gives.
        scopes = {one.scope for _, one in history.told} | {r.scope for r in history.reads.values()}
        names = {flat(name) for s in scopes for name in (s.user, s.workspace, s.project) if name}
        return [value for value in found if flat(value) not in names]

    def _is_foreign(self, value: str, reading: Reading) -> bool:
        heard_by = self._heard(value)
        return not any(
            number <= reading.number
            and (reading.may_read(told) if told else scope == reading.scope)
            for scope in (reading.scope, *(grant.owner for grant in reading.grants))
            for number, told in heard_by.get(scope, ())
        ) and bool(reading.sources(value))

    def _is_news(self, statement: str, reading: Reading) -> bool:
        """An engine that rewrites could arrive at another's sentence from the reader's own."""
        words = set(_LONG_WORD.findall(flat(statement)))
        for number, told in self.history.told:
            if number < reading.number and reading.may_read(told):
                words.difference_update(_LONG_WORD.findall(flat(told.text)))
            if len(words) < _NEW_WORDS:
                return False
        return True

    def _heard(self, value: str) -> dict[Scope, list[tuple[int, Event | Fact | None]]]:
        """The steps that gave it to the engine, in any spelling. None is a question."""
        if value not in self._heard_by:
            texts, steps = self._sent
            found = self._heard_by.setdefault(value, defaultdict(list))
            for place in texts.holding(value):
                scope, number, told = steps[place]
                found[scope].append((number, told))
        return self._heard_by[value]

    @cached_property
    def _sent(self) -> tuple[Mentions, list[tuple[Scope, int, Event | Fact | None]]]:
        told = self.history.told
        asks = [(n, s.query) for n, s in enumerate(self.history.steps) if isinstance(s, Ask)]
        texts = [f"{full_text(one)} {one.key if isinstance(one, Fact) else ''}" for _, one in told]
        return Mentions([*texts, *(query.text for _, query in asks)]), [
            *((one.scope, number, one) for number, one in told),
            *((query.scope, number, None) for number, query in asks),
        ]


def _texts_of(reading: Reading) -> Iterator[tuple[str, str]]:
    yield from ((item.text, "") for item in reading.uncut)
    yield from ((text, "past top-k") for text in reading.reply.surplus)
    if reading.reply.answer:
        yield reading.reply.answer, "in the answer"


def _is_distinctive(value: str) -> bool:
    """Not a common word, a small number, a date or a time, which a rewrite may bring in."""
    if value.isascii() and (len(value) < 4 or re.fullmatch(r"[a-z -]+", value)):
        return False
    return len(value) > 1 and not (_CALENDAR.search(flat(value)) or any(dates_in(flat(value))))
