"""A client of memrank's HTTP translator, contract v1, with the methods of a memrank engine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from pytest_memeval.adapters.memrank.bridge import Bridge, Document
from pytest_memeval.adapters.wire.codec import (
    Malformed,
    Message,
    decode,
    excerpt,
    load_message,
    take,
)
from pytest_memeval.adapters.wire.web import Web, refuse_workers
from pytest_memeval.errors import EngineError
from pytest_memeval.text import one_line

_ROUTES = "/memrank/v1"


class NoTranslator(EngineError):
    """There is a server, but it does not have memrank's routes."""


class _Recall(NamedTuple):
    documents: list[Document]


class _Translator:
    def __init__(self, web: Web) -> None:
        self._web = web
        self._root = "" if web.path.rstrip("/").endswith(_ROUTES) else _ROUTES
        self.tokens: float | None = None
        with self._reading("describe"):
            described = self._send("describe", None)
            if (version := take(described, "contract_version", str)) != "v1":
                raise Malformed(f"contract_version {one_line(version, 20)!r}, where v1 is needed")
            engine = take(described, "engine", dict | None) or {}
        self.name = engine.get("name") or "translator"
        self.engine_version = engine.get("version")
        self._components = described.get("components")

    def describe_engine(self) -> object:
        return self._components

    def prepare(self, unit: str) -> None:
        self._send("prepare", {"isolation_unit": unit})

    def ingest(self, documents: Sequence[Document]) -> None:
        self._send("ingest", {"documents": [vars(document) for document in documents]})

    def retrieve(self, query: str, k: int, user_id: str, timestamp: str) -> _Recall:
        asked = {"query": query, "k": k, "user_id": user_id, "query_timestamp": timestamp}
        with self._reading("retrieve"):
            rows = take(self._send("retrieve", asked), "documents", list)
            return _Recall([_document(row, f"documents[{n}]") for n, row in enumerate(rows)])

    def cleanup(self) -> None:
        self._send("cleanup", {})

    def _send(self, route: str, message: Message | None) -> Message:
        status, body = self._web.send(message, f"{self._root}/{route}")
        if status >= 300:
            said = excerpt(body)
            with suppress(Malformed):
                said = take(load_message(body), "error", str)
            kind = (
                NoTranslator if route == "describe" and status in (404, 405, 501) else EngineError
            )
            raise kind(f"{self._web.shown} replied to `{route}` with HTTP {status}: {said}")
        with self._reading(route):
            reply = load_message(body)
        usage = reply.get("usage")
        if isinstance(usage, dict) and isinstance(usage.get("total_tokens"), int | float):
            self.tokens = (self.tokens or 0) + usage["total_tokens"]
        return reply

    @contextmanager
    def _reading(self, route: str) -> Iterator[None]:
        try:
            yield
        except Malformed as problem:
            raise EngineError(f"In reply to `{route}`, {self._web.shown} sent {problem}.") from None


class TranslatorBridge(Bridge):
    def __init__(self, web: Web) -> None:
        self._translator = _Translator(web)
        refuse_workers(f"{web.shown} is a memrank translator, which holds one unit at a time")
        super().__init__(self._translator)

    def usage(self) -> dict[str, float]:
        tokens = self._translator.tokens
        return {} if tokens is None else {"total_tokens": tokens}


def _document(row: object, place: str) -> Document:
    values: dict[str, Any] = decode(dict, row, place)
    content = decode(str | None, values.get("content"), f"{place}.content")
    return Document(str(values.get("id")), content or "", metadata=values.get("metadata") or {})
