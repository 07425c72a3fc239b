"""Saying why a request is not among the recordings."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import Path

from pytest_memeval.models.gateway.recordings import Recorded, Recordings
from pytest_memeval.models.gateway.request import Request
from pytest_memeval.models.gateway.volatile import Value, stands_for
from pytest_memeval.redact import redact
from pytest_memeval.text import encodable, printable

_REMEDY = "To record it, run once without --memeval-replay=only."
_MOST_COMPARED = 400
_MOST_LINES = 12
_WIDTH = 160


class Misses:
    def __init__(self, recordings: Recordings) -> None:
        self._recordings = recordings

    def explain(self, request: Request, case: str, run: int) -> str:
        start = f"A model call to {request.path} was not recorded. {_REMEDY}"
        return printable(encodable("\n".join([start, *self._details(request, case, run)])))

    @cached_property
    def _all(self) -> list[tuple[Path, Recorded | None]]:
        return list(self._recordings.all())

    def _details(self, request: Request, case: str, run: int) -> list[str]:
        if not self._all:
            folder = self._recordings.folder
            newer = any(folder.glob("v[2-9]"))
            return [f"{folder} holds no recordings{' that this version can read' * newer}."]
        alike = [(path, one) for path, one in self._all if path.name.startswith(request.key)]
        if damaged := next((path for path, one in alike if one is None), None):
            return [f"{damaged} is damaged."]
        if alike:
            changes = min((_changed(one, request) for _, one in alike if one), key=len)
            if not changes:
                return [f"It was recorded, but not for run {run} of --memeval-runs."]
            return ["It differs from the nearest recorded request in:", *changes[:_MOST_LINES]]
        text = request.readable()
        nearest = self._nearest(text, request.path, case)
        if nearest is None:
            return ["No recorded request to that path is there to compare it with."]
        lines = list(_difference(nearest.split("\n"), text.split("\n")))
        if not lines:
            return ["It differs from the nearest recorded request in which of its ids are equal."]
        more = [f"... and {len(lines) - _MOST_LINES} more lines"] * (len(lines) > _MOST_LINES)
        return ["The nearest recorded request (-), and this one (+):", *lines[:_MOST_LINES], *more]

    def _nearest(self, text: str, path: str, case: str) -> str | None:
        sound = [one for _, one in self._all if one]
        # Those of the same case first, since not all can be compared.
        sound.sort(key=lambda one: one.case != case)
        wanted, scored = _words(text), []
        for one in sound:
            other = self._recordings.request_text(one)
            if other and other.startswith(f"{path}\n"):
                scored.append((len(wanted ^ _words(other)), other))
                if len(scored) >= _MOST_COMPARED and one.case != case:
                    break
        return min(scored, key=lambda pair: pair[0])[1] if scored else None


def _words(text: str) -> set[tuple[str, str]]:
    return set(pairwise(text.split()))


def _changed(recorded: Recorded, request: Request) -> list[str]:
    def differs(old: Value, new: Value, then: datetime = recorded.time) -> bool:
        return not stands_for(old, then, new, request.time)

    pairs = zip(recorded.values, request.values, strict=False)
    return [redact(f"- {old.text}\n+ {new.text}") for old, new in pairs if differs(old, new)]


def _difference(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            continue
        gone, come = old[start:stop], new[new_start:new_stop]
        # A long line is shown from shortly before its first change.
        alike = map(str.__eq__, gone[0], come[0]) if gone and come else ()
        same = sum(takewhile(bool, alike))
        skipped = same - _WIDTH // 4 if same > _WIDTH // 2 else 0
        for sign, lines in (("-", gone), ("+", come)):
            for number, line in enumerate(lines):
                shown = f"...{line[skipped:]}" if skipped and not number else line
                yield f"{sign} {shown[:_WIDTH]}{'...' * (len(shown) > _WIDTH)}"
