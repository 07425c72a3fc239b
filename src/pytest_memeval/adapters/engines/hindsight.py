"""A Hindsight server. Each scope is a bank of its own, and each event a document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import partial
from itertools import count
from threading import Lock
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import escaped, not_blank
from pytest_memeval.adapters.engines.server import Server, ServerError, ServerOptions, wait_until
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope, Unsupported
from pytest_memeval.errors import EngineError
from pytest_memeval.tables import read_table
from pytest_memeval.text import one_line

_PAGE = 100
# Hindsight has no top-k, and leaves out what does not fit its tokens. The adapter cuts the list.
_RECALL_TOKENS = 10**9
# The retain strategy of an explicit write.
_EXACT = "memeval-exact"


class Options(ServerOptions):
    infer: bool = True


class Hindsight:
    features = frozenset({"scopes", "source_ids", "concurrent"})

    def __init__(self, server: Server, options: Options) -> None:
        self._server = server
        self._infer = options.infer
        self._banks: set[str] = set()
        self._lock = Lock()
        self._usage = Counter(input_tokens=0, output_tokens=0)
        self._version = server.call("GET", "/version")["api_version"]
        # Unlike /version, this needs the key. It also tells how the server will extract.
        try:
            trial = self._bank(Scope(user=uuid4().hex))
            self._config = server.call("GET", f"{trial}/config")["config"]
        finally:
            with suppress(EngineError):
                self.reset()
        if self._config["enable_observations"]:
            self.consolidate = self._consolidate

    def reset(self) -> None:
        for bank in sorted(self._banks):
            self._delete(bank)

    def ingest(self, events: Sequence[Event]) -> None:
        # Hindsight accepts no batch that names a document twice.
        items = {
            event.id: _item(event, context=f"{event.source}, from the {event.role}")
            for event in not_blank(events)
        }
        if items:
            self._retain(events[0].scope, list(items.values()))

    def write(self, fact: Fact) -> None:
        self._retain(fact.scope, [_item(fact, strategy=_EXACT)])
        if fact.supersedes:
            bank = self._bank(fact.scope)
            for old in list(self._listed(bank, document_id=fact.supersedes)):
                self._server.call("PATCH", f"{bank}/memories/{old['id']}", {"state": "invalidated"})

    def query(self, query: Query) -> list[Evidence]:
        if not any(map(str.isalnum, query.text)):
            return []
        body = {
            "query": query.text,
            "query_timestamp": query.now.isoformat(),
            "max_tokens": _RECALL_TOKENS,
            # By default the source facts are cut short, and observations lose their source ids.
            "include": {"source_facts": {"max_tokens": -1}, "entities": None},
        }
        found = self._server.call("POST", f"{self._bank(query.scope)}/memories/recall", body)
        facts = found.get("source_facts") or {}
        return [
            _evidence(item, [facts.get(fact, {}) for fact in item.get("source_fact_ids") or ()])
            for item in found["results"][: query.top_k]
        ]

    def answer(self, query: Query) -> str:
        path = f"{self._bank(query.scope)}/reflect"
        try:
            reply = self._server.call("POST", path, {"query": query.text})
        except ServerError as error:
            if error.status == 400 and "requires an LLM" in str(error):
                raise Unsupported("this Hindsight server has no chat model") from None
            raise
        self._count(reply)
        return str(reply["text"])

    def forget(self, request: Request) -> None:
        bank = self._bank(request.scope)
        if request.source_ids is None:
            self._delete(bank)
        for source_id in request.source_ids or ():
            path = f"{bank}/documents/{quote(source_id, safe='')}"
            self._server.call("DELETE", path, allow=[404])

    def export(self, request: Request) -> list[Evidence]:
        items = {item["id"]: item for item in self._listed(self._bank(request.scope))}
        return [
            _evidence(item, [items.get(fact, {}) for fact in item.get("source_memory_ids") or ()])
            for item in items.values()
        ]

    def settle(self) -> None:
        for bank in sorted(self._banks):
            wait_until(partial(self._is_idle, bank))
            if failed := self._operations(bank, "failed"):
                reason = failed[0].get("error_message")
                raise EngineError(f"hindsight: a background operation failed: {reason}")
            # A consolidation whose model calls failed still ends as "completed".
            listed = self._listed(bank, consolidation_state="failed")
            if stuck := next((one for one in listed if one.get("consolidation_failed_at")), None):
                raise EngineError(
                    f"hindsight: consolidation failed for {one_line(stuck['text'], 80)!r}. "
                    "Check the server's chat model; its log has the reason."
                )

    def usage(self) -> dict[str, int]:
        return dict(self._usage)

    def metadata(self) -> dict[str, object]:
        extraction = self._config["retain_extraction_mode"]
        settings = ("retain_extraction_mode", "enable_observations", "enable_reranking")
        return {
            "name": "hindsight",
            "version": f"hindsight-api {self._version}",
            "mode": "without extraction, which is not Hindsight's default"
            if extraction == "chunks"
            else f"with {extraction} extraction",
            "settings": {name: self._config.get(name) for name in settings},
            "emulated": [
                "Top-k: Hindsight limits a reply by tokens, so the adapter asks for all and cuts.",
                "Superseding a fact: the adapter marks its memories as invalidated.",
            ],
            "left_out": [
                "As-of queries and expiry: `query_timestamp` ranks, and does not filter.",
                "Restarts: the server is not the adapter's to stop.",
                "The tokens of background consolidation: the server does not report them.",
            ],
        }

    def _consolidate(self, request: Request) -> None:
        self._server.call("POST", f"{self._bank(request.scope)}/consolidate", {})

    def _bank(self, scope: Scope) -> str:
        """The path of the scope's bank, which exists from now on."""
        bank = "/v1/default/banks/" + quote(f"memeval-{escaped(scope.key, '[^!-~]|/')}", safe="")
        updates: dict[str, object] = {
            "retain_strategies": {_EXACT: {"retain_extraction_mode": "chunks"}}
        }
        if not self._infer:
            updates |= {"retain_extraction_mode": "chunks", "enable_observations": False}
        with self._lock:
            if bank not in self._banks:
                self._server.call("PUT", bank, {})
                self._banks.add(bank)
                self._server.call("PATCH", f"{bank}/config", {"updates": updates})
        return bank

    def _delete(self, bank: str) -> None:
        self._server.call("DELETE", bank, allow=[404])
        self._banks.discard(bank)

    def _retain(self, scope: Scope, items: list[dict[str, str]]) -> None:
        body = {"items": items, "async": False}
        self._count(self._server.call("POST", f"{self._bank(scope)}/memories", body))

    def _count(self, reply: Any) -> None:
        used = reply.get("usage") or {}
        with self._lock:
            self._usage.update({name: used.get(name) or 0 for name in self._usage})

    def _listed(self, bank: str, **filters: Any) -> Iterator[Any]:
        for offset in count(0, _PAGE):
            page = self._server.call(
                "GET", f"{bank}/memories/list", limit=_PAGE, offset=offset, **filters
            )
            yield from page["items"]
            if offset + _PAGE >= page["total"]:
                return

    def _is_idle(self, bank: str) -> bool:
        # Pending twice: an operation that ends between two looks may have queued another.
        return not any(self._operations(bank, s) for s in ("pending", "processing", "pending"))

    def _operations(self, bank: str, status: str) -> Any:
        return self._server.call("GET", f"{bank}/operations", status=status)["operations"]


def _item(told: Event | Fact, **more: str) -> dict[str, str]:
    text, time = verbatim(told).text, told.time.isoformat()
    return {"content": text, "timestamp": time, "document_id": told.id, **more}


def _evidence(item: Any, source_facts: list[Any]) -> Evidence:
    # An observation has no document of its own, only the facts that it was drawn from.
    documents = [fact.get("document_id") for fact in (item, *source_facts)]
    time = item.get("mentioned_at")
    return Evidence(
        item["text"],
        source_ids=tuple(dict.fromkeys(filter(None, documents))),
        score=(item.get("scores") or {}).get("final"),
        time=datetime.fromisoformat(time) if time else None,
    )


@contextmanager
def open_hindsight(request: EngineRequest) -> Iterator[object]:
    options = read_table(Options, request.options, "settings table [engines.hindsight]")
    with closing(Server("hindsight", options)) as server:
        with server.first_calls(request):
            adapter = Hindsight(server, options)
        yield adapter
