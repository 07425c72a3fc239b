"""The keyword baseline: events kept verbatim, one BM25 index per scope."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import bm25s
import numpy as np
from bm25s.stopwords import STOPWORDS_EN

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.tables import Table, read_table

# Chinese and Japanese have no spaces, so each of their characters is a term.
_TERM = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]{2,}")
_STOPWORDS = frozenset(STOPWORDS_EN)
_SETTINGS = {"method": "lucene", "k1": 1.5, "b": 0.75}

# bm25s sets its own logger to DEBUG, which would put a line into each failure's captured log.
logging.getLogger("bm25s").setLevel(logging.WARNING)


class Bm25:
    features = frozenset({"scopes", "projects", "source_ids"})

    def __init__(self) -> None:
        self._shelves: dict[Scope, _Shelf] = defaultdict(_Shelf)

    def reset(self) -> None:
        self._shelves.clear()

    def ingest(self, events: Sequence[Event]) -> None:
        for event in events:
            self._shelves[event.scope].add(verbatim(event))

    def write(self, fact: Fact) -> None:
        self._shelves[fact.scope].add(verbatim(fact))

    def query(self, query: Query) -> list[Evidence]:
        return self._shelves[query.scope].search(query.text, query.top_k)

    def export(self, request: Request) -> list[Evidence]:
        return list(self._shelves[request.scope].items)

    def metadata(self) -> dict[str, object]:
        return {"name": "bm25", "version": f"bm25s {bm25s.__version__}", "settings": _SETTINGS}


class _Shelf:
    """One scope's items. The index is built again at the first search after a change."""

    def __init__(self) -> None:
        self.items: list[Evidence] = []
        self._terms: list[list[str]] = []
        self._index: Any = None

    def add(self, item: Evidence) -> None:
        if terms := terms_of(item.text):
            self.items.append(item)
            self._terms.append(terms)
            self._index = None

    def search(self, text: str, limit: int) -> list[Evidence]:
        if not self.items:
            return []
        if self._index is None:
            self._index = bm25s.BM25(**_SETTINGS)
            self._index.index(self._terms, show_progress=False)
        known = [term for term in terms_of(text) if term in self._index.vocab_dict]
        if not known:
            return []
        scores = self._index.get_scores(known)
        # A stable sort, so that ties fall the same way on every machine.
        best = np.argsort(-scores, kind="stable")[:limit]
        return [self.items[place] for place in best[scores[best] > 0].tolist()]


def terms_of(text: str) -> list[str]:
    return [term for term in _TERM.findall(text.casefold()) if term not in _STOPWORDS]


def open_bm25(request: EngineRequest) -> AbstractContextManager[object]:
    read_table(Table, request.options, "settings table [engines.bm25]")
    return nullcontext(Bm25())
