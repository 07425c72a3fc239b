"""The adapter around an object that has memrank's four methods."""

import inspect
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from numbers import Real
from typing import Any

from pytest_memeval.contract import Event, Evidence, Query
from pytest_memeval.errors import EngineError
from pytest_memeval.play.loop import run_async

_EMULATED = ("Each case is one isolation unit, and each event one document.",)
_LEFT_OUT = (
    "memrank's contract holds one unit at a time, so scopes are not kept apart.",
    "memrank's contract has no way to write a fact, forget, export, consolidate or ask as of a "
    "past time.",
)
_UNRANKED = "The engine says that it does not rank its results. They are cut to top-k all the same."


@dataclass
class Document:
    """Stands in for memrank's, for an engine that has not imported it."""

    id: str
    content: str
    user_id: str | None = None
    timestamp: str | None = None
    context: str | None = None
    messages: list[dict[str, Any]] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


class Bridge:
    features = frozenset({"source_ids"})

    def __init__(self, engine: Any) -> None:
        self._engine = engine
        self._document = getattr(sys.modules.get("memrank"), "Document", Document)
        self._unit: str | None = None
        self._times: dict[str, datetime] = {}

    def reset(self) -> None:
        unit, self._unit, self._times = self._unit, None, {}
        if unit is not None:
            self._call("cleanup")

    def ingest(self, events: Sequence[Event]) -> None:
        unit = self._prepared()
        self._times.update((event.id, event.time) for event in events)
        if events:
            self._call("ingest", [self._as_document(event, unit) for event in events])

    def query(self, query: Query) -> list[Evidence]:
        unit = self._prepared()
        recall = self._call("retrieve", query.text, query.top_k, unit, query.now.isoformat())
        return [self._as_evidence(document) for document in _documents(recall)]

    def metadata(self) -> dict[str, object]:
        engine = self._engine
        name = getattr(engine, "name", "abstract")
        versions = [self._ask("declared_version")]
        versions += [getattr(engine, key, None) for key in ("engine_version", "version")]
        defaults = (None, "unknown", "in-process", "0.0.0")
        return {
            "name": f"memrank:{type(engine).__name__ if name == 'abstract' else name}",
            "version": next((str(v) for v in versions if v not in defaults), None),
            "settings": self._ask("describe_engine") or {},
            "emulated": list(_EMULATED),
            "left_out": [
                *_LEFT_OUT,
                *([] if getattr(engine, "ranks_results", True) else [_UNRANKED]),
            ],
        }

    def _prepared(self) -> str:
        # Only now, so that a case's last reset leaves no empty unit behind.
        if self._unit is None:
            self._unit = f"memeval-{os.urandom(8).hex()}"
            self._call("prepare", self._unit)
        return self._unit

    def _as_document(self, event: Event, unit: str) -> object:
        text = f"{event.speaker}: {event.text}" if event.speaker else event.text
        message = {"role": "assistant" if event.role == "assistant" else "user", "content": text}
        return self._document(
            id=event.id,
            content=text,
            user_id=unit,
            timestamp=event.time.isoformat(),
            messages=[{**message, "speaker": event.speaker} if event.speaker else message],
        )

    def _as_evidence(self, document: Any) -> Evidence:
        if not isinstance(getattr(document, "content", None), str):
            raise EngineError(
                f"retrieve() returned a {type(document).__name__} with no text in `content`. "
                "Each item must be a memrank Document."
            )
        metadata = getattr(document, "metadata", None)
        metadata = metadata if isinstance(metadata, Mapping) else {}
        # An engine that rewrites what it stores gives ids of its own, which cite nothing.
        # memrank's clients of such engines keep the id that they were given as `doc_id`.
        ids = (str(getattr(document, "id", None)), str(metadata.get("doc_id")))
        source = next((one for one in ids if one in self._times), "")
        score = metadata.get("score")
        return Evidence(
            document.content,
            source_ids=(source,) if source else (),
            score=float(score) if isinstance(score, Real) else None,
            time=self._times.get(source),
        )

    def _ask(self, method: str) -> object:
        return self._call(method) if callable(getattr(self._engine, method, None)) else None

    def _call(self, method: str, *arguments: object) -> object:
        # By position, as memrank calls them: engines name their parameters as they like.
        reply = getattr(self._engine, method)(*arguments)
        return run_async(reply, self) if inspect.isawaitable(reply) else reply


def _documents(recall: object) -> Sequence[object]:
    documents = getattr(recall, "documents", None)
    # Before Recall, engines returned the pair (documents, raw).
    if isinstance(recall, tuple) and len(recall) == 2 and documents is None:
        documents = recall[0]
    if not isinstance(documents, list | tuple):
        raise EngineError(
            f"retrieve() returned a value of type {type(recall).__name__}. "
            "Return a memrank Recall, or the pair (documents, dict)."
        )
    return documents
