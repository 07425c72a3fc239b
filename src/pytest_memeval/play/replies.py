"""Turning what an engine returned into the replies that a recording keeps."""

from collections.abc import Mapping
from dataclasses import replace

from pytest_memeval.cases.recording import Reply
from pytest_memeval.contract import Evidence, Query
from pytest_memeval.errors import EngineError
from pytest_memeval.play.aliases import Aliases
from pytest_memeval.play.evidence import checked, listed, texts_of, within_budget
from pytest_memeval.redact import redact_known
from pytest_memeval.text import encodable

# How many items past top-k are kept, to be searched for leaks.
_MOST_SURPLUS = 1000


class Replies:
    def __init__(self, aliases: Aliases, *, uncut: bool) -> None:
        self._aliases, self._uncut = aliases, uncut
        # An uncut engine returns the same thousands of items for every question.
        self._restored: dict[int, tuple[object, Evidence]] = {}
        # Any other returns the same texts again and again, each time as a new string.
        self._texts: dict[str, str] = {}

    def of_query(
        self, query: Query, returned: object, left_out: Mapping[str, str], *, keep_surplus: bool
    ) -> Reply:
        items = listed("query", returned)
        top_k, budget = (None, None) if self._uncut else (query.top_k, query.budget)
        ranked = [self._restore("query", item) for item in items[:top_k]]
        kept, whole = within_budget(ranked, budget)
        surplus = items[len(ranked) : len(ranked) + _MOST_SURPLUS] if keep_surplus else ()
        return Reply(
            evidence=tuple(kept),
            over_budget=tuple(ranked[whole:]),
            shortened=len(kept) > whole,
            surplus=tuple(map(_storable, texts_of(surplus))),
            returned=len(items),
            left_out=left_out,
        )

    def of_export(self, returned: object, left_out: Mapping[str, str]) -> Reply:
        items = listed("export", returned)
        evidence = tuple(self._restore("export", item) for item in items)
        # Forget the items that the engine no longer holds, or made afresh for this call.
        self._restored = {id(i): known for i in items if (known := self._restored.get(id(i)))}
        return Reply(evidence=evidence, returned=len(items), left_out=left_out)

    def _restore(self, method: str, item: object) -> Evidence:
        if known := self._restored.get(id(item)):
            return known[1]
        evidence = checked(method, item)
        text = _storable(evidence.text)
        evidence = self._aliases.restore(evidence, self._texts.setdefault(text, text))
        # Only when nothing in it can change. Holding the item keeps its id from being reused.
        if isinstance(item, Evidence) and all(
            isinstance(ids, tuple)
            for ids in (item.source_ids, item.supersedes, item.conflicts_with)
        ):
            self._restored[id(item)] = item, evidence
        return evidence


def with_answer(reply: Reply, answer: object) -> Reply:
    if answer is not None and not isinstance(answer, str):
        raise EngineError(
            f"answer() returned a value of type {type(answer).__name__}. "
            "Return a string, or None to abstain."
        )
    return replace(reply, answered=True, answer=answer and _storable(answer))


def _storable(text: str) -> str:
    return redact_known(encodable(text))
