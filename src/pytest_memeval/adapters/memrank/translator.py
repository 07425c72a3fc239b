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
from pytest_memeval.adapters.wire.web import Response, Web, refuse_workers
from pytest_memeval.errors import EngineError
from pytest_memeval.text import one_line

_ROUTES = "/memrank/v1"


class NoTranslator(EngineError):
    """There is a server, but it does not have memrank's routes."""


class _Recall(NamedTuple):
    documents: list[Document]


class _Translator:
    def __init__(self, web: Web, start_limit: float) -> None:
        self._web = web
        self._root = "" if web.path.rstrip("/").endswith(_ROUTES) else _ROUTES
        self.tokens: float | None = None
        with self._reading("describe"):
            described = self._describe(start_limit)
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

    def _describe(self, limit: float) -> Message:
        response = self._web.send(None, f"{self._root}/describe", limit)
        try:
            described = self._read("describe", response)
        except EngineError as error:
            raise NoTranslator(*error.args) from None
        if "contract_version" not in described:
            raise NoTranslator(f"{self._web.shown} gave no `contract_version` in `describe`.")
        return described

    def _read(self, route: str, response: Response) -> Message:
        status, body = response
        if status >= 300:
            said = excerpt(body)
            with suppress(Malformed):
                said = take(load_message(body), "error", str)
            raise EngineError(f"{self._web.shown} replied to `{route}` with HTTP {status}: {said}")
        with self._reading(route):
            return load_message(body)

    def _send(self, route: str, message: Message) -> Message:
        reply = self._read(route, self._web.send(message, f"{self._root}/{route}"))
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
    def __init__(self, web: Web, start_limit: float) -> None:
        self._translator = _Translator(web, start_limit)
        reason = f"{web.shown} is a memrank translator, which holds one unit at a time"
        refuse_workers(reason)
        web.reserve(reason)
        super().__init__(self._translator)

    def usage(self) -> dict[str, float]:
        tokens = self._translator.tokens
        return {} if tokens is None else {"total_tokens": tokens}


def _document(row: object, place: str) -> Document:
    values: dict[str, Any] = decode(dict, row, place)
    content = decode(str | None, values.get("content"), f"{place}.content")
    return Document(str(values.get("id")), content or "", metadata=values.get("metadata") or {})
